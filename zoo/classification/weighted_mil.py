"""Pappas and Popescu-Belis 2014 and 2016: ratings from a bag of sentences, each with a learnt relevance."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import keras
import numpy as np
import scipy.sparse
import tensorflow as tf

from wordzoo import segments
from wordzoo.classification.corpus import Corpus
from wordzoo.classification.job import Lesson
from wordzoo.classification.neural import Batch, NeuralClassifier, NeuralSettings, Reading
from wordzoo.classification.targets import Ratings
from wordzoo.errors import UserError
from wordzoo.layers import (
    AveragePooling,
    Packed,
    Recurrent,
    WeightedMILPooling,
    WordEmbedding,
    pool,
    transform,
)


@dataclass(frozen=True)
class WeightedMilSettings(NeuralSettings):
    PAPER: ClassVar[dict[str, Any]] = {"solver": "projections"}

    # how a sentence becomes a vector
    encoder: Literal["bow", "tfidf", "vectors", "dense", "gru"] = "tfidf"
    # weighted is the paper's; aggregated is average pooling; the others are baselines on fixed features
    assumption: Literal["weighted", "aggregated", "instance", "prime", "clustering"] = "weighted"
    # the joint objective, or alternating ridge regressions
    solver: Literal["sgd", "projections"] = "sgd"
    units: int = 100  # of a dense or GRU sentence vector
    clusters: int = 5  # for the clustering baseline
    dimensions: int = 100
    batch_size: int = 32
    epochs: int = 3
    min_steps: int = 1000
    learning_rate: float = 0.003
    word_learning_rate: float = 0.3
    word_dropout: float = 0.15
    vector_dropout: float = 0.3
    dropout: float = 0.2


class AspectHead(keras.layers.Layer):
    """y_k = Φ_kᵀ x_k + b_k, from one exemplar for each target: [texts, targets, features]."""

    def build(self, input_shape: tuple[Any, ...]) -> None:
        _, targets, features = input_shape
        self.kernel = self.add_weight((features, targets), "glorot_uniform", name="kernel")
        self.bias = self.add_weight((targets,), "zeros", name="bias")

    def call(self, exemplars: tf.Tensor) -> tf.Tensor:
        return tf.reduce_sum(exemplars * tf.transpose(self.kernel.value), 2) + self.bias.value


class Offset(keras.layers.Layer):
    """The head where Φ has already been applied."""

    def build(self, input_shape: tuple[Any, ...]) -> None:
        self.bias = self.add_weight(input_shape[1:], "zeros", name="bias")

    def call(self, values: tf.Tensor) -> tf.Tensor:
        return values + self.bias.value


def _counts_words(settings: Any) -> bool:
    return settings.encoder in ("bow", "tfidf")


class WeightedMil(NeuralClassifier):
    """ψ_jk = softmax over j of O_kᵀ b_j;  y_k = Φ_kᵀ Σ_j ψ_jk b_j.

    Where b_j counts words, a word's "vector" is its row of [Φ, O], so b_j itself is never built.
    """

    settings_class = WeightedMilSettings
    reads_sentences = True
    part_bytes = 1 << 17

    @classmethod
    def is_solved(cls, settings: Any) -> bool:
        return settings.solver == "projections" or settings.assumption in ("instance", "prime", "clustering")

    @classmethod
    def needs_vectors(cls, settings: Any) -> bool:
        return settings.encoder == "vectors"

    @classmethod
    def with_vectors(cls, settings: Any, dimensions: int) -> Any:
        if _counts_words(settings):
            raise UserError(f"The {settings.encoder} encoder counts words, so it takes no --vectors.")
        return super().with_vectors(settings, dimensions)

    def make_embedding(self, **options: Any) -> WordEmbedding:
        if _counts_words(self.settings):
            return super().make_embedding(dimensions=2 * len(self.targets), scale=0.0, dropout=0.0)
        return super().make_embedding(trainable=self.settings.encoder != "vectors")

    def make_head(self) -> keras.layers.Layer:
        return (Offset if _counts_words(self.settings) else AspectHead)(dtype="float32")

    def build_layers(self) -> None:
        settings = self.settings
        if self.is_solved(settings) and settings.encoder in ("dense", "gru"):
            raise UserError(
                "Projections and the baselines need fixed features: encoder=bow, tfidf or vectors."
            )
        if _counts_words(settings) and settings.start == "counted":
            raise UserError(f"The {settings.encoder} encoder has no word vectors to start from counts.")
        if _counts_words(settings):
            self.dropout.rate = 0.0  # all that is left to drop would be the predictions
            self.idf = self.add_weight((len(self.vocabulary),), "ones", trainable=False, name="idf")
            return
        self.average, self.pooling = AveragePooling(), WeightedMILPooling(len(self.targets))
        # Relevance weights that stay at zero give every sentence the same share.
        self.pooling.trainable = settings.assumption == "weighted"
        if settings.encoder == "dense":
            self.encoder = keras.layers.Dense(settings.units, "relu", dtype="float32")
        elif settings.encoder == "gru":
            self.encoder = Recurrent(settings.units)

    def weights_by_target(self) -> list[keras.Variable]:
        return super().weights_by_target() + ([] if _counts_words(self.settings) else self.pooling.weights)

    def adapt(self, batch: Batch) -> None:
        if self.settings.encoder == "tfidf":
            sentences = np.bincount(
                self._counts(batch.ids, batch.lengths).indices, minlength=len(self.vocabulary)
            )
            self.idf.assign(np.log((1 + len(batch.lengths)) / (1 + sentences)) + 1)

    def _counts(self, ids: np.ndarray, lengths: np.ndarray, values: Any = None) -> scipy.sparse.csr_matrix:
        cells = np.repeat(np.arange(len(lengths)), lengths), ids
        return scipy.sparse.csr_matrix(
            (np.ones(len(ids)) if values is None else values, cells), (len(lengths), len(self.vocabulary))
        )

    def _word_values(self, batch: Batch) -> tf.Tensor:
        """What each word adds to its sentence's b_j, which has length 1 if no word repeats."""
        values, sentence = (
            tf.gather(tf.convert_to_tensor(self.idf.value), batch.ids),
            segments.ids(batch.lengths),
        )
        return values * tf.gather(tf.math.rsqrt(tf.math.segment_sum(values**2, sentence)), sentence)

    def embed_words(self, batch: Batch, training: bool) -> Packed:
        words = super().embed_words(batch, training)
        return (
            words.holding(words.values * self._word_values(batch)[:, None])
            if _counts_words(self.settings)
            else words
        )

    def read(self, words: Packed, sentences: tf.Tensor, training: bool) -> Reading:
        if _counts_words(self.settings):
            bags = Packed(words.total(words.values), sentences)
            values, relevance = tf.split(bags.values, 2, 1)
            if self.settings.assumption == "aggregated":
                relevance = tf.zeros_like(relevance)
            weights = segments.softmax(relevance, bags.segments)
            return Reading(bags.total(weights * values), sentence_attention=weights)
        instances = pool(
            self.average, transform(self.encoder, words) if self.settings.encoder == "gru" else words
        ).vectors
        if self.settings.encoder == "dense":
            instances = self.encoder(instances)
        exemplars = pool(self.pooling, Packed(instances, sentences))
        return Reading(exemplars.vectors, instances, sentence_attention=exemplars.weights)

    def solve_weights(self, lesson: Lesson) -> None:
        from wordzoo.classification import mil_solvers

        if not isinstance(self.targets, Ratings):
            raise UserError("Alternating projections and the baselines need several columns of ratings.")
        train, valid = (Corpus(self, part.texts).whole for part in (lesson.train, lesson.valid))
        self.adapt(train)
        rated, held = (
            mil_solvers.Bags(self._instances(batch), batch.sentences, self.targets.encode(part))
            for batch, part in ((train, lesson.train), (valid, lesson.valid))
        )
        solution = mil_solvers.solve(self.settings.assumption, rated, held, self.settings.clusters)
        self.head.bias.assign(solution.bias)
        if _counts_words(self.settings):
            self.embedding.vectors.assign(np.hstack([solution.kernel, solution.relevance]))
        else:
            self.head.kernel.assign(solution.kernel)
            self.pooling.relevance.assign(solution.relevance)

    def _instances(self, batch: Batch) -> Any:
        """Every sentence's b_j, as a row."""
        if _counts_words(self.settings):
            return self._counts(batch.ids, batch.lengths, self._word_values(batch).numpy())
        return (
            self._counts(batch.ids, batch.lengths) @ self.embedding.vectors.numpy() / batch.lengths[:, None]
        )
