"""A new text's vector: the one that, with all else fixed, makes the text likeliest.

The loss is convex, so conjugate gradients from zero solve it, with no randomness and each text by itself.
"""

from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.embeddings.losses import dots

_LONGEST_STEP = 2.0  # root mean square change of a text's logits, past which Newton's step overshoots


class Terms(NamedTuple):
    """d costs −Σ weight log σ(d·row + offset) − Σ noise_weight log σ(−d·noise_row − noise_offset)."""

    texts: tf.Tensor  # [terms], ascending
    rows: tf.Tensor  # [terms, width]
    weights: tf.Tensor  # [terms]
    offsets: tf.Tensor  # [terms]
    noise_rows: tf.Tensor  # [draws, width]
    noise_weights: tf.Tensor  # [texts, draws]
    noise_offsets: tf.Tensor  # [texts, draws]

    @property
    def count(self) -> tf.Tensor:
        return tf.shape(self.noise_weights)[0]

    def total(self, values: tf.Tensor) -> tf.Tensor:
        return segments.total(values, self.texts, self.count)

    def products(self, vectors: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        own = tf.matmul(tf.gather(vectors, self.texts)[:, None], self.rows[..., None])[:, 0, 0]
        return own, tf.matmul(vectors, self.noise_rows, transpose_b=True)

    def errors(self, products: tuple[tf.Tensor, ...]) -> tuple[tf.Tensor, tf.Tensor]:
        return tf.sigmoid(-products[0] - self.offsets), tf.sigmoid(products[1] + self.noise_offsets)

    def mean_square(self, changes: tuple[tf.Tensor, ...], factors: tuple[Any, Any]) -> tf.Tensor:
        own = self.total(self.weights * factors[0] * tf.square(changes[0]))
        return own + tf.reduce_sum(self.noise_weights * factors[1] * tf.square(changes[1]), 1)


class Solver(keras.layers.Layer):
    """Minimises `Terms` + prior |d|² / 2. It keeps the usual curvature of a term, which speeds the search."""

    def __init__(self, width: int, iterations: int, prior: float) -> None:
        super().__init__(dtype="float32")
        self.iterations, self.prior = iterations, prior
        self.basis = self.add_weight((width, width), "identity", trainable=False)
        self.curvatures = self.add_weight((width,), "ones", trainable=False)
        self.built = True

    def adapt(self, rows: np.ndarray, weights: np.ndarray) -> None:
        """To the rows that an average word brings, by their weights."""
        curvatures, basis = np.linalg.eigh((rows.T * weights.astype(np.float32)) @ rows)
        self.basis.assign(basis)
        self.curvatures.assign(curvatures.clip(0) / 8)  # σ′ is at most 1/4

    def _steered(self, terms: Terms, slopes: tf.Tensor) -> tf.Tensor:
        """About the inverse Hessian times `slopes`."""
        curvatures = terms.total(terms.weights)[:, None] * self.curvatures.value + self.prior
        return tf.matmul(slopes @ self.basis.value / curvatures, self.basis.value, transpose_b=True)

    def solve(self, terms: Terms) -> tf.Tensor:
        places = tf.range(tf.size(terms.texts))
        mass = terms.total(terms.weights) + tf.reduce_sum(terms.noise_weights, 1)

        def advance(step: tf.Tensor, vectors: tf.Tensor, products: Any, last: Any) -> Any:
            errors = terms.errors(products)
            pulls = segments.weighted_rows(
                terms.rows, places, terms.weights * errors[0], terms.texts, terms.count
            )
            descent = pulls - (terms.noise_weights * errors[1]) @ terms.noise_rows - self.prior * vectors
            steered = self._steered(terms, descent)
            last_descent, last_size, last_direction = last
            bend = tf.nn.relu(dots(steered, descent - last_descent)) / (last_size + 1e-6)  # Polak-Ribière
            direction = steered + bend[:, None] * last_direction
            changes = terms.products(direction)
            curvature = terms.mean_square(changes, tuple(error * (1 - error) for error in errors))
            length = dots(descent, direction) / (curvature + self.prior * dots(direction, direction) + 1e-9)
            limit = _LONGEST_STEP * tf.sqrt(mass / (terms.mean_square(changes, (1.0, 1.0)) + 1e-9))
            length = tf.clip_by_value(length, -limit, limit)
            products = (
                products[0] + tf.gather(length, terms.texts) * changes[0],
                products[1] + length[:, None] * changes[1],
            )
            return (
                step + 1,
                vectors + length[:, None] * direction,
                products,
                (descent, dots(steered, descent), direction),
            )

        zeros = tf.zeros([terms.count, self.basis.shape[0]])
        start = (
            0,
            zeros,
            (tf.zeros_like(terms.weights), tf.zeros_like(terms.noise_weights)),
            (zeros, mass, zeros),
        )
        return tf.while_loop(lambda step, *_: step < self.iterations, advance, start)[1]

    def evidence(self, terms: Terms, slopes: tf.Tensor) -> tf.Tensor:
        """To first order, what each term and its share of the noise add to `slopes` · d."""
        errors = terms.errors(terms.products(self.solve(terms)))
        own, noise = terms.products(self._steered(terms, slopes))
        pushes = tf.math.divide_no_nan(
            dots(terms.noise_weights * errors[1], noise), terms.total(terms.weights)
        )
        return terms.weights * (errors[0] * own - tf.gather(pushes, terms.texts))
