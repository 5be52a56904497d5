"""Explanations and alignments inside a notebook."""

import html
from dataclasses import dataclass
from typing import Any

from wordzoo.workflows.pages import render


@dataclass(repr=False)
class Shown:
    page: str
    height: int

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles stay out of the notebook's."""
        size = f'style="width: 100%; height: {self.height}px; border: 0"'
        return f'<iframe sandbox {size} srcdoc="{html.escape(self.page)}"></iframe>'


def show(records: list[dict[str, Any]], height: int = 360) -> Shown:
    """What `explain` or `align` returned, as a notebook displays it."""
    kind, title = (
        ("pairs", "Alignments") if records and "alignment" in records[0] else ("texts", "Explanations")
    )
    return Shown(render(title=title, **{kind: records}), height)
