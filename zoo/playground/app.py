"""The page: a list of models, the form of the chosen one, and its answer."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from wordzoo.errors import UserError
from wordzoo.playground.shelf import Shelf
from wordzoo.playground.view import View
from wordzoo.pretrained import PRETRAINED

_MOST_CHARACTERS = 20_000
_EXAMPLES = {
    "sentiment_en": "I expected a dull evening. But the acting is superb, and the ending is perfect.",
    "questions_en": "How far is the moon from the earth?",
    "hotel_aspects_en": "Perfect location, and the staff were lovely. Sadly our room was tiny and dirty.",
    "sentiment_multi": "Ce livre est magnifique, je le recommande à tous.",
    "vectors_multi": "house",
    "translate_captions": "A little girl is playing with a brown dog on the beach.",
}


def _problem(error: UserError) -> Any:
    return html.P(str(error), className="problem", role="alert")


def _loading(content: Any) -> Any:
    faded = {"visibility": "visible", "opacity": 0.4}
    return dcc.Loading(content, type="dot", color="#2563c9", delay_show=300, overlay_style=faded)


def _form(name: str, view: View) -> list[Any]:
    box: dict[str, Any] = {"id": "text", "value": _EXAMPLES.get(name, ""), "maxLength": _MOST_CHARACTERS}
    text = dcc.Input(**box) if view.rows == 1 else dcc.Textarea(**box, rows=view.rows, dir="auto")
    menus = [
        html.Label(
            [
                choice.caption,
                dcc.Dropdown(
                    [{"value": value, "label": label} for value, label in choice.options.items()],
                    next(iter(choice.options)),
                    clearable=False,
                    searchable=len(choice.options) > 10,
                    id={"choice": keyword},
                ),
            ],
            hidden=len(choice.options) == 1,
        )
        for keyword, choice in view.choices.items()
    ]
    form = [
        html.P(PRETRAINED[name].summary, className="note") if name in PRETRAINED else None,
        html.Label([view.prompt, text]),
        html.Div(menus, className="choices"),
        html.Button(view.action, id="go"),
        dcc.Store(id="shown", data=name),  # the list may already be at another model
    ]
    answer = _loading(html.Div(id="answer", role="status"))
    return [html.Section(form, className="form"), html.Section(answer)]


def build(shelf: Shelf) -> Dash:
    app = Dash(
        __name__,
        title="wordzoo playground",
        update_title=None,
        serve_locally=True,
        suppress_callback_exceptions=True,  # a form comes into being with its model
        enable_mcp=False,
        add_log_handler=False,
    )
    app.layout = [
        html.H1(["wordzoo ", html.Span("playground")]),
        dcc.RadioItems(shelf.names, shelf.names[0], id="model", inline=True),
        _loading(html.Main(id="view")),
    ]

    @app.callback(Output("view", "children"), Input("model", "value"))
    def open_model(name: str) -> Any:
        try:
            with shelf.using(name) as view:
                return _form(name, view)
        except UserError as error:
            return _problem(error)

    @app.callback(
        Output("answer", "children"),
        Input("go", "n_clicks"),
        Input("text", "n_submit"),
        Input({"choice": ALL}, "value"),
        State("text", "value"),
        State("shown", "data"),
    )
    def answer(_clicks: int, _submits: int, values: list[str], text: str | None, name: str) -> Any:
        try:
            with shelf.using(name) as view:
                if not (text or "").strip():
                    return html.P(f"Type something, then press {view.action}.", className="note")
                return view.answer(text or "", **dict(zip(view.choices, values, strict=True)))
        except UserError as error:
            return _problem(error)

    @app.callback(
        Output("text", "value"),
        Output({"choice": "language"}, "value"),
        Input({"word": ALL, "language": ALL}, "n_clicks"),
        prevent_initial_call=True,
    )
    def follow_word(clicks: list[int | None]) -> Any:
        return (ctx.triggered_id["word"], ctx.triggered_id["language"]) if any(clicks) else no_update

    return app
