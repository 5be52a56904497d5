"""The output layer over a vocabulary, which is where a decoder spends most of its arithmetic."""

from typing import Any

import tensorflow as tf

from wordzoo.layers import execution


def _log_partition(outputs: tf.Tensor, vectors: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """log Σ exp(logits), whose gradient is taken without making a second [tokens, vocabulary] array."""

    @tf.custom_gradient
    def run(outputs: tf.Tensor, vectors: tf.Tensor, bias: tf.Tensor) -> tuple[tf.Tensor, Any]:
        logits = tf.nn.bias_add(execution.product(outputs, vectors, transpose_b=True), bias)
        peaks = tf.reduce_max(logits, 1)
        with tf.control_dependencies([peaks]):  # so that the softmax can overwrite the logits
            probabilities = tf.nn.softmax(logits)

        def gradient(slopes: tf.Tensor) -> tuple[tf.Tensor, ...]:
            slopes = slopes[:, None]
            return (
                slopes * execution.product(probabilities, vectors),
                execution.product(probabilities, slopes * outputs, transpose_a=True),
                tf.matmul(slopes, probabilities, transpose_a=True)[0],
            )

        return peaks - tf.math.log(tf.reduce_max(probabilities, 1)), gradient

    return run(outputs, vectors, bias)


def _logits_of(outputs: tf.Tensor, vectors: tf.Tensor, bias: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(outputs * tf.gather(vectors, truth), 1) + tf.gather(bias, truth)


def log_softmax_at(outputs: tf.Tensor, vectors: tf.Tensor, bias: tf.Tensor, truth: tf.Tensor) -> tf.Tensor:
    """log p(truth) for each token."""
    vectors, bias = tf.convert_to_tensor(vectors), tf.convert_to_tensor(bias)
    return _logits_of(outputs, vectors, bias, truth) - _log_partition(outputs, vectors, bias)


def smoothed_losses(
    outputs: tf.Tensor, vectors: tf.Tensor, bias: tf.Tensor, truth: tf.Tensor, weights: tf.Tensor
) -> tf.Tensor:
    """−w₀ log p(truth) − w₁ mean(log p) for each token, where p = softmax(outputs vectorsᵀ + bias).

    outputs [tokens, width], vectors [vocabulary, width], weights [tokens, 2].
    """
    vectors, bias = tf.convert_to_tensor(vectors), tf.convert_to_tensor(bias)
    true_logits = _logits_of(outputs, vectors, bias, truth)
    mean_logits = tf.linalg.matvec(outputs, tf.reduce_mean(vectors, 0)) + tf.reduce_mean(bias)
    log_probs = tf.stack([true_logits, mean_logits], 1) - _log_partition(outputs, vectors, bias)[:, None]
    return -tf.reduce_sum(weights * log_probs, 1)
