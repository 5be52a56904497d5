"""Rows that share a key, such as a language."""

from collections.abc import Iterable
from typing import TypeVar

Key = TypeVar("Key")


def rows_by(keys: Iterable[Key]) -> dict[Key, list[int]]:
    """Each key's positions. Keys come in the order of their first row."""
    rows: dict[Key, list[int]] = {}
    for row, key in enumerate(keys):
        rows.setdefault(key, []).append(row)
    return rows
