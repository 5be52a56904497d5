"""The hidden layer between a decoder and its output layer."""

from typing import Any

import keras
import tensorflow as tf

from wordzoo.layers.packed import PackedLayer


class Readout(PackedLayer):
    """tanh(W x + b), or with `maxout`, the greater of two linear units (Goodfellow et al. 2013)."""

    def __init__(self, units: int, maxout: bool = False, **kwargs: Any) -> None:
        super().__init__({"units": units, "maxout": maxout}, **kwargs)
        self.maxout = maxout
        self.dense = keras.layers.Dense(units * (1 + maxout), dtype="float32")

    def build(self, input_shape: tuple[Any, ...]) -> None:
        self.dense.build(input_shape)

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        linear = self.dense(inputs)
        return tf.maximum(*tf.split(linear, 2, -1)) if self.maxout else tf.tanh(linear)
