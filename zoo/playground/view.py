"""What the page needs of a model, and the frame that answers share."""

from typing import Any, NamedTuple

from dash import html

from wordzoo.workflows import pages


class Choice(NamedTuple):
    caption: str
    options: dict[str, str]  # what is shown, by value; the first is the default


class View:
    """A subclass gives `answer`. Users' text goes only into components' children, or through `frame`."""

    action: str  # on the button
    prompt = "Text"
    rows = 8  # of the text box; with one, Enter submits
    choices: dict[str, Choice]  # by the keyword of `answer`; one with a single option is not shown

    def answer(self, text: str, **chosen: str) -> list[Any]:
        raise NotImplementedError


def frame(caption: str, **content: Any) -> list[Any]:
    """The page that `--html` writes. It runs no script; the same origin lets the page fit its height."""
    page = pages.render(**content)
    return [html.H3(caption), html.Iframe(srcDoc=page, sandbox="allow-same-origin", title=caption)]
