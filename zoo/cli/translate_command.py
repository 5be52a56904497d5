"""wordzoo translate"""

import logging
from typing import Any

from absl import flags

from wordzoo.cli import common
from wordzoo.datasets import write_rows
from wordzoo.errors import UserError


def define(values: flags.FlagValues) -> None:
    common.define_model(values)
    common.define_input(values)
    common.define_search(values)
    common.define_output(values)
    flags.DEFINE_integer(
        "n_best", None, "List up to this many translations a text, as JSON.", 1, None, values
    )
    flags.DEFINE_float(
        "temperature", None, "Sample, at this temperature; 1 is the model's own.", 0, None, values
    )
    flags.DEFINE_integer("seed", 0, "For sampling.", flag_values=values)
    flags.DEFINE_bool("json", False, "Print JSON Lines, with each translation's score.", values)


def _records(values: flags.FlagValues, model: Any, rows: list[Any], first_row: int) -> list[dict[str, Any]]:
    texts, options = (
        [row.text for row in rows],
        common.languages_of(values, model, rows) | common.search(values),
    )
    if values.temperature is not None:
        return model.sample(texts, values.seed, values.temperature, first_row, **options)
    if values.n_best:
        return [found[0] | {"n_best": found} for found in model.n_best(texts, values.n_best, **options)]
    return model.predict(texts, **options)


def _batches(values: flags.FlagValues, model: Any) -> Any:
    from wordzoo.translation.translator import CHUNK_CHARACTERS

    done = 0
    for rows in common.input_batches(values, model, CHUNK_CHARACTERS):
        records = _records(values, model, rows, done)
        for number, record in enumerate(records, done + 1):
            if record["truncated"]:
                logging.getLogger("wordzoo").warning("Translation %d was cut at the length limit.", number)
        done += len(rows)
        yield [common.with_kept(row, record) for row, record in zip(rows, records, strict=True)]


def run(values: flags.FlagValues) -> None:
    common.refuse_overwriting(values.input, values.output)
    if values.temperature is not None and (values.n_best or common.search(values)):
        raise UserError(
            "Sampling has no beam, so --temperature goes with neither --n_best nor a search flag."
        )
    if values.n_best and values.output and not values.output.lower().endswith(".jsonl"):
        raise UserError("An n-best list does not fit in a cell; give --output a .jsonl file.")
    batches = _batches(values, common.load_model(values, "translate"))
    if values.output:
        write_rows(values.output, (record for records in batches for record in records))
        return
    for records in batches:
        if values.json or values.n_best or values.keep:
            common.print_json_lines(records)
        else:  # a cell of a table may hold line breaks
            common.print_lines(record["translation"].replace("\n", " ") for record in records)
