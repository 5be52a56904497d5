"""Parallel texts in memory: what every reader of translations gives and every translator takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np


@dataclass(frozen=True)
class Pairs:
    """`targets[i]` translates `sources[i]`. No text is blank."""

    sources: list[str]
    targets: list[str]
    languages: tuple[str, str] = ("", "")  # codes such as "en", where the data names them

    labels: ClassVar[None] = None  # so that they split as `Examples` do
    groups: ClassVar[None] = None

    @property
    def texts(self) -> list[str]:
        return self.sources

    def __len__(self) -> int:
        return len(self.sources)

    def take(self, rows: Sequence[int] | np.ndarray) -> "Pairs":
        """The pairs at the given positions, in that order."""
        positions = np.asarray(rows, np.int64).tolist()
        return replace(
            self,
            sources=[self.sources[row] for row in positions],
            targets=[self.targets[row] for row in positions],
        )
