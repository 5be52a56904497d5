"""Word vectors apart from any model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class WordVectors:
    """Row i of `matrix` is the vector of `words[i]`."""

    words: list[str]
    matrix: np.ndarray  # float32 [words, dimension]

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each word's row."""
        return {word: row for row, word in enumerate(self.words)}

    @property
    def dimension(self) -> int:
        """The length of a vector."""
        return self.matrix.shape[1]

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.rows

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self.rows[word]]
