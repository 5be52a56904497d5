"""Concepts, such as MVSO's adjective-noun pairs: their sentiments, and how often two occur together."""

import logging
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from wordzoo.datasets.file_lists import paths_of
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.scored_rows import scored_rows, words_then_number
from wordzoo.datasets.sources import is_named_set, named_columns
from wordzoo.datasets.word_rows import read_word_rows
from wordzoo.errors import UserError


def read_concepts(source: Any, options: ReadOptions | None = None) -> dict[str, float]:
    """Each concept, its words joined by spaces, with its sentiment. A repeated one gets the mean."""
    options = options or ReadOptions()
    if is_named_set(source):
        columns = named_columns(source, options, "train", ("concepts",), "text sentiment")
        rows: Sequence[Any] = list(zip(*columns, strict=True))
    elif isinstance(source, Mapping):
        rows = list(source.items())
    else:
        rows = _rows(source, 1, "a concept and a number", options)
    scores: dict[str, list[float]] = {}
    for concept, score in rows:
        scores.setdefault(_spelled(concept), []).append(float(score))
    if differing := [concept for concept, own in scores.items() if len(set(own)) > 1]:
        logging.getLogger("wordzoo").warning(
            "Averaged the scores of %d repeated concept(s), such as %r.", len(differing), differing[0]
        )
    return {concept: fmean(own) for concept, own in scores.items()}


def read_cooccurrences(path: Any, options: ReadOptions | None = None) -> list[tuple[str, str, float]]:
    """Two concepts and a count for each row."""
    if is_named_set(path):
        raise UserError(f"{path} has no co-occurrences: give a table of two concepts and a count.")
    rows = _rows(path, 2, "two concepts and a count", options or ReadOptions())
    for first, second, count in rows:
        if count < 0:
            raise UserError(f"The count of {first} and {second} in {path} is negative.")
    return [(_spelled(first), _spelled(second), count) for first, second, count in rows]


def _rows(source: Any, count: int, form: str, options: ReadOptions) -> list[Any]:
    rows: list[Any] = []
    for path in paths_of(source):
        found = read_word_rows(path, options, words_then_number(count))
        concepts, numbers = scored_rows(found, count, form, options)
        rows += zip(*concepts, numbers, strict=True)
    return rows


def _spelled(concept: str) -> str:
    return " ".join(concept.replace("_", " ").split())
