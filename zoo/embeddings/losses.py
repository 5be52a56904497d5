"""The logistic losses that word and paragraph vectors are made of. Each is a sum."""

from typing import Any

import numpy as np
import tensorflow as tf

from wordzoo import segments


def logistic(logits: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """−Σ weights × log σ(logits), with one sigmoid for the value and the gradient."""

    @tf.custom_gradient
    def run(logits: tf.Tensor) -> tuple[tf.Tensor, Any]:
        chances = tf.sigmoid(logits)
        loss = -tf.reduce_sum(weights * tf.math.log(chances + 1e-12))
        return loss, lambda slope: slope * weights * (chances - 1)

    return run(logits)


def dots(left: tf.Tensor, right: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(left * right, -1)


def noise_loss(hidden: tf.Tensor, noise: tf.Tensor, negatives: tf.Tensor) -> tf.Tensor:
    """−k E log σ(−h·c) for hidden [groups, members, width], whose groups share noise [groups, draws, width].

    `negatives` [groups, members] is each member's k.
    """
    return logistic(-tf.matmul(hidden, noise, transpose_b=True), negatives[..., None] / noise.shape[1])


def pair_chance(distance: Any, window: int) -> Any:
    """That word2vec's randomly shortened window holds two words so far apart."""
    return np.where(distance, np.clip(window + 1 - distance, 0, None) / window, 0).astype(np.float32)


def window_sums(vectors: tf.Tensor, texts: tf.Tensor, window: int) -> tf.Tensor:
    """`band` times `vectors`, for flat positions."""
    gaps = (gap for gap in range(-window, window + 1) if gap)
    return sum(pair_chance(abs(gap), window) * segments.shifted(vectors, texts, gap) for gap in gaps)


def band(owners: tf.Tensor, window: int) -> tf.Tensor:
    """[spans, span, span]: the `pair_chance` of two positions of one text, over that of being uncut."""
    span = owners.shape[1]
    distances = np.abs(np.arange(span)[:, None] - np.arange(span))
    chances = pair_chance(distances, window) * np.float32(span / (span - distances))
    same_text = tf.equal(owners[:, :, None], owners[:, None, :]) & (owners[:, :, None] > 0)
    return tf.where(same_text, chances, 0.0)


def skip_gram_loss(
    words: tf.Tensor, targets: tf.Tensor, noise: tf.Tensor, pairs: tf.Tensor, negatives: int
) -> tf.Tensor:
    """All pairs of a span are one product, weighted by `pairs` from `band`."""
    seen = logistic(tf.matmul(words, targets, transpose_b=True), pairs)
    return seen + noise_loss(words, noise, negatives * tf.reduce_sum(pairs, 2))


def own_target_loss(
    hidden: tf.Tensor, targets: tf.Tensor, noise: tf.Tensor, weights: tf.Tensor, negatives: int
) -> tf.Tensor:
    """Each position [spans, span] predicts its own word."""
    return logistic(dots(hidden, targets), weights) + noise_loss(hidden, noise, negatives * weights)


def with_gradient_times(values: tf.Tensor, factor: Any) -> tf.Tensor:
    """word2vec gives every word of a mean the whole error, not its share."""
    return tf.custom_gradient(lambda values: (values, lambda slope: slope * factor))(values)
