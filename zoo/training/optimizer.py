"""Weight updates that are exact on sparse gradients and cost only the rows that a batch touches.

Each replica applies the same all-reduced gradients to its own copy of a variable, through its handle.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

import keras
import tensorflow as tf

from wordzoo.layers import WordEmbedding
from wordzoo.settings import GradientSettings

Gradient: TypeAlias = tf.Tensor | tf.IndexedSlices

_SLOTS = {"adam": 2, "adadelta": 2, "momentum": 1}
_ADAM_BETAS = (0.9, 0.999)
_ADAGRAD_START = 1e-6  # about the squared gradient of one occurrence, so that rare words learn at once


class Optimizer:
    """Row-wise Adagrad for word vectors, and the settings' optimiser for the rest."""

    def __init__(self, model: keras.Model, settings: GradientSettings) -> None:
        self.weights, self._settings = model.trainable_weights, settings
        tables = {id(layer.vectors) for layer in model._flatten_layers() if isinstance(layer, WordEmbedding)}
        self._by_row = [id(weight) in tables and settings.word_learning_rate > 0 for weight in self.weights]
        self._slots = [
            [tf.Variable(tf.fill(weight.shape[:1], _ADAGRAD_START), trainable=False)]
            if by_row
            else [
                tf.Variable(tf.zeros(weight.shape), trainable=False)
                for _ in range(_SLOTS[settings.optimizer])
            ]
            for weight, by_row in zip(self.weights, self._by_row, strict=True)
        ]
        self._averaged = self.weights if settings.averaging else []
        self._averages = [tf.Variable(weight.numpy(), trainable=False) for weight in self._averaged]
        self.variables = [slot for slots in self._slots for slot in slots] + self._averages

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Inside, the model has its averaged weights, if it keeps any."""
        current = [weight.numpy() for weight in self._averaged]
        for weight, average in zip(self._averaged, self._averages, strict=True):
            weight.assign(average.numpy())
        yield
        for weight, array in zip(self._averaged, current, strict=True):
            weight.assign(array)

    def apply(self, gradients: Sequence[Gradient | None], step: tf.Tensor, pace: tf.Tensor) -> None:
        """One update. `step` counts from 1, and `pace` is the schedule's share of the learning rates."""
        updates = [
            (weight, slots, _summed_by_row(gradient) if by_row else tf.convert_to_tensor(gradient))
            for weight, slots, by_row, gradient in zip(
                self.weights, self._slots, self._by_row, gradients, strict=True
            )
            if gradient is not None
        ]
        if self._settings.clip_norm:
            clipped, _ = tf.clip_by_global_norm(
                [gradient for _, _, gradient in updates], self._settings.clip_norm
            )
            updates = [
                (weight, slots, gradient)
                for (weight, slots, _), gradient in zip(updates, clipped, strict=True)
            ]
        for weight, slots, gradient in updates:
            if isinstance(gradient, tf.IndexedSlices):
                _adagrad_rows(
                    weight.value.handle, slots[0].handle, gradient, pace * self._settings.word_learning_rate
                )
            else:
                self._update(
                    weight,
                    [slot.handle for slot in slots],
                    gradient,
                    step,
                    pace * self._settings.peak_rate(),
                )
        decay = tf.minimum(self._settings.averaging, step / (step + 9))  # early weights fade quickly
        for weight, average, gradient in zip(self._averaged, self._averages, gradients, strict=False):
            if gradient is None:
                continue
            latest, mean = (
                tf.raw_ops.ReadVariableOp(resource=variable.handle, dtype=tf.float32)
                for variable in (weight.value, average)
            )
            tf.raw_ops.AssignVariableOp(resource=average.handle, value=latest + decay * (mean - latest))

    def _update(
        self,
        weight: keras.Variable,
        slots: list[tf.Tensor],
        gradient: tf.Tensor,
        step: tf.Tensor,
        rate: tf.Tensor,
    ) -> None:
        handle, ops = weight.value.handle, tf.raw_ops
        common = {"var": handle, "lr": rate, "grad": gradient}
        if self._settings.optimizer == "adam":
            beta1, beta2 = _ADAM_BETAS
            powers = {"beta1_power": beta1**step, "beta2_power": beta2**step}
            ops.ResourceApplyAdam(
                m=slots[0], v=slots[1], beta1=beta1, beta2=beta2, epsilon=1e-7, **powers, **common
            )
        elif self._settings.optimizer == "adadelta":
            ops.ResourceApplyAdadelta(accum=slots[0], accum_update=slots[1], rho=0.95, epsilon=1e-6, **common)
        else:
            ops.ResourceApplyMomentum(accum=slots[0], momentum=0.9, **common)
        decay = self._settings.weight_decay if len(weight.shape) > 1 else 0
        if decay or weight.constraint is not None:
            value = ops.ReadVariableOp(resource=handle, dtype=tf.float32) * (1 - rate * decay)
            ops.AssignVariableOp(
                resource=handle, value=value if weight.constraint is None else weight.constraint(value)
            )


def _summed_by_row(gradient: Gradient) -> tf.IndexedSlices:
    """Rows must be summed before they are squared, here and in the clipping."""
    if not isinstance(gradient, tf.IndexedSlices):
        return tf.IndexedSlices(gradient, tf.range(gradient.shape[0]))
    rows, position = tf.unique(gradient.indices)
    return tf.IndexedSlices(tf.math.unsorted_segment_sum(gradient.values, position, tf.size(rows)), rows)


def _adagrad_rows(table: tf.Tensor, squares: tf.Tensor, gradient: tf.IndexedSlices, rate: tf.Tensor) -> None:
    ops, rows = tf.raw_ops, gradient.indices
    ops.ResourceScatterAdd(
        resource=squares, indices=rows, updates=tf.reduce_mean(tf.square(gradient.values), 1)
    )
    steps = rate * tf.math.rsqrt(ops.ResourceGather(resource=squares, indices=rows, dtype=tf.float32))
    ops.ResourceScatterSub(resource=table, indices=rows, updates=gradient.values * steps[:, None])
