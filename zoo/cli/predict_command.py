"""wordzoo predict"""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from absl import flags

from wordzoo.cli import common
from wordzoo.datasets import TextRow, write_rows
from wordzoo.errors import UserError


def define(values: flags.FlagValues) -> None:
    common.define_model(values)
    common.define_input(values)
    common.define_output(values)
    flags.DEFINE_integer(
        "top_k", None, "Give the probabilities of the k likeliest labels only.", 1, flag_values=values
    )
    flags.DEFINE_float("threshold", None, "Give no label below this probability.", 0, 1, values)


def _narrowed(record: dict[str, Any], top_k: int | None, threshold: float | None) -> dict[str, Any]:
    probabilities = record["probabilities"]
    if threshold is not None and "chosen" in record:
        record["chosen"] = [label for label, probability in probabilities.items() if probability >= threshold]
    if threshold is not None and record["confidence"] < threshold:
        record["label"] = None
    if top_k:
        record["probabilities"] = dict(sorted(probabilities.items(), key=lambda item: -item[1])[:top_k])
    return record


def _as_columns(record: dict[str, Any], ranked: bool, separator: str) -> dict[str, Any]:
    """One value a cell, under names that every row shares."""
    if "ratings" in record:
        return record["ratings"]
    probabilities = record.pop("probabilities")
    if "chosen" in record:
        record["chosen"] = separator.join(record["chosen"])
    if not ranked:
        return record | {f"p({label})": probability for label, probability in probabilities.items()}
    for rank, (label, probability) in enumerate(probabilities.items(), 1):
        record |= {f"label_{rank}": label, f"probability_{rank}": probability}
    return record


def _batches(values: flags.FlagValues, model: Any, tabular: bool) -> Iterator[list[dict[str, Any]]]:
    from wordzoo.text.languages import marked
    from wordzoo.text.tokenizer import CHUNK_CHARACTERS

    waiting: deque[TextRow] = deque()

    def texts() -> Iterator[list[str]]:
        for rows in common.input_batches(values, model, CHUNK_CHARACTERS):
            waiting.extend(rows)
            yield marked(
                [row.text for row in rows],
                common.languages_of(values, model, rows).get("language"),
                model.languages,
            )

    for records in model.stream(texts()):
        if values.top_k or values.threshold is not None:
            records = [_narrowed(record, values.top_k, values.threshold) for record in records]
        if tabular:
            separator = model.provenance.label_separator or "|"
            records = [_as_columns(record, bool(values.top_k), separator) for record in records]
        yield [common.with_kept(waiting.popleft(), record) for record in records]


def run(values: flags.FlagValues) -> None:
    common.refuse_overwriting(values.input, values.output)
    model = common.load_model(values, "classify")
    if model.targets.kind == "ratings" and (values.top_k or values.threshold is not None):
        raise UserError("This model gives ratings, not labels, so it takes no --top_k or --threshold.")
    if values.output is None:
        for records in _batches(values, model, tabular=False):
            common.print_json_lines(records)
    else:
        batches = _batches(values, model, tabular=Path(values.output).suffix.lower() != ".jsonl")
        write_rows(values.output, (record for records in batches for record in records))
