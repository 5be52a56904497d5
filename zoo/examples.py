"""Labelled texts in memory: what every reader gives and every classifier takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordzoo.errors import UserError


@dataclass(frozen=True)
class Examples:
    """Texts with either `labels` or `ratings`."""

    texts: list[str]
    labels: list[tuple[str, ...]] | None = None  # as written; exactly one a text unless `multi_label`
    multi_label: bool = False
    ratings: np.ndarray | None = None  # float32 [texts, aspects], NaN where a rating is missing
    aspects: tuple[str, ...] = ()
    groups: list[str] | None = None  # texts of one group stay on one side of any split
    languages: list[str] | None = None  # where a column names them
    sections: list[str] | None = None  # the column that scores are divided by
    unlabelled: "Examples | None" = None  # the rows with no label, where they were asked for

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Sequence[int] | np.ndarray) -> "Examples":
        """The examples at the given positions, in that order."""
        positions = np.asarray(rows, np.int64).tolist()

        def picked(column: Any) -> Any:
            return None if column is None else [column[row] for row in positions]

        return replace(
            self,
            texts=picked(self.texts),
            labels=picked(self.labels),
            ratings=None if self.ratings is None else self.ratings[positions],
            groups=picked(self.groups),
            languages=picked(self.languages),
            sections=picked(self.sections),
        )

    def joined(self, *others: "Examples") -> "Examples":
        """These examples, then the others'. A column stays only if all have it."""
        parts = [self, *others]
        if len({(part.labels is None, part.aspects) for part in parts}) > 1:
            raise UserError("The parts of the data must all have labels, or all the same ratings.")

        def column(name: str) -> Any:
            columns = [getattr(part, name) for part in parts]
            return None if any(own is None for own in columns) else [cell for own in columns for cell in own]

        spare = [part.unlabelled for part in parts if part.unlabelled]
        return replace(
            self,
            **{name: column(name) for name in ("texts", "labels", "groups", "languages", "sections")},
            multi_label=any(part.multi_label for part in parts),
            ratings=None if self.ratings is None else np.array(column("ratings")),
            unlabelled=spare[0].joined(*spare[1:]) if spare else None,
        )
