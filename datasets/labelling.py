"""Turning a table's chosen columns into examples, and reporting the rows that cannot be used."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordzoo.datasets.clues import MISSING_VALUES, is_number
from wordzoo.datasets.columns import languages_in, locate
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.table import Cell, Table
from wordzoo.errors import UserError
from wordzoo.examples import Examples

Labels = list[tuple[str, ...] | None]  # None where a row is unlabelled
_YES, _NO = {"1", "1.0", "true", "yes"}, {"0", "0.0", "false", "no"}
_SUMMARY_ROWS = {"total", "totals", "sum", "average", "mean"}
# A list as pandas and JSON write it into a CSV cell.
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_WRITTEN_LIST = re.compile(rf"\[(?:(?:{_QUOTED.pattern}),?\s*)*\]")

log = logging.getLogger("wordzoo")


def examples_of(table: Table, texts: list[int], labels: list[int], options: ReadOptions) -> Examples:
    """The rows that have both a text and a label or rating."""
    separator = options.label_separator
    groups = table.texts([table.names.index(table.group_name)]) if table.group_name else None
    sections = table.texts(locate(table, [options.by])) if options.by else None
    examples = Examples(
        table.texts(texts), groups=groups, languages=languages_in(table, labels), sections=sections
    )
    if options.keeps_unlabelled:
        examples = replace(examples, unlabelled=Examples([]))
    if len(labels) == 1:
        column = _with_lists(table.columns[labels[0]])
        found = _labels_in_cells(column, separator)
        several = bool(separator) or any(isinstance(cell, tuple) for cell in column)
        return _with_labels(table.origin, examples, found, several)
    columns = [[cell.strip().lower() for cell in table.texts([at])] for at in labels]
    names = tuple(table.describe([at]) for at in labels)
    if set().union(*columns) <= _YES | _NO | {""}:
        return _with_labels(table.origin, examples, _labels_in_flags(names, columns), several=True)
    ratings = np.stack([_ratings(table.origin, *pair) for pair in zip(names, columns, strict=True)], axis=1)
    rated = (~np.isnan(ratings)).any(axis=1).tolist()
    if examples.texts[-1].lower().rstrip(":") in _SUMMARY_ROWS:
        rated[-1] = False
    return _usable(table.origin, replace(examples, ratings=ratings, aspects=names), rated)


def _with_lists(column: Sequence[Cell]) -> Sequence[Cell]:
    """The column with `['a', 'b']` read as a list, if all its cells are written so."""
    lists: dict[Cell, Cell] = {"": ""}
    for cell in set(column) - {""}:
        if not isinstance(cell, str) or not _WRITTEN_LIST.fullmatch(cell):
            return column
        lists[cell] = tuple(single or double for single, double in _QUOTED.findall(cell))
    return [lists[cell] for cell in column]


def _labels_in_cells(column: Sequence[Cell], separator: str | None) -> Labels:
    def parse(cell: Cell) -> tuple[str, ...] | None:
        if isinstance(cell, tuple):  # an empty list says that no label applies
            # macOS stores an accent apart from its letter, and no one can see the difference.
            return tuple(
                dict.fromkeys(unicodedata.normalize("NFC", own) for own in map(str.strip, cell) if own)
            )
        return parse(tuple(cell.split(separator)) if separator else (cell,)) or None

    parsed = {cell: parse(cell) for cell in set(column)}
    return [parsed[cell] for cell in column]


def _labels_in_flags(names: tuple[str, ...], columns: list[list[str]]) -> Labels:
    return [
        tuple(name for name, flag in zip(names, row, strict=True) if flag in _YES) if any(row) else None
        for row in zip(*columns, strict=True)
    ]


def _ratings(origin: str, name: str, column: list[str]) -> np.ndarray:
    def parse(cell: str) -> float:
        if cell in MISSING_VALUES or cell.startswith("#"):  # a spreadsheet's error value
            return np.nan
        if not is_number(cell):
            raise UserError(
                f"Several label columns must hold ratings or 0 and 1, but {name} in {origin} holds {cell!r}."
            )
        return float(cell.replace(",", "."))

    parsed = {cell: parse(cell) for cell in dict.fromkeys(column)}
    return np.array([parsed[cell] for cell in column], np.float32)


def _with_labels(origin: str, examples: Examples, found: Labels, several: bool) -> Examples:
    labelled = replace(examples, labels=[labels or () for labels in found], multi_label=several)
    return _usable(origin, labelled, [labels is not None for labels in found])


def _usable(origin: str, examples: Examples, has_label: list[bool]) -> Examples:
    has_text = [bool(text) and not text.isspace() for text in examples.texts]
    rows = np.flatnonzero(np.logical_and(has_text, has_label))
    spare = (
        np.flatnonzero(np.greater(has_text, has_label))
        if examples.unlabelled is not None and len(rows)
        else rows[:0]
    )
    if len(spare):
        examples = replace(examples, unlabelled=examples.take(spare))
    if len(rows) + len(spare) == len(examples):
        return examples.take(rows) if len(spare) else examples
    textless = has_text.count(False)
    counts = {"text": textless, "label": len(examples) - len(rows) - len(spare) - textless}
    reasons = " and ".join(f"{count:,} with no {part}" for part, count in counts.items() if count)
    if not len(rows):
        raise UserError(f"{origin} has no usable rows: {reasons}.")
    log.warning(
        "Skipped %s of %s rows of %s: %s.",
        f"{sum(counts.values()):,}",
        f"{len(examples):,}",
        origin,
        reasons,
    )
    return examples.take(rows)
