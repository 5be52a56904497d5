"""Labelled texts in memory: what every reader gives and every classifier takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Examples:
    """Texts with either `labels` or `ratings`."""

    texts: list[str]
    labels: list[tuple[str, ...]] | None = None  # as written; exactly one a text unless `multi_label`
    multi_label: bool = False
    ratings: np.ndarray | None = None  # float32 [texts, aspects], NaN where a rating is missing
    aspects: tuple[str, ...] = ()
    groups: list[str] | None = None  # texts of one group stay on one side of any split

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Sequence[int] | np.ndarray) -> "Examples":
        """The examples at the given positions, in that order."""
        positions = np.asarray(rows, np.int64).tolist()
        return replace(
            self,
            texts=[self.texts[row] for row in positions],
            labels=None if self.labels is None else [self.labels[row] for row in positions],
            ratings=None if self.ratings is None else self.ratings[positions],
            groups=None if self.groups is None else [self.groups[row] for row in positions],
        )

    def joined(self, other: "Examples") -> "Examples":
        """These labelled examples, then the other's."""
        labels = [*(self.labels or []), *(other.labels or [])]
        return Examples(self.texts + other.texts, labels, self.multi_label)
