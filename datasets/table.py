"""Columns of strings: the form every source takes before its texts and labels are picked out."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordzoo.errors import UserError

Cell = str | tuple[str, ...]  # "" where a value is missing
SENTENCE_BREAK = "\n\n"  # the tokenizer ends a sentence here


@dataclass(frozen=True)
class Table:
    """Equally long columns. An unnamed column has the name ""."""

    origin: str  # names the source in messages
    names: list[str]
    columns: Sequence[Sequence[Cell]]
    # Set by sources that know what their columns mean.
    text_names: tuple[str, ...] = ()
    label_names: tuple[str, ...] = ()
    group_name: str | None = None
    languages: tuple[str, ...] = ()  # of each column; "" for one that has none

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def describe(self, positions: Iterable[int]) -> str:
        """Columns as a user would give them in a flag."""
        return ", ".join(self.names[position][:100] or str(position + 1) for position in positions)

    def texts(self, positions: Sequence[int]) -> list[str]:
        """One text a row, joined from the given columns and from any lists of sentences in them."""
        parts = [
            [cell if isinstance(cell, str) else SENTENCE_BREAK.join(cell) for cell in self.columns[position]]
            for position in positions
        ]
        if len(parts) == 1:
            return parts[0]
        return [SENTENCE_BREAK.join(filter(None, row)) for row in zip(*parts, strict=True)]


def to_cell(value: Any) -> Cell:
    """A typed value as the user sees it in their file."""
    if isinstance(value, str):
        return str(value)
    if value is None:
        return ""
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, float | np.floating):
        # Spreadsheets, and data frames with gaps, hold whole numbers as floats.
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, np.ndarray):
        return to_cell(value.tolist())
    if isinstance(value, list | tuple | set | frozenset):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        cells = map(to_cell, items)
        return tuple(cell if isinstance(cell, str) else " ".join(cell) for cell in cells)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def table_of_columns(origin: str, columns: Iterable[tuple[Any, Iterable[Any]]], **roles: Any) -> Table:
    """A table from (name, values) pairs."""
    pairs = [(str(name).strip(), list(map(to_cell, values))) for name, values in columns]
    if len({len(cells) for _, cells in pairs}) > 1:
        lengths = ", ".join(f"{name} has {len(cells)}" for name, cells in pairs)
        raise UserError(f"The columns of {origin} differ in length: {lengths}.")
    return Table(origin, [name for name, _ in pairs], [cells for _, cells in pairs], **roles)


def flattened(record: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """A record whose nested keys are joined, as in `meta.topic`."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, Mapping):
            flat |= flattened(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def table_of_records(origin: str, records: Sequence[Mapping[Any, Any]], *, pairs: bool = False) -> Table:
    """A table with a column for each key that any record has."""
    # Order gives the direction of `pairs`, which a first record that lacks its source must not reverse.
    fullest = max(records, key=len, default={}) if pairs else {}
    names = dict.fromkeys(name for record in (fullest, *records) for name in record)
    return table_of_columns(origin, ((name, [record.get(name) for record in records]) for name in names))


def labelled_table(origin: str, texts: Iterable[Any], labels: Iterable[Any]) -> Table:
    """The table of a source that holds just texts and their labels."""
    columns = [("text", texts), ("label", labels)]
    return table_of_columns(origin, columns, text_names=("text",), label_names=("label",))
