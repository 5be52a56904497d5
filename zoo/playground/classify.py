"""A classifier's scores, and the evidence for one of them."""

from typing import Any

from dash import html

from wordzoo.playground.view import Choice, View, frame

_MOST_LABELS = 8


def _meter(name: str, share: float, figure: str) -> Any:
    bar = html.Div(html.Div(style={"width": f"{share:.1%}"}), className="bar")
    return html.Div([html.Div(name, dir="auto"), bar, html.Span(figure)], className="meter")


class Classify(View):
    action = "Classify"

    def __init__(self, model: Any) -> None:
        self.model = model
        usual = "All aspects" if model.targets.kind == "ratings" else "The likeliest label"
        self.choices = {
            "language": Choice("Language", {"": "Guess"} | {code: code for code in model.languages}),
            "label": Choice("Evidence for", {"": usual} | {name: name for name in model.targets.names}),
        }

    def answer(self, text: str, **chosen: str) -> list[Any]:
        (record,) = self.model.explain([text], chosen["label"] or None, chosen["language"] or None)
        if "ratings" in record:
            heading, ratings = "Ratings", record["ratings"].items()
            low, high = min(self.model.targets.lowest, 0), self.model.targets.highest
            meters = [_meter(name, (own - low) / (high - low or 1), f"{own:.1f}") for name, own in ratings]
        else:
            heading = ", ".join(record.get("chosen", [record["label"]])) or "No label"
            ranked = sorted(record["probabilities"].items(), key=lambda item: -item[1])[:_MOST_LABELS]
            meters = [_meter(name, value, f"{value:.0%}") for name, value in ranked]
        evidence = frame(f"Evidence for {record['explained'] or 'all aspects'}", texts=[record])
        return [html.H2(heading, dir="auto"), *meters, *evidence]
