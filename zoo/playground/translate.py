"""A translation, and where its words attended."""

from typing import Any

from dash import html

from wordzoo.errors import UserError
from wordzoo.pairs import joined_sources
from wordzoo.playground.view import Choice, View, frame

_MOST_WORDS = 120  # the map has a cell for each pair of words


class Translate(View):
    action = "Translate"

    def __init__(self, model: Any) -> None:
        self.model = model
        directions = {f"{source} {target}": f"{source} → {target}" for source, target in model.directions}
        self.choices = {"direction": Choice("Direction", directions or {"": ""})}
        if model.sources > 1:
            codes = ", ".join(filter(None, model.languages[0].split("+")))
            self.prompt = f"A line for each source: {codes or model.sources}"

    def answer(self, text: str, **chosen: str) -> list[Any]:
        if self.model.sources > 1:
            lines = text.rstrip("\n").split("\n")
            if len(lines) != self.model.sources:
                raise UserError(f"This model reads {self.model.sources} sources; give a line for each.")
            text = joined_sources(lines)
        direction = dict(zip(("language", "target_language"), chosen["direction"].split(), strict=False))
        (record,) = self.model.predict([text], **direction)
        translation = record["translation"]
        shown: list[Any] = [html.H2(translation, dir="auto", className="translation")]
        if record["truncated"]:
            shown.append(html.P("The translation reached the length limit.", className="note"))
        if not self.model.has_attention:
            return [*shown, html.P("This model has no attention, so it has no map.", className="note")]
        if max(len(text.split()), len(translation.split())) > _MOST_WORDS:
            return [*shown, html.P(f"The map is drawn for up to {_MOST_WORDS} words.", className="note")]
        try:
            return shown + frame("Alignment", pairs=self.model.align([text], [translation], **direction))
        except UserError as error:  # few words can still be too many pieces
            return [*shown, html.P(str(error), className="note")]
