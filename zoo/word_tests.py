"""Tests of word vectors. Words keep the letter case of their source."""

from dataclasses import dataclass

Context = tuple[str, str]  # the text before a word and the text after it


@dataclass(frozen=True)
class Analogies:
    """In each question, the first word is to the second as the third is to the fourth."""

    name: str
    questions: list[tuple[str, str, str, str]]
    sections: list[str]  # of each question


@dataclass(frozen=True)
class Similarities:
    """Pairs of words, each with a score."""

    name: str
    pairs: list[tuple[str, str]]
    scores: list[float]
    contexts: list[tuple[Context, Context]] | None = None
