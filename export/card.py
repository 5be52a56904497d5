"""The model card that goes with every export."""

import dataclasses
import json
from typing import Any

import tensorflow as tf

from wordzoo import catalogue
from wordzoo.model import ZooModel

_LIMITS = """\
- The weights were fitted to, or selected on, the texts that gave these scores, so score a
  test set of your own with `wordzoo evaluate` before you rely on them.
- The model knows only the languages and subject of its training data, and repeats its biases. Every
  text gets an answer, however unlike that data it is.
- The export holds no training row, but it does hold the words, pieces or n-grams that it knows.
  A language model can repeat stretches of its training text."""


def _block(value: Any) -> str:
    """Users' text as an indented code block, where no character is markup."""
    lines = [f"{name}: {json.dumps(item, ensure_ascii=False)}" for name, item in value.items()]
    return "\n".join(f"    {line}" for line in lines)


def _columns(signature: Any) -> str:
    inputs = [spec.name for spec in tf.nest.flatten(signature.structured_input_signature)]
    return f"{', '.join(inputs)} | {', '.join(sorted(signature.structured_outputs))}"


def render(model: ZooModel, signatures: dict[str, Any], precision: str) -> str:
    name, origin = catalogue.name_of(type(model)), model.provenance
    summary = catalogue.STORED[name].summary if name in catalogue.STORED else "A user's own class"
    data: dict[str, Any] = {"source": origin.data}
    if origin.texts:
        data |= {"training texts": origin.texts, "validation texts": origin.validation_texts}
    data |= {"credit and terms": origin.credit or "not known"} | model.description()
    scored_on = origin.validation.get("scored_on", "validation").capitalize()
    baseline = origin.validation.get("baseline", {})
    scores = [
        f"| {metric} | {value:.4f} | {f'{baseline[metric]:.4f}' if metric in baseline else ''} |"
        for metric, value in origin.validation.items()
        if isinstance(value, float)
    ]
    tests = {
        f"{row['score']} on {row['data']}": {
            title: round(row[key], 4)
            for key, title in (("full size", "full size"), ("new", "this export"))
            if key in row
        }
        for row in origin.tests
    }
    calls = [f"| `{key}` | {_columns(function)} |" for key, function in signatures.items()]
    sections = [
        f"# {name}\n\n{summary}. {model.count_params():,} parameters, stored as {precision}.",
        f"## Data\n\n{_block(data)}",
        "\n".join([f"## {scored_on} scores\n\n| Score | Model | Baseline |\n|---|---|---|", *scores]),
        *[f"## Scores at publication\n\n{_block(tests)}"] * bool(tests),
        f"## Settings\n\n{_block(dataclasses.asdict(model.settings))}",
        "\n".join(
            ["## Signatures\n\n| Name | Inputs, each string[batch] | Outputs |\n|---|---|---|", *calls]
        ),
        "\n".join(["## Limits\n", *(f"    {' '.join(note.split())}\n" for note in origin.notes), _LIMITS]),
    ]
    return "\n\n".join(sections) + "\n"
