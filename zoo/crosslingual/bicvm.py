"""Hermann and Blunsom 2014, "Multilingual Models for Compositional Distributed Semantics"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import tensorflow as tf
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from wordzoo import segments
from wordzoo.crosslingual.aligned import Supervision
from wordzoo.crosslingual.bitext import Bitext
from wordzoo.crosslingual.joint import Joint, JointlyAligned, JointSettings, Side, sums
from wordzoo.crosslingual.links import link_counts
from wordzoo.layers import Packed, WordEmbedding
from wordzoo.vectors import WordVectors
from wordzoo.vectors.word_vectors import unit_rows

_SUBWORD_LENGTHS = (3, 5)


@dataclass(frozen=True)
class BicvmSettings(JointSettings):
    PAPER: ClassVar[dict[str, Any]] = {"contrast": "hinge", "subwords": False, "linked": False}

    composition: Literal["add", "bi"] = "add"  # bi sums the tanh of each two neighbours
    contrast: Literal["hinge", "in_batch"] = "in_batch"  # in_batch: a softmax over all the batch's cosines
    noise_pairs: int = 10  # the hinge's wrong translations for each pair; its margin is `dimensions`
    temperature: float = 0.1  # of in_batch
    subwords: bool = True  # a word adds the vectors of its runs of 3 to 5 letters, which all languages share
    linked: bool = True  # at the end, each word moves halfway to the words that it is aligned with


class BicvmNetwork(Joint):
    """No monolingual term.  Ω = Σ max(0, m + E(a, b) − E(a, n)), where E(a, b) = |f(a) − g(b)|²."""

    has_monolingual = False

    def add_layers(self, bitext: Bitext, given: Supervision) -> None:
        self._links = lambda: link_counts(given, bitext, self.settings)
        if not self.settings.subwords:
            return
        spellings = [word.partition(":")[2] for word in ("", *bitext.vocabulary.words)]
        counter = CountVectorizer(
            analyzer="char_wb", ngram_range=_SUBWORD_LENGTHS, lowercase=False, dtype=np.float32
        )
        runs = counter.fit_transform(spellings)
        runs = normalize(runs[:, runs.getnnz(0) >= min(3, runs.getnnz(0).max())])
        self._runs = lambda: runs
        self.subwords = WordEmbedding(runs.shape[1], self.settings.dimensions, 0.0)
        parallel = np.zeros(len(spellings), bool)
        for texts in (texts for sides in bitext.sides for texts in sides):
            parallel[texts.ids] = True
        self.embedding.vectors.assign(
            self.embedding.vectors.numpy() * parallel[:, None]
        )  # the rest never train

    def _with_subwords(self, side: Side) -> Packed:
        runs, (ids, index) = self._runs(), tf.unique(side.ids)
        sizes = tf.gather(np.diff(runs.indptr).astype(np.int32), ids)
        word = segments.ids(sizes)
        cells = segments.positions(tf.gather(runs.indptr.astype(np.int32), ids), sizes)
        used, place = tf.unique(tf.gather(runs.indices.astype(np.int32), cells))
        added = segments.weighted_rows(
            self.subwords.rows(used), place, tf.gather(runs.data, cells), word, tf.size(ids)
        )
        return Packed(self.embedding.rows(ids) + added, side.lengths, index)

    def encode(self, side: Side) -> tf.Tensor:
        words = self._with_subwords(side) if self.settings.subwords else super().encode(side)
        if self.settings.composition == "add":
            return sums(words)
        return words.total(tf.tanh(words.values + segments.shifted(words.values, words.segments, 1)))

    def bilingual(self, sides: tuple[Side, Side], encoded: tuple[Any, Any]) -> tf.Tensor:
        own, (left, right) = self.settings, encoded
        if own.contrast == "in_batch":
            units = [tf.math.l2_normalize(vectors, 1, 1e-6) for vectors in encoded]
            logits, truth = tf.matmul(*units, transpose_b=True) / own.temperature, tf.range(tf.shape(left)[0])
            cost = tf.nn.sparse_softmax_cross_entropy_with_logits
            return tf.reduce_sum(cost(truth, logits) + cost(truth, tf.transpose(logits)))
        energies = [
            tf.reduce_sum(tf.square(left - tf.roll(right, gap, 0)), 1) for gap in range(1 + own.noise_pairs)
        ]
        return tf.reduce_sum(tf.nn.relu(own.dimensions + energies[0] - tf.stack(energies[1:])))

    def vectors(self) -> dict[str, WordVectors]:
        added = self._runs() @ self.subwords.vectors.numpy() if self.settings.subwords else 0
        return self._bitext().by_language(self.embedding.vectors.numpy() + added)

    def final_vectors(self) -> dict[str, WordVectors]:
        vectors, bitext = self.vectors(), self._bitext()
        if not self.settings.linked:
            return vectors
        # Sums of words cannot tell `musée` from `musées`, but links can. Common words attract too many.
        links = self._links().multiply(np.maximum(bitext.counts, 1) ** -0.25).tocsr()
        shares, matrix = normalize(normalize(links, "max").power(3), "l1"), self.by_id(vectors)
        moved = unit_rows(unit_rows(matrix) + shares.astype(np.float32) @ unit_rows(matrix))
        return bitext.by_language(moved * np.linalg.norm(matrix, axis=1, keepdims=True))


class Bicvm(JointlyAligned):
    settings_class = BicvmSettings
    network = BicvmNetwork
    takes = ("unlabelled", "links")
