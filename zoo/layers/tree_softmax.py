"""A softmax as a path of left-or-right choices, which costs the logarithm of the vocabulary."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.layers.embedding import WordEmbedding, gather_rows


class TreeSoftmax(keras.layers.Layer):
    """p(w | h) = Π σ(± (b + V h)) over the nodes above w. `paths` come from `wordzoo.layers.trees`."""

    def __init__(self, words: int, depth: int, width: int, **kwargs: Any) -> None:
        super().__init__(**{"dtype": "float32", **kwargs})
        self._sizes = {"words": words, "depth": depth, "width": width}
        self.paths = self.add_weight((words, depth), "zeros", "int64", trainable=False, name="paths")
        self.nodes = WordEmbedding(words, width + 1, scale=0.0)  # V and b; row 0 is no node
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **self._sizes}

    def start(self, paths: np.ndarray, counts: np.ndarray) -> None:
        """Take a tree, with the biases under which each word's probability follows its count."""
        left, right = (
            np.bincount(np.abs(paths).ravel(), ((counts[:, None] + 0.1) * side).ravel(), len(counts)) + 1e-9
            for side in (paths < 0, paths > 0)
        )
        nodes = np.zeros(self.nodes.vectors.shape, np.float32)
        nodes[:, -1] = np.log(right / left)
        self.nodes.vectors.assign(nodes)
        self.paths.assign(paths)

    def call(self, hidden: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        """log p [positions] of `ids` [positions] from `hidden` [positions, width]."""
        paths = gather_rows(self.paths, ids)
        nodes, index = tf.unique(tf.reshape(tf.cast(tf.abs(paths), tf.int32), [-1]))
        rows = self.nodes.rows(nodes)
        return tf.reduce_sum(_choices(_logits(rows, tf.reshape(index, tf.shape(paths)), hidden), paths), 1)

    def distribution(self, hidden: tf.Tensor) -> tf.Tensor:
        """log p [positions, words] of every word."""
        logits = tf.matmul(_with_one(hidden), self.nodes.vectors.value, transpose_b=True)
        paths = tf.convert_to_tensor(self.paths.value)
        return tf.add_n(
            [_choices(tf.gather(logits, tf.abs(level), axis=1), level) for level in tf.unstack(paths, axis=1)]
        )

    @staticmethod
    def along(hidden: tf.Tensor, nodes: tf.Tensor, paths: tf.Tensor) -> tf.Tensor:
        """log p [..., n] of one word from each of `hidden` [..., n, width], given its nodes' rows."""
        logits = tf.matmul(_with_one(hidden), nodes, transpose_b=True)
        return tf.reduce_sum(_choices(logits, paths[..., None, :]), -1)


def _with_one(hidden: tf.Tensor) -> tf.Tensor:
    return tf.concat([hidden, tf.ones_like(hidden[..., :1])], -1)


def _logits(rows: tf.Tensor, index: tf.Tensor, hidden: tf.Tensor) -> tf.Tensor:
    """[positions, depth]. The backward pass is two sparse products."""

    @tf.custom_gradient
    def run(rows: tf.Tensor, inputs: tf.Tensor) -> tuple[tf.Tensor, Any]:
        def gradient(slopes: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            cells = tf.cast(tf.where(tf.not_equal(slopes, 0)), tf.int32)
            positions, nodes, weights = cells[:, 0], tf.gather_nd(index, cells), tf.gather_nd(slopes, cells)
            return (
                segments.weighted_rows(inputs, positions, weights, nodes, tf.shape(rows)[0]),
                segments.weighted_rows(rows, nodes, weights, positions, tf.shape(inputs)[0]),
            )

        return tf.linalg.matvec(tf.gather(rows, index), inputs), gradient

    return run(rows, _with_one(hidden))


def _choices(logits: tf.Tensor, paths: tf.Tensor) -> tf.Tensor:
    signs = tf.sign(tf.cast(paths, tf.float32))
    return tf.math.log_sigmoid(signs * logits) * tf.abs(signs)
