"""Sentences whose words are annotated: with dependencies, or with a tag each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np


class Tree(NamedTuple):
    """One sentence's dependencies."""

    words: list[str]
    heads: list[int]  # positions from 1; 0 is the root
    relations: list[str]


@dataclass(frozen=True)
class Tagged:
    """`tags[i][j]` is the tag of `words[i][j]`."""

    words: list[list[str]]
    tags: list[list[str]]

    labels: ClassVar[None] = None  # so that they split as `Examples` do
    groups: ClassVar[None] = None

    @property
    def texts(self) -> list[str]:
        return [" ".join(sentence) for sentence in self.words]

    def __len__(self) -> int:
        return len(self.words)

    def take(self, rows: Sequence[int] | np.ndarray) -> "Tagged":
        """The sentences at the given positions, in that order."""
        positions = np.asarray(rows, np.int64).tolist()
        return Tagged([self.words[row] for row in positions], [self.tags[row] for row in positions])
