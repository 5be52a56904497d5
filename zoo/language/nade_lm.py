"""The NADE language model (Lauly et al. 2017): DocNADE joined to a neural n-gram model."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.language.job import LanguageJob
from wordzoo.language.language_model import END, Tokens, previous_ids
from wordzoo.language.tree_model import TreeModel, TreeSettings
from wordzoo.layers import WordEmbedding, execution
from wordzoo.parts import PART_POSITIONS, by_cost
from wordzoo.vectors.counted import count_pairs

_PIECE = 1 << 15  # tokens of a line that are scored together


@dataclass(frozen=True)
class NadeLmSettings(TreeSettings):
    PAPER: ClassVar[dict[str, Any]] = {"order": 6, "activation": "sigmoid", "normalize": False}
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("sentences",)

    order: int = 5  # the n-gram part reads one word less
    dimensions: int = 96  # of its word vectors
    document: bool = True  # false leaves the n-gram part alone
    sentences: int = 6  # earlier lines that belong to a line's document
    normalize: bool = True  # divide the document's sum by the root of its length
    vector_dropout: float = 0.2  # on the word vectors and the document's sum
    units: int = 256
    epochs: int = 8
    batch_size: int = 64  # lines a step
    learning_rate: float = 0.003
    word_learning_rate: float = 0.1


class Windows(NamedTuple):
    """Each line after its earlier lines, flat."""

    ids: Any
    lengths: Any  # [lines], earlier lines included
    own: Any  # [lines], the line alone


def _windows(tokens: Tokens, first: tf.Tensor, starts: tf.Tensor, own: tf.Tensor) -> Windows:
    lengths = starts - first + own
    return Windows(tf.gather(tokens.ids, segments.positions(first, lengths)), lengths, own)


class NadeLm(TreeModel):
    """h = g(b + Σₖ₍ᵢ W[vₖ] + Σₖ Uₖ E[vᵢ₋ₖ]), where the first sum is over the document so far."""

    settings_class = NadeLmSettings

    def add_layers(self) -> None:
        own, size = self.settings, len(self.vocabulary)
        self.embedding = WordEmbedding(size, own.dimensions)
        self.kernel = self.add_weight(((own.order - 1) * own.dimensions, own.units), "glorot_uniform")
        self.document = WordEmbedding(size, own.units, scale=0.01) if own.document else None
        self.vector_dropout = keras.layers.Dropout(own.vector_dropout)

    @classmethod
    def cooccurrences(cls, tokens: Tokens, size: int) -> Any:
        return count_pairs(tokens.ids, np.roll(tokens.ids, 1), (size, size))

    def job(self, tokens: Tokens, valid: list[str]) -> "LineJob":
        return LineJob(self, tokens, valid)

    def line_bounds(self, tokens: Tokens) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """For each line: where its document starts, where it starts, and its length."""
        opens = tf.equal(previous_ids(tokens), END)
        starts = tf.cast(tf.where(opens)[:, 0], tf.int32)
        text_starts = tf.gather(
            tf.cumsum(tokens.lengths, exclusive=True), tf.gather(segments.ids(tokens.lengths), starts)
        )
        earlier = tf.gather(starts, tf.maximum(tf.range(tf.size(starts)) - self.settings.sentences, 0))
        return tf.maximum(earlier, text_starts), starts, segments.run_lengths(opens)

    def contexts(self, tokens: Tokens) -> tf.Tensor:
        return self.read(_windows(tokens, *self.line_bounds(tokens)))[0]

    def token_log_probs(self, tokens: Tokens) -> tf.Tensor:
        """To each piece of a long line, the pieces before it are like earlier lines."""
        first, starts, lengths = self.line_bounds(tokens)
        line, skipped, own = segments.pieces(lengths, _PIECE)
        first, starts = tf.gather(first, line), tf.gather(starts, line) + skipped

        def part(rows: slice) -> list[tf.Tensor]:
            return [self._in_parts(*self.read(_windows(tokens, first[rows], starts[rows], own[rows])))]

        return tf.ensure_shape(by_cost(own, PART_POSITIONS, part, [tf.float32])[0], [None])

    def read(self, windows: Windows, training: bool = False) -> tuple[tf.Tensor, tf.Tensor]:
        """The hidden layer at each token of the lines themselves, and those tokens."""
        ids, lengths, own = windows
        line = segments.ids(own)
        known = segments.positions(lengths - own, own)  # tokens before each, in its window
        places = tf.gather(tf.cumsum(lengths, exclusive=True), line) + known
        gaps = tf.range(1, self.settings.order)
        recent = tf.where(gaps <= known[:, None], tf.gather(ids, tf.maximum(places[:, None] - gaps, 0)), END)
        vectors = tf.reshape(self.embedding(recent), [tf.size(line), self.kernel.shape[0]])
        inputs = execution.product(self.vector_dropout(vectors, training=training), self.kernel.value)
        if self.document is not None:
            words = self.document.packed(ids, lengths)
            earlier = segments.steps(lengths, words.segments) < tf.gather(lengths - own, words.segments)
            weights = tf.cast(earlier, tf.float32)
            before = segments.weighted_rows(words.rows, words.index, weights, words.segments, words.count)
            sums = tf.gather(before, line) + segments.preceding(
                tf.gather(words.rows, tf.gather(words.index, places)), own
            )
            if self.settings.normalize:
                sums *= tf.math.rsqrt(tf.cast(known + 1, tf.float32))[:, None]
            inputs += self.vector_dropout(sums, training=training)
        return self.hidden(inputs, training), tf.gather(ids, places)


class LineJob(LanguageJob):
    """A row is a line."""

    def __init__(self, model: NadeLm, tokens: Tokens, valid: list[str]) -> None:
        super().__init__(model, valid)
        self._ids = tokens.ids
        self._first, self._starts, self._own = (column.numpy() for column in model.line_bounds(tokens))
        self.batch_spec = Windows(*[tf.TensorSpec([None], tf.int32)] * 3)

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        return self.shuffled(len(self._own), random)

    def batch(self, rows: np.ndarray) -> Windows:
        lengths = self._starts[rows] - self._first[rows] + self._own[rows]
        return Windows(self._ids[segments.spans(self._first[rows], lengths)], lengths, self._own[rows])

    def units(self, rows: np.ndarray) -> int:
        return int(self._own[rows].sum())

    def loss(self, batch: Windows) -> tf.Tensor:
        return -tf.reduce_sum(self.model.log_probs(*self.model.read(batch, training=True)))
