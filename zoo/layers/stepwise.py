"""Recurrence a step at a time, for decoders, whose next input depends on their last state."""

from typing import Any

import tensorflow as tf

from wordzoo.layers.cells import Tensors
from wordzoo.layers.packed import PackedLayer
from wordzoo.layers.recurrent import CELLS, input_product, recurrent_weights


class RecurrentStep(PackedLayer):
    """A cell over `inputs` features, which can be projected before the loop, and `context` more."""

    def __init__(self, units: int, cell: str, inputs: int, context: int = 0, **kwargs: Any) -> None:
        super().__init__({"units": units, "cell": cell, "inputs": inputs, "context": context}, **kwargs)
        self.recurrence, layer, options = CELLS[cell]
        self.units, self.cell = units, layer(units, dtype="float32", **options).cell
        self.cell.build((None, inputs))
        if context:
            self.context_kernel = self.add_weight(
                (context, self.cell.kernel.shape[1]), "glorot_uniform", name="context_kernel"
            )
        self.built = True

    def project(self, inputs: tf.Tensor) -> tf.Tensor:
        return input_product(self.cell, inputs)

    def starting_from(self, hidden: tf.Tensor) -> Tensors:
        """A whole state: an LSTM's memory starts empty."""
        return (hidden, *[tf.zeros_like(hidden)] * (self.recurrence.states - 1))

    def step(self, projected: tf.Tensor, state: Tensors, context: tf.Tensor | None = None) -> Tensors:
        """The next state, whose first part is the output."""
        if context is not None:
            projected += context @ self.context_kernel.value
        return self.recurrence.step(projected, state, recurrent_weights(self.cell))


class StepDropout:
    """Dropout for use inside a loop. It keeps no state, so two loops of one model can run side by side."""

    def __init__(self, rate: float, seed: tf.Tensor | None, step: tf.Tensor) -> None:
        self._rate, self._seed, self._step, self._calls = rate, seed, step, 0

    def __call__(self, values: tf.Tensor) -> tf.Tensor:
        """With no seed, as outside training, the values as they are."""
        if self._seed is None or not self._rate:
            return values
        self._calls += 1
        seed = tf.cast(self._seed, tf.int64) + tf.cast([self._calls, self._step], tf.int64)
        return tf.nn.experimental.stateless_dropout(values, self._rate, seed)
