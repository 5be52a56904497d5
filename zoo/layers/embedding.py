"""Word vectors whose cost follows the distinct words of a batch, not the size of the vocabulary."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import keras
import tensorflow as tf

from wordzoo.layers import execution
from wordzoo.layers.packed import Packed, PackedLayer, Projection

_TABLE_LIMIT = 1 << 26  # floats in one projection of the whole vocabulary


def gather_rows(weight: keras.Variable, ids: tf.Tensor) -> tf.Tensor:
    """Read rows without touching the rest of the table, from this replica's own copy of it."""
    variable = weight.value
    if isinstance(variable, tf.distribute.DistributedValues):
        variable = variable._get_on_device_or_primary()
    return variable.sparse_read(ids)


class WordEmbedding(PackedLayer):
    """A table of word vectors. With `fixed_channel`, a second table that never trains is added to it."""

    def __init__(
        self,
        words: int,
        dimensions: int,
        scale: float = 0.1,
        dropout: float = 0.0,
        fixed_channel: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            {
                "words": words,
                "dimensions": dimensions,
                "scale": scale,
                "dropout": dropout,
                "fixed_channel": fixed_channel,
            },
            **kwargs,
        )
        self.words, self.dimensions = words, dimensions
        uniform = keras.initializers.RandomUniform(-scale, scale)
        self.vectors = self.add_weight((words, dimensions), uniform, name="vectors")
        self.fixed_vectors = (
            self.add_weight((words, dimensions), "zeros", trainable=False, name="fixed_vectors")
            if fixed_channel
            else None
        )
        self.dropout = keras.layers.Dropout(dropout, dtype="float32")
        self.built = True

    def rows(self, ids: tf.Tensor) -> tf.Tensor:
        vectors = gather_rows(self.vectors, ids)
        return vectors if self.fixed_vectors is None else vectors + gather_rows(self.fixed_vectors, ids)

    def packed(self, ids: tf.Tensor, lengths: tf.Tensor, training: bool = False) -> Packed:
        """Flat word ids as sequences of vectors. A word has one dropout mask in the whole batch."""
        return _EmbeddedWords(self, ids, lengths, training)

    def call(self, ids: tf.Tensor, training: bool = False) -> tf.Tensor:
        flat = tf.reshape(ids, [-1])
        values = self.packed(flat, tf.shape(flat), training).values
        return tf.reshape(values, tf.concat([tf.shape(ids), [self.dimensions]], 0))

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*input_shape, self.dimensions)


class _EmbeddedWords(Packed):
    """Reads vectors only if asked: at prediction, most layers need just their projections."""

    def __init__(self, embedding: WordEmbedding, ids: tf.Tensor, lengths: tf.Tensor, training: bool) -> None:
        self._embedding, self._index, self._training = embedding, ids, training
        self.lengths, self.width = lengths, embedding.dimensions

    @cached_property
    def _distinct(self) -> tuple[tf.Tensor, tf.Tensor]:
        ids, index = tf.unique(self._index)
        return self._embedding.dropout(self._embedding.rows(ids), training=self._training), index

    @property
    def rows(self) -> tf.Tensor:
        return self._distinct[0]

    @property
    def index(self) -> tf.Tensor:
        return self._distinct[1]

    def project(self, key: Hashable, projection: Projection) -> tuple[tf.Tensor, tf.Tensor]:
        tables, embedding = execution.current().tables, self._embedding
        if tables is None:
            return super().project(key, projection)
        if key not in tables:
            with tf.init_scope():
                extra_rows, width = projection(tf.zeros([0, self.width])).shape
                if embedding.words * width <= _TABLE_LIMIT:
                    tables[key] = execution.DerivedTable(
                        lambda: projection(embedding.rows(tf.range(embedding.words))),
                        (embedding.words + extra_rows, width),
                    )
        return (tables[key].read(), self._index) if key in tables else super().project(key, projection)
