"""Chandar, Lauly et al. 2014, "An Autoencoder Approach to Learning Bilingual Word Representations"."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.crosslingual.aligned import Supervision
from wordzoo.crosslingual.bitext import Bitext
from wordzoo.crosslingual.joint import Joint, JointlyAligned, JointSettings, Side, sums
from wordzoo.layers import TreeSoftmax, execution
from wordzoo.layers.trees import huffman_paths


@dataclass(frozen=True)
class BaeSettings(JointSettings):
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("correlation",)

    merge: int = 5  # pairs that are joined into one bag of words
    correlation: float = 1.0  # the weight of the two encodings' correlation, summed over the dimensions
    batch_size: int = 640
    learning_rate: float = 0.01


@dataclass(frozen=True)
class BaeCrSettings(BaeSettings):
    PAPER: ClassVar[dict[str, Any]] = {"dimensions": 40, "correlation": 4.0, "sampled": 0}
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("sampled",)

    sampled: int = 2048  # words that stand for all in a step's sum over absent words; 0 for every word
    epochs: int = 6


@dataclass(frozen=True)
class BaeTrSettings(BaeSettings):
    PAPER: ClassVar[dict[str, Any]] = {"dimensions": 40, "correlation": 0.0, "subsample": 0.0}
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("subsample",)

    subsample: float = 0.0003  # words above this share of their language are thinned out; 0 for none
    merge: int = 1
    correlation: float = 0.1
    batch_size: int = 256
    word_learning_rate: float = 0.3
    epochs: int = 4
    dimensions: int = 64


class Encoded(NamedTuple):
    sums: tf.Tensor  # c + W v(x)
    decode: Callable[[tf.Tensor], tf.Tensor]  # shared by both reconstructions of this side


class Autoencoder(Joint):
    """φ(x) = sigm(c + W v(x)).  L is x → x, and Ω is x → y and y → x, less the encodings' correlation."""

    def add_layers(self, bitext: Bitext, given: Supervision) -> None:
        self.bias = self.add_weight((self.settings.dimensions,), "zeros")

    def merged(self, lengths: np.ndarray) -> np.ndarray:
        return np.add.reduceat(lengths, np.arange(0, len(lengths), self.settings.merge))

    def decoder_of(self, side: Side) -> Callable[[tf.Tensor], tf.Tensor]:
        """From φ − ½, which only moves the decoder's bias, to the loss of reconstructing the side."""
        raise NotImplementedError

    def encode(self, side: Side) -> Encoded:
        return Encoded(sums(super().encode(side)) + self.bias.value, self.decoder_of(side))

    def monolingual(self, side: Side, encoded: Any) -> tf.Tensor:
        return encoded.decode(tf.sigmoid(encoded.sums) - 0.5)

    def bilingual(self, sides: tuple[Side, Side], encoded: tuple[Any, Any]) -> tf.Tensor:
        first, second = encoded
        crossed = first.decode(tf.sigmoid(second.sums) - 0.5) + second.decode(tf.sigmoid(first.sums) - 0.5)
        left, right = (
            tf.math.l2_normalize(own.sums - tf.reduce_mean(own.sums, 0), 0, 1e-6) for own in encoded
        )
        bags = tf.cast(tf.size(sides[0].lengths), tf.float32)
        return crossed - self.settings.correlation * bags * tf.reduce_sum(left * right)


def _softplus_sum(hidden: tf.Tensor, rows: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
    """Σ weights × log(1 + exp(hidden rowsᵀ)). One array of sigmoids gives its value and its gradient."""

    @tf.custom_gradient
    def run(hidden: tf.Tensor, rows: tf.Tensor) -> tuple[tf.Tensor, Any]:
        chances = tf.sigmoid(execution.product(rows, hidden, transpose_b=True))  # [words, bags]

        def gradient(slope: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            scale = slope * weights[:, None]
            return execution.product(chances, scale * rows, transpose_a=True), scale * execution.product(
                chances, hidden
            )

        return -tf.reduce_sum(weights * tf.reduce_sum(tf.math.log((1 + 1e-7) - chances), 1)), gradient

    return run(hidden, rows)


class BinaryAutoencoder(Autoencoder):
    """The cross-entropy of v(x) under sigm(V φ + b): Σ softplus of all logits − Σ logits of those present."""

    def add_layers(self, bitext: Bitext, given: Supervision) -> None:
        super().add_layers(bitext, given)
        self.decoder = self.table(self.settings.dimensions + 1)
        rows, self._chances = (
            np.zeros(self.decoder.vectors.shape, np.float32),
            np.ones(len(bitext.counts), np.float32),
        )
        for language in bitext.vocabulary.languages:
            ids = bitext.vocabulary.ids_in(language)
            texts = sum(
                own.count
                for own in [*bitext.extra, *(own for sides in bitext.sides for own in sides)]
                if own.language == language
            )
            rows[ids, -1] = np.log(np.expm1(np.minimum(bitext.counts[ids] * self.settings.merge / texts, 5)))
            if self.settings.sampled:
                self._chances[ids] = np.minimum(self.settings.sampled * self._noise[language][1].chances, 1)
        self.decoder.vectors.assign(rows)

    def side(self, language: str, ids: np.ndarray, lengths: np.ndarray, random: np.random.Generator) -> Side:
        lengths, size, own = (
            self.merged(lengths),
            len(self._chances),
            self._bitext().vocabulary.ids_in(language),
        )
        bags, ids = np.divmod(np.unique(np.repeat(np.arange(len(lengths)), lengths) * size + ids), size)
        drawn = own.start + np.flatnonzero(
            random.random(len(own), np.float32) < self._chances[own.start : own.stop]
        )
        return Side(ids, np.bincount(bags, minlength=len(lengths)), drawn)

    def decoder_of(self, side: Side) -> Callable[[tf.Tensor], tf.Tensor]:
        rows, weights = self.decoder.rows(side.noise), 1 / tf.gather(self._chances, side.noise)
        present = sums(self.decoder.packed(side.ids, side.lengths))

        def decode(hidden: tf.Tensor) -> tf.Tensor:
            hidden = tf.pad(hidden, [[0, 0], [0, 1]], constant_values=1.0)
            return _softplus_sum(hidden, rows, weights) - tf.reduce_sum(hidden * present)

        return decode


class TreeAutoencoder(Autoencoder):
    """−Σ log p(word | φ), under a tree for each language."""

    def add_layers(self, bitext: Bitext, given: Supervision) -> None:
        super().add_layers(bitext, given)
        trees = {
            ids: huffman_paths(bitext.counts[ids])
            for ids in map(bitext.vocabulary.ids_in, bitext.vocabulary.languages)
        }
        paths = np.zeros((len(bitext.counts), max(tree.shape[1] for tree in trees.values())), np.int64)
        for ids, tree in trees.items():
            paths[ids, : tree.shape[1]] = tree + np.sign(tree) * ids.start
        self.softmax = TreeSoftmax(len(paths), paths.shape[1], self.settings.dimensions)
        self.softmax.start(paths, bitext.counts)

    def side(self, language: str, ids: np.ndarray, lengths: np.ndarray, random: np.random.Generator) -> Side:
        ids, lengths = self.thinned(ids, lengths, random)
        return Side(ids, self.merged(lengths), ids[:0])

    def decoder_of(self, side: Side) -> Callable[[tf.Tensor], tf.Tensor]:
        return lambda hidden: (
            -tf.reduce_sum(self.softmax(tf.gather(hidden, segments.ids(side.lengths)), side.ids))
        )


class BaeCr(JointlyAligned):
    settings_class = BaeCrSettings
    network = BinaryAutoencoder


class BaeTr(JointlyAligned):
    settings_class = BaeTrSettings
    network = TreeAutoencoder
