"""The entry points for reading any source: labelled for training, or bare for prediction."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

from wordzoo.datasets.catalogue import TEXT_TASKS
from wordzoo.datasets.columns import label_positions, languages_in, locate, names_of, text_positions
from wordzoo.datasets.labelling import examples_of
from wordzoo.datasets.memory import table_of_object
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.pair_reading import pair_table_of
from wordzoo.datasets.paths import is_large_text, read_in_parts, read_path
from wordzoo.datasets.sources import check_task, existing_path, is_named_set, is_parallel, splits_of
from wordzoo.datasets.streams import stream_lines
from wordzoo.datasets.table import Table
from wordzoo.errors import UserError
from wordzoo.examples import Examples


@dataclass(frozen=True)
class TextRow:
    """A text to predict on, with the user's columns that go to the output beside its result."""

    text: str
    kept: dict[str, str]
    language: str = ""  # where a column names it


def read_examples(source: Any, options: ReadOptions | None = None, split: str = "train") -> Examples:
    """Labelled texts from a path, a data set's name or a Python object. Only named sets have splits."""
    return read_labelled(source, options, split)[0]


def read_labelled(
    source: Any, options: ReadOptions | None = None, split: str = "train"
) -> tuple[Examples, ReadOptions]:
    """The examples, and the options with the names of the columns read (none, where they have no names)."""
    options = options or ReadOptions()
    if isinstance(source, Examples):
        if not len(source):
            raise UserError("The data has no rows.")
        return source, options
    if is_parallel(source):
        origin = source if isinstance(source, str | os.PathLike) else "The data"
        raise UserError(f"{origin} holds translations, not labelled texts: use it with a translation model.")
    check_task(source, ("classify",))
    table = table_of(source, options, split)
    if not len(table):
        raise UserError(f"{table.origin} has no rows.")
    texts = text_positions(table, options)
    labels = label_positions(table, options, texts)
    resolved = replace(options, text_column=names_of(table, texts), label_column=names_of(table, labels))
    return examples_of(table, texts, labels, options), resolved


def read_texts(
    source: Any, options: ReadOptions | None = None, keep: Sequence[str] = ()
) -> Iterator[TextRow]:
    """A row out for each row in, empty texts included. A named set gives its test split if it has one.

    Translations give their source side. A large text file is read as the rows are taken.
    """
    options = replace(options or ReadOptions(), label_column=())
    if isinstance(source, io.IOBase):
        if keep:
            raise UserError("Lines on standard input have no columns to --keep: give a file with --input.")
        return (TextRow(line, {}) for line in stream_lines(source, options.encoding))
    check_task(source, TEXT_TASKS)
    split = "test" if "test" in splits_of(source) else "train"
    source = source.texts if isinstance(source, Examples) else source
    # Two strings in a list are texts here, even if files have those names.
    if not isinstance(source, list | tuple) and is_parallel(source):
        table, sides = pair_table_of(source, options, split)
        return _text_rows(table, (), sides[:1], keep)
    plain_lines = not (keep or options.text_column)
    is_path = isinstance(source, str | os.PathLike) and not is_named_set(source)
    if is_path and is_large_text(path := existing_path(source)):
        with suppress(UserError):  # what its start leaves open, the whole file may settle
            parts = read_in_parts(path, options, plain_lines=plain_lines)
            if len(table := next(parts)):
                return _text_rows(table, parts, text_positions(table, options), keep)
    table = table_of(source, options, split, plain_lines=plain_lines)
    return _text_rows(table, (), text_positions(table, options), keep) if len(table) else iter(())


def _text_rows(
    first: Table, rest: Iterable[Table], texts: list[int], keep: Sequence[str]
) -> Iterator[TextRow]:
    positions = {first.names[at] or f"column_{at + 1}": at for at in locate(first, keep)}

    def rows_of(table: Table) -> Iterator[TextRow]:
        kept = {name: table.texts([at]) for name, at in positions.items()}
        cells = ({name: own[row] for name, own in kept.items()} for row in range(len(table)))
        return map(TextRow, table.texts(texts), cells, languages_in(table, []) or repeat(""))

    return chain.from_iterable(map(rows_of, chain([first], rest)))


def table_of(source: Any, options: ReadOptions, split: str, *, plain_lines: bool = False) -> Table:
    """The rows of a named set, a path or an object."""
    if is_named_set(source):
        from wordzoo.datasets.prepared import read_split

        return read_split(source, options, split)
    if not isinstance(source, str | os.PathLike):
        return table_of_object(source)
    return read_path(existing_path(source), options, plain_lines=plain_lines)
