"""The serving signature of a model that reads one text."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from wordzoo.layers import execution
from wordzoo.model import TEXT
from wordzoo.text.languages import LANGUAGE, with_marks
from wordzoo.text.limits import within_limits


def signature(model: Any, function: Callable[..., Any], *further: tf.TensorSpec, **choices: Any) -> Any:
    """`function(texts, *further)` for a CPU, behind the limits. A model with languages gets them as marks."""

    def on_inputs(text: tf.Tensor, *rest: tf.Tensor) -> Any:
        text = within_limits(text)
        return function(with_marks(text, rest[0]), *rest[1:]) if model.languages else function(text, *rest)

    return execution.traced(
        on_inputs, TEXT, *[LANGUAGE] * bool(model.languages), *further, gpu=False, **choices
    )
