"""What a user can say about how to read their data."""

import os
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    """Columns are given by name, in any letter case, or by number from 1."""

    text_column: tuple[str, ...] = ()
    label_column: tuple[str, ...] = ()
    label_separator: str | None = None  # between several labels in one cell
    encoding: str | None = None
    manual_dir: str | None = field(default_factory=lambda: os.environ.get("WORDZOO_DATA") or None)
    # The columns a model was trained on: used where the data has them and no column is given above.
    preferred_text: tuple[str, ...] = ()
    preferred_label: tuple[str, ...] = ()
    by: str | None = None  # a column to divide the scores by
    keeps_unlabelled: bool = False  # rows with no label are used, so they are not reported as skipped
    # Of translations, where `text_column` is the source and `label_column` the target.
    language: str | None = None
    target_language: str | None = None
