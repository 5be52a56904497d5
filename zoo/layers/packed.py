"""Sequences without padding, and the bridge between them and Keras's padded batches."""

import inspect
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, NamedTuple

import keras
import tensorflow as tf

from wordzoo import segments

Projection = Callable[[tf.Tensor], tf.Tensor]


class Packed:
    """Position p of the flat sequences holds `rows[index[p]]`, so a repeated word is stored once."""

    def __init__(self, rows: tf.Tensor, lengths: tf.Tensor, index: tf.Tensor | None = None) -> None:
        self._rows, self._index = rows, index  # [distinct, width], [positions]; no index: a row a position
        self.lengths = lengths  # int32 [sequences]
        self.width: int = rows.shape[-1]

    @classmethod
    def from_padded(cls, inputs: tf.Tensor, mask: tf.Tensor) -> "Packed":
        values = tf.gather_nd(tf.cast(inputs, tf.float32), tf.where(mask))
        return cls(values, tf.reduce_sum(tf.cast(mask, tf.int32), 1))

    @property
    def rows(self) -> tf.Tensor:
        return self._rows

    @property
    def index(self) -> tf.Tensor:
        return tf.range(tf.shape(self._rows)[0]) if self._index is None else self._index

    @property
    def values(self) -> tf.Tensor:
        """[positions, width]"""
        return self.rows if self._index is None else tf.gather(self.rows, self.index)

    @property
    def count(self) -> tf.Tensor:
        return tf.size(self.lengths)

    @cached_property
    def segments(self) -> tf.Tensor:
        return segments.ids(self.lengths)

    def project(self, key: Hashable, projection: Projection) -> tuple[tf.Tensor, tf.Tensor]:
        """Apply a row-wise function once per distinct row. `key` names the function among the model's."""
        return projection(self.rows), self.index

    def holding(self, values: tf.Tensor) -> "Packed":
        """The same sequences with other values."""
        other = Packed(values, self.lengths)
        other.segments = self.segments
        return other

    def total(self, values: tf.Tensor) -> tf.Tensor:
        """Sum [positions, ...] over each sequence."""
        return segments.total(values, self.segments, self.count)

    def mean(self, values: tf.Tensor) -> tf.Tensor:
        """Average [positions, features] over each sequence; 0 for an empty one."""
        return self.total(values) / tf.cast(tf.maximum(self.lengths, 1), tf.float32)[:, None]

    def to_padded(self) -> tuple[tf.Tensor, tf.Tensor]:
        """[sequences, steps, width], padded on the right, and its mask."""
        mask = tf.sequence_mask(self.lengths, tf.reduce_max(tf.concat([self.lengths, [1]], 0)))
        return _scattered(self.values, mask), mask


def _scattered(values: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
    width = values.shape[-1]
    padded = tf.scatter_nd(tf.where(mask), values, tf.concat([tf.shape(mask, tf.int64), [width]], 0))
    return tf.ensure_shape(padded, [*mask.shape, width])


class Pooled(NamedTuple):
    """One result a sequence, and the share that each position had in it, if the layer knows."""

    vectors: tf.Tensor  # [sequences, ...]
    weights: tf.Tensor | None = None  # [positions, heads]


class PackedLayer(keras.layers.Layer):
    """A float32 layer whose keyword `options` are its Keras config."""

    def __init__(self, options: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(**{"dtype": "float32", **kwargs})
        self._options = dict(options)

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        keras.saving.register_keras_serializable("wordzoo")(cls)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **self._options}

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        """Create the weights for inputs [sequences, steps, width]."""


def mask_or_all(inputs: tf.Tensor, mask: tf.Tensor | None) -> tf.Tensor:
    return tf.ones_like(inputs[..., 0], tf.bool) if mask is None else tf.cast(mask, tf.bool)


class SequenceLayer(PackedLayer):
    """[sequences, steps, width] to [sequences, steps, features]. Masked steps are skipped and give zeros."""

    def packed(self, sequences: Packed, training: bool = False) -> Packed:
        raise NotImplementedError

    def call(self, inputs: tf.Tensor, mask: tf.Tensor | None = None, training: bool = False) -> tf.Tensor:
        mask = mask_or_all(inputs, mask)
        return _scattered(self.packed(Packed.from_padded(inputs, mask), training).values, mask)

    def compute_mask(self, inputs: tf.Tensor, previous_mask: tf.Tensor | None) -> tf.Tensor | None:
        return previous_mask


class PoolingLayer(PackedLayer):
    """[sequences, steps, width] to one result a sequence. A sequence with no step gives zeros."""

    def packed(self, sequences: Packed, training: bool = False) -> Pooled:
        raise NotImplementedError

    def call(self, inputs: tf.Tensor, mask: tf.Tensor | None = None, training: bool = False) -> tf.Tensor:
        return self.packed(Packed.from_padded(inputs, mask_or_all(inputs, mask)), training).vectors

    def compute_mask(self, inputs: tf.Tensor, previous_mask: tf.Tensor | None) -> None:
        return None


def built(layer: Any, sequences: Packed) -> Any:
    """The layer, with its weights made for these sequences."""
    if not layer.built:
        layer.build((None, None, sequences.width))
    return layer


def _call_padded(layer: Any, sequences: Packed, training: bool) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Outputs and mask for the sequences that have a step, and which those are: cuDNN rejects the others."""
    real = tf.where(sequences.lengths > 0)
    inputs, mask = Packed(sequences.values, tf.gather_nd(sequences.lengths, real)).to_padded()
    masking = {"mask": mask} if "mask" in inspect.signature(layer.call).parameters else {}
    return layer(inputs, training=training, **masking), mask, real


def transform(layer: Any, sequences: Packed, training: bool = False) -> Packed:
    """Run a `SequenceLayer`, or any Keras layer that returns sequences."""
    if isinstance(layer, SequenceLayer):
        return built(layer, sequences).packed(sequences, training)
    outputs, mask, _ = _call_padded(layer, sequences, training)
    return sequences.holding(tf.gather_nd(outputs, tf.where(mask)))


def pool(layer: Any, sequences: Packed, training: bool = False) -> Pooled:
    """Run a `PoolingLayer`, or any Keras layer that gives one vector a sequence."""
    if isinstance(layer, PoolingLayer):
        return built(layer, sequences).packed(sequences, training)
    outputs, _, real = _call_padded(layer, sequences, training)
    return Pooled(tf.math.unsorted_segment_sum(outputs, real[:, 0], sequences.count))
