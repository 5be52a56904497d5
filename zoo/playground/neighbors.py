"""The words nearest to a word, in each language of the vectors."""

from typing import Any

from dash import html

from wordzoo.playground.view import Choice, View
from wordzoo.vectors import WordVectors

_COUNT = 10


class Neighbors(View):
    action = "Look up"
    prompt = "Word"
    rows = 1

    def __init__(self, vectors: WordVectors) -> None:
        self.by_language = {code: vectors.of_language(code) for code in vectors.languages} or {"": vectors}
        self.choices = {"language": Choice("Language", {code: code for code in self.by_language})}

    def answer(self, text: str, **chosen: str) -> list[Any]:
        own = self.by_language[chosen["language"]]
        (row,) = own.found([text.strip()])
        columns = []
        for code, vectors in self.by_language.items():
            found = vectors.neighbors(own.words[row] if vectors is own else own.matrix[row], _COUNT)
            links = [
                html.Button([word, html.Span(f"{cosine:.2f}")], id={"word": word, "language": code})
                for word, cosine in found
            ]
            columns.append(html.Div([html.H3(code or "Nearest"), *links]))
        return [
            html.H2(own.words[row], dir="auto"),
            html.Div(columns, className="columns"),
            html.P("The figures are cosines. Click a word to go on from it.", className="note"),
        ]
