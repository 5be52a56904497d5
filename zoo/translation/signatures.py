"""A translator's serving signatures."""

from collections.abc import Callable
from functools import partial
from typing import Any

import tensorflow as tf

from wordzoo.layers import execution
from wordzoo.model import Serving
from wordzoo.pairs import BETWEEN_SOURCES
from wordzoo.text.limits import within_limits
from wordzoo.translation.graphs import Outputs
from wordzoo.translation.search import Search
from wordzoo.translation.sources import Asked


def serving(model: Any, beam: Search) -> Serving:
    names = ["translate", "score", *["align"] * model.has_attention]
    translate, *on_pairs = map(model.servable, names)
    languages = Asked._fields if model.directions else ()

    def best(asked: Asked, text: tf.Tensor, seed: tf.Tensor, options: Search) -> Outputs:
        found = translate(asked, text, seed, options, 1)
        names = {"translation": "translations", "score": "scores", "truncated": "truncated"}
        return {name: found[listed][:, 0] for name, listed in names.items()}

    def signature(function: Callable[..., Outputs], *further: str) -> Any:
        def on_inputs(*inputs: tf.Tensor) -> Outputs:
            texts, rest = list(map(within_limits, inputs[: model.sources])), inputs[model.sources :]
            text = texts[0]
            if model.sources > 1:
                spaced = [tf.strings.regex_replace(own, BETWEEN_SOURCES, " ") for own in texts]
                text = tf.strings.join(spaced, BETWEEN_SOURCES)
            asked = rest[: len(languages)] or [tf.zeros_like(text)] * 2
            return function(Asked(*asked), text, *rest[len(languages) :])

        inputs = [*model.text_names, *languages, *further]
        return execution.traced(on_inputs, *(tf.TensorSpec([None], tf.string, name) for name in inputs))

    found = {
        "serving_default": signature(lambda asked, text: best(asked, text, text, beam)),
        "greedy": signature(lambda asked, text: best(asked, text, text, beam._replace(beam=1))),
        "n_best": signature(lambda asked, text: translate(asked, text, text, beam, beam.beam)),
        "sample": signature(partial(best, options=Search(1, 0.0, 0.0, 1.0)), "seed"),
    }
    found |= {name: signature(graph, "translation") for name, graph in zip(names[1:], on_pairs, strict=True)}
    example = dict(zip(languages, model.directions[0], strict=True)) if languages else {}
    return Serving(dict(sorted(found.items())), model.resources(), example)
