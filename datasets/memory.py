"""Tables from Python objects: lists, dicts, data frames and `tf.data` sets."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from wordzoo.datasets.table import Table, flattened, labelled_table, table_of_columns, table_of_records
from wordzoo.errors import UserError

ORIGIN = "the data"


def table_of_object(source: Any) -> Table:
    """Frames and data sets are recognised by their attributes, to spare importing their libraries."""
    if hasattr(source, "element_spec"):
        return _table_of_rows(_dataset_rows(source))
    if _has_columns(source):
        return table_of_columns(ORIGIN, ((name, _values(column)) for name, column in source.items()))
    if _is_two_columns(source):
        return _table_of_pair(*source)
    if _is_column(source):
        return _table_of_rows(list(_values(source)))
    raise UserError(f"Cannot read texts from a {type(source).__name__}: give a path, a list or a data frame.")


def pair_table_of_object(source: Any) -> Table:
    """The same objects, holding translations. These may be nested, as in `{"translation": {"en": ...}}`."""
    if _has_columns(source):
        columns = flattened(dict(source.items())).items()
        return table_of_columns(ORIGIN, (part for name, cells in columns for part in _unnested(name, cells)))
    if _is_two_columns(source):
        if all(isinstance(side, tuple) and len(side) == 2 for side in source):
            raise UserError(
                "Two tuples of two could be pairs or sides: give a list of (source, target) pairs."
            )
        sides = list(map(_values, source))
    elif _is_column(source):
        rows = _dataset_rows(source) if hasattr(source, "element_spec") else list(_values(source))
        if all(isinstance(row, Mapping) for row in rows):
            return table_of_records(ORIGIN, list(map(flattened, rows)), pairs=True)
        sides = list(_unzipped(rows, "(source, target)"))
    else:
        raise UserError(
            f"Cannot read pairs from a {type(source).__name__}: give paths, a list or a data frame."
        )
    named = zip(("source", "target"), sides, strict=True)
    return table_of_columns(ORIGIN, named, text_names=("source",), label_names=("target",))


def is_word_lists(source: Any) -> bool:
    """Whether a source is sentences already cut into words. Lists all of two are (text, label) pairs."""
    return (
        isinstance(source, list)
        and all(isinstance(row, list) and all(isinstance(word, str) for word in row) for row in source)
        and any(len(row) != 2 for row in source)
    )


def _unnested(name: str, column: Any) -> Iterable[tuple[str, Iterable[Any]]]:
    cells = list(_values(column))
    if not any(isinstance(cell, Mapping) for cell in cells):
        return [(name, cells)]
    table = table_of_records(ORIGIN, [flattened({name: cell}) if cell else {} for cell in cells], pairs=True)
    return zip(table.names, table.columns, strict=True)


def _has_columns(source: Any) -> bool:
    return isinstance(source, Mapping) or (hasattr(source, "columns") and hasattr(source, "items"))


def _is_two_columns(source: Any) -> bool:
    return isinstance(source, tuple) and len(source) == 2 and all(map(_is_column, source))


def _unzipped(rows: list[Any], kind: str) -> Iterable[tuple[Any, ...]]:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, tuple | list | np.ndarray) or len(row) != 2:
            raise UserError(f"Item {number} of {ORIGIN} is not a {kind} pair.")
    return zip(*rows, strict=True)


def _is_column(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _values(column: Any) -> Iterable[Any]:
    if not _is_column(column):
        raise UserError(f"Each column of {ORIGIN} must be a list of values, not a {type(column).__name__}.")
    if hasattr(column, "isna"):  # pandas has several kinds of missing value
        return (None if missing else value for value, missing in zip(column, column.isna(), strict=True))
    return column.numpy() if hasattr(column, "numpy") else column


def _table_of_rows(rows: list[Any]) -> Table:
    if all(isinstance(row, Mapping) for row in rows):
        return table_of_records(ORIGIN, rows)
    if all(isinstance(row, str | bytes) for row in rows):
        return table_of_columns(ORIGIN, [("text", rows)])
    texts, labels = _unzipped(rows, "(text, label)")
    if all(isinstance(label, np.ndarray) and label.shape == labels[0].shape for label in labels):
        matrix = np.stack(labels)
        # Vectors of ratings or of flags, unlike lists of label ids.
        if matrix.dtype.kind in "fb" or (matrix.dtype.kind in "iu" and matrix.max(initial=0) <= 1):
            return _table_of_pair(texts, matrix)
    return _table_of_pair(texts, labels)


def _table_of_pair(texts: Any, labels: Any) -> Table:
    """A frame or a matrix of numbers holds a label or an aspect in each column."""
    if hasattr(labels, "columns"):
        columns = [(str(name), _values(column)) for name, column in labels.items()]
    elif isinstance(labels, np.ndarray) and labels.ndim == 2 and labels.dtype.kind in "fbiu":
        columns = [(f"label_{number}", column) for number, column in enumerate(labels.T, 1)]
    else:
        return labelled_table(ORIGIN, _values(texts), _values(labels))
    names = tuple(name for name, _ in columns)
    return table_of_columns(
        ORIGIN, [("text", _values(texts)), *columns], text_names=("text",), label_names=names
    )


def _dataset_rows(dataset: Any) -> list[Any]:
    from wordzoo.runtime import tf

    if dataset.cardinality() == tf.data.INFINITE_CARDINALITY:
        raise UserError("The tf.data set never ends: leave out its repeat().")
    # In a batched set no part is a scalar.
    if all(part.shape.rank for part in tf.nest.flatten(dataset.element_spec)):
        dataset = dataset.unbatch()
    return list(dataset.as_numpy_iterator())
