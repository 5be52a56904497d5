"""The flags and the input and output that several commands share."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from absl import flags

from wordzoo.datasets import TextRow, read_texts
from wordzoo.errors import UserError


def define_model(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, "A run, or a SavedModel folder.", values, required=True)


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
        flags.DEFINE_list("label_column", None, "The label column, or several of 0/1 or of ratings.", values)
        flags.DEFINE_string("label_separator", None, "What stands between several labels in a cell.", values)


def define_input(values: flags.FlagValues) -> None:
    flags.DEFINE_string(
        "input", None, "A file or folder of texts (default: a text a line on standard input).", values
    )
    flags.DEFINE_list("keep", [], "Columns of the input to repeat in the output.", values)
    define_reading(values, labels=False)


def reading(values: flags.FlagValues) -> Any:
    """The `ReadOptions` that the flags give."""
    from wordzoo.workflows.options import read_options

    names = ("text_column", "label_column", "label_separator", "encoding", "manual_dir")
    return read_options({name: values[name].value for name in names if name in values})


def input_rows(values: flags.FlagValues, model: Any) -> Iterator[TextRow]:
    from wordzoo.workflows.evaluation import as_trained

    source = sys.stdin.buffer if values.input in (None, "-") else values.input
    return read_texts(source, as_trained(reading(values), model), values.keep)


def print_json_lines(records: Sequence[dict[str, Any]]) -> None:
    """Always UTF-8, whatever the locale."""
    lines = "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)
    for separator in "\x85\u2028\u2029":  # some readers take these for line ends
        lines = lines.replace(separator, f"\\u{ord(separator):04x}")
    sys.stdout.buffer.write(lines.encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


def with_kept(row: TextRow, record: dict[str, Any]) -> dict[str, Any]:
    """The kept columns first. One that is named like a result becomes `input_NAME`, so neither is lost."""
    return {f"input_{name}" if name in record else name: value for name, value in row.kept.items()} | record


def refuse_overwriting(source: str | None, output: str | None) -> None:
    if source and output and Path(source).resolve() == Path(output).resolve():
        raise UserError(f"{output} is the input, and writing there would replace it; give another file.")
