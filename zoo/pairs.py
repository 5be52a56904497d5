"""Parallel texts in memory: what every reader of translations gives and every translator takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from wordzoo.grouping import rows_by

Direction = tuple[str, str]  # codes such as "en"; several source languages are joined, as in "fr+de"

BETWEEN_SOURCES = "\t"


def joined_sources(texts: Iterable[str]) -> str:
    """The sources of one translation as one text."""
    return BETWEEN_SOURCES.join(text.replace(BETWEEN_SOURCES, " ") for text in texts)


@dataclass(frozen=True)
class Pairs:
    """`targets[i]` translates `sources[i]`. No text is blank."""

    sources: list[str]
    targets: list[str]
    languages: Direction = ("", "")  # where the data names them
    directions: list[Direction] | None = None  # of each pair, where they may differ

    groups: ClassVar[None] = None  # so that they split as `Examples` do

    @classmethod
    def of_directions(cls, parts: Sequence["Pairs"]) -> "Pairs":
        return cls(
            [text for part in parts for text in part.sources],
            [text for part in parts for text in part.targets],
            directions=[direction for part in parts for direction in part.each_direction],
        )

    @property
    def texts(self) -> list[str]:
        return self.sources

    @property
    def labels(self) -> list[tuple[str, ...]] | None:
        return None if self.directions is None else [("-".join(own),) for own in self.directions]

    @property
    def each_direction(self) -> list[Direction]:
        return self.directions or [self.languages] * len(self)

    @property
    def asked(self) -> dict[str, Any]:
        """The keywords that tell a translator each pair's direction."""
        sides = zip(*self.directions, strict=True) if self.directions else self.languages
        return dict(zip(("language", "target_language"), sides, strict=True))

    def __len__(self) -> int:
        return len(self.sources)

    def take(self, rows: Sequence[int] | np.ndarray) -> "Pairs":
        """The pairs at the given positions, in that order."""
        positions = np.asarray(rows, np.int64).tolist()
        return replace(
            self,
            sources=[self.sources[row] for row in positions],
            targets=[self.targets[row] for row in positions],
            directions=self.directions and [self.directions[row] for row in positions],
        )

    def batches(self, size: int) -> Iterator["Pairs"]:
        return (self.take(range(len(self))[start : start + size]) for start in range(0, len(self), size))

    def rows_by_direction(self) -> dict[Direction, np.ndarray]:
        return {direction: np.array(own) for direction, own in rows_by(self.each_direction).items()}

    def thinned(self, stride: int) -> "Pairs":
        """Every n-th pair of each direction."""
        return self.take(np.concatenate([rows[::stride] for rows in self.rows_by_direction().values()]))
