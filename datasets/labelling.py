"""Turning a table's chosen columns into examples, and reporting the rows that cannot be used."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordzoo.datasets.clues import is_number
from wordzoo.datasets.table import Cell, Table
from wordzoo.errors import UserError
from wordzoo.examples import Examples

Labels = list[tuple[str, ...] | None]  # None where a row is unlabelled
_YES, _NO = {"1", "1.0", "true", "yes"}, {"0", "0.0", "false", "no"}
_NO_RATING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}


def examples_of(table: Table, texts: list[int], labels: list[int], separator: str | None) -> Examples:
    """The rows that have both a text and a label or rating."""
    groups = table.texts([table.names.index(table.group_name)]) if table.group_name else None
    examples = Examples(table.texts(texts), groups=groups)
    if len(labels) == 1:
        column = table.columns[labels[0]]
        found = _labels_in_cells(column, separator)
        several = bool(separator) or any(isinstance(cell, tuple) for cell in column)
        return _with_labels(table.origin, examples, found, several)
    columns = [[cell.strip().lower() for cell in table.texts([at])] for at in labels]
    names = tuple(table.describe([at]) for at in labels)
    if set().union(*columns) <= _YES | _NO | {""}:
        return _with_labels(table.origin, examples, _labels_in_flags(names, columns), several=True)
    ratings = np.stack([_ratings(table.origin, *pair) for pair in zip(names, columns, strict=True)], axis=1)
    rated = (~np.isnan(ratings)).any(axis=1).tolist()
    return _usable(table.origin, replace(examples, ratings=ratings, aspects=names), rated)


def _labels_in_cells(column: Sequence[Cell], separator: str | None) -> Labels:
    def parse(cell: Cell) -> tuple[str, ...] | None:
        if isinstance(cell, tuple):  # an empty list says that no label applies
            return tuple(dict.fromkeys(filter(None, map(str.strip, cell))))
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
        if cell in _NO_RATING:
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
    if len(rows) == len(examples):
        return examples
    textless = has_text.count(False)
    counts = {"text": textless, "label": len(examples) - len(rows) - textless}
    reasons = " and ".join(f"{count:,} with no {part}" for part, count in counts.items() if count)
    if not len(rows):
        raise UserError(f"{origin} has no usable rows: {reasons}.")
    logging.getLogger("wordzoo").warning(
        "Skipped %s of %s rows of %s: %s.",
        f"{len(examples) - len(rows):,}",
        f"{len(examples):,}",
        origin,
        reasons,
    )
    return examples.take(rows)
