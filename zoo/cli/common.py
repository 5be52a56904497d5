"""The flags and the input and output that several commands share."""

import dataclasses
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from absl import flags

from wordzoo.datasets import ReadOptions, TextRow, read_texts, write_rows
from wordzoo.datasets.several_sources import read_source_rows
from wordzoo.errors import UserError

_LINE_ENDS = re.compile("[\x85\u2028\u2029]")  # to some readers
_KINDS = {
    "classify": ("classifier", "predict"),
    "translate": ("translator", "translate"),
    "tag": ("tagger", "tag"),
    "embed": ("model of vectors", "embed"),
    "model language": ("language model", "score"),
}


def define_model(
    values: flags.FlagValues, further: str = "several translators, with commas", required: bool = True
) -> None:
    meaning = f"A run, a SavedModel folder or a pretrained name; {further}."
    flags.DEFINE_string("model", None, meaning, values, required=required)


def define_json(values: flags.FlagValues) -> None:
    flags.DEFINE_bool("json", False, "Print JSON instead of tables.", values)


def define_reading(values: flags.FlagValues, labels: bool = True) -> None:
    flags.DEFINE_list("text_column", None, "The columns of text, by name or by number from 1.", values)
    flags.DEFINE_string(
        "encoding", None, "The file's encoding, if not UTF-8, UTF-16 or Windows-1252.", values
    )
    flags.DEFINE_string(
        "manual_dir", None, "Local copies of the named sets (default: $WORDZOO_DATA).", values
    )
    if labels:
        flags.DEFINE_list(
            "label_column", None, "The labels, ratings or translations: one column or several.", values
        )
        flags.DEFINE_string("label_separator", None, "What stands between several labels in a cell.", values)
    flags.DEFINE_string(
        "language", None, "The texts' language, or the source in data that has several.", values
    )
    flags.DEFINE_string("target_language", None, "The language to translate into, likewise.", values)


def define_search(values: flags.FlagValues) -> None:
    flags.DEFINE_integer("beam", None, "A translator's beam width; 1 is greedy search.", 1, None, values)
    flags.DEFINE_float("length_penalty", None, "Higher favours longer translations.", 0, None, values)
    flags.DEFINE_float(
        "coverage_penalty", None, "Higher favours attending to all the source.", 0, None, values
    )


def search(values: flags.FlagValues) -> dict[str, Any]:
    """The search flags that were given."""
    names = ("beam", "length_penalty", "coverage_penalty")
    return {name: values[name].value for name in names if values[name].value is not None}


def load_model(values: flags.FlagValues, *tasks: str) -> Any:
    from wordzoo.workflows.loading import load

    model = load(values.model)
    if model.task not in tasks:
        kind, command = _KINDS[model.task]
        raise UserError(f"{values.model} is a {kind}; use it with wordzoo {command}.")
    return model


def load_vectors(values: flags.FlagValues) -> Any:
    if Path(values.model).is_file():  # which needs no TensorFlow
        from wordzoo.vectors import read_vectors

        return read_vectors(values.model)
    from wordzoo.workflows.loading import word_vectors_of

    return word_vectors_of(values.model)


def define_output(values: flags.FlagValues) -> None:
    flags.DEFINE_string(
        "output", None, "A .csv, .tsv, .xlsx, .parquet or .jsonl file (default: print).", values
    )


def define_input(values: flags.FlagValues, labels: bool = False) -> None:
    flags.DEFINE_string(
        "input", None, "A file or folder of texts (default: a text a line on standard input).", values
    )
    flags.DEFINE_list("keep", [], "Columns of the input to repeat in the output.", values)
    define_reading(values, labels)


def reading(values: flags.FlagValues) -> ReadOptions:
    from wordzoo.workflows.options import read_options

    names = (item.name for item in dataclasses.fields(ReadOptions))
    return read_options({name: values[name].value for name in names if name in values})


def input_rows(values: flags.FlagValues, model: Any) -> Iterator[TextRow]:
    from wordzoo.workflows.options import as_trained

    source = sys.stdin.buffer if values.input in (None, "-") else values.input
    read = read_source_rows if getattr(model, "sources", 1) > 1 else read_texts
    return read(source, as_trained(reading(values), model), values.keep)


def input_batches(values: flags.FlagValues, model: Any, characters: int) -> Iterator[list[TextRow]]:
    """Lines that someone types are answered one by one."""
    from wordzoo.text.tokenizer import chunks

    rows, copies = tee(input_rows(values, model))
    typed = values.input is None and sys.stdin.isatty()
    for texts in chunks((row.text for row in copies), 1 if typed else characters):
        yield list(islice(rows, len(texts)))


def print_lines(lines: Iterable[str]) -> None:
    """Always UTF-8, whatever the locale."""
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


def print_json_lines(records: Sequence[dict[str, Any]]) -> None:
    print_lines(
        _LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", json.dumps(record, ensure_ascii=False))
        for record in records
    )


def with_kept(row: TextRow, record: dict[str, Any]) -> dict[str, Any]:
    """The kept columns first. One that is named like a result becomes `input_NAME`, so neither is lost."""
    return {f"input_{name}" if name in record else name: value for name, value in row.kept.items()} | record


def languages_of(values: flags.FlagValues, model: Any, rows: list[TextRow]) -> dict[str, Any]:
    """The keywords for a model of several languages: each row's own, or else --language."""
    if model.task == "translate":
        each = [row.language or values.language for row in rows] if model.directions else values.language
        return {"language": each, "target_language": values.target_language}
    return {"language": [row.language or values.language for row in rows]} if model.languages else {}


def answer_texts(values: flags.FlagValues, model: Any, answer: Callable[..., list[dict[str, Any]]]) -> None:
    """A record for each row of the input, printed or written to --output."""
    from wordzoo.text.tokenizer import CHUNK_CHARACTERS

    batches = (
        list(map(with_kept, rows, answer([row.text for row in rows], **languages_of(values, model, rows))))
        for rows in input_batches(values, model, CHUNK_CHARACTERS)
    )
    if values.output is not None:
        write_rows(values.output, chain.from_iterable(batches))
        return
    for records in batches:
        print_json_lines(records)


def refuse_overwriting(source: str | None, output: str | None) -> None:
    sources = [source, *source.split(",")] if source else []
    if output and any(Path(path).resolve() == Path(output).resolve() for path in sources):
        raise UserError(f"{output} is the input, and writing there would replace it; give another file.")
