"""A graph's refusal of its input: a failed request in TF Serving, and a `UserError` in Python."""

import wordzoo.runtime  # noqa: F401  # isort: skip
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import tensorflow as tf

from wordzoo.errors import UserError

_PREFIX = "wordzoo: "


def checked(values: Any, conditions: tf.Tensor, message: str) -> Any:
    """`values`, once all `conditions` are known to hold."""
    # `tf.Assert` would wrap the op in a conditional, which costs more than a short text does.
    with refusing():
        check = tf.raw_ops.Assert(condition=tf.reduce_all(conditions), data=[f"{_PREFIX}{message}"])
    with tf.control_dependencies([check]):
        return tf.nest.map_structure(tf.identity, values)


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except tf.errors.InvalidArgumentError as error:
        if found := re.search(rf"\[{_PREFIX}(.*?\.)\]", error.message):
            raise UserError(found[1]) from None
        raise
