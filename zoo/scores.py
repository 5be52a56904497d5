"""What the score dictionaries of all tasks have in common."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any


def headline(scores: dict[str, Any]) -> dict[str, float]:
    """The plain numbers among the scores."""
    return {name: value for name, value in scores.items() if isinstance(value, float)}


def means(rows: Sequence[dict[str, Any]]) -> dict[str, float]:
    """Of each plain number that all the rows have."""
    names = [name for name in headline(rows[0]) if all(name in row for row in rows)] if rows else []
    return {name: fmean(row[name] for row in rows) for name in names}
