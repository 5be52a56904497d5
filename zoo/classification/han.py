"""Yang et al. 2016, "Hierarchical Attention Networks for Document Classification"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import keras
import tensorflow as tf

from wordzoo.classification.neural import DocumentSettings, NeuralClassifier, Reading
from wordzoo.layers import (
    AttentionPooling,
    AveragePooling,
    MaxPooling,
    Packed,
    RecurrentStack,
    pool,
    transform,
)


@dataclass(frozen=True)
class HanSettings(DocumentSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "optimizer": "momentum",
        "learning_rate": 0.05,
        "batch_size": 64,
        "min_count": 6,
        "dropout": 0.0,
        "word_dropout": 0.0,
        "vector_dropout": 0.0,
    }

    pooling: Literal["attention", "average", "max"] = "attention"  # HN-ATT, HN-AVE, HN-MAX
    cell: Literal["gru", "gru_reset_before", "lstm", "rnn", "irnn"] = "gru"  # of both encoders
    units: int = 50  # in each direction
    depth: int = 1  # recurrent layers in each encoder; deeper ones are residual


class Han(NeuralClassifier):
    """A bidirectional encoder and attention over each sentence's words, then the same over the sentences."""

    settings_class = HanSettings
    reads_sentences = True
    part_bytes = 1 << 17

    def make_encoder(self) -> keras.layers.Layer:
        """Override it with any Keras layer that returns sequences."""
        settings = self.settings
        return RecurrentStack(settings.units, settings.cell, True, settings.depth, residual=True)

    def make_pooling(self) -> keras.layers.Layer:
        """Override it with any Keras layer that gives one vector a sequence."""
        return {"attention": AttentionPooling, "average": AveragePooling, "max": MaxPooling}[
            self.settings.pooling
        ]()

    def build_layers(self) -> None:
        self.word_encoder, self.word_pooling = self.make_encoder(), self.make_pooling()
        self.sentence_encoder, self.sentence_pooling = self.make_encoder(), self.make_pooling()

    def read(self, words: Packed, sentences: tf.Tensor, training: bool) -> Reading:
        lower = pool(self.word_pooling, transform(self.word_encoder, words, training), training)
        states = transform(self.sentence_encoder, Packed(lower.vectors, sentences), training)
        upper = pool(self.sentence_pooling, states, training)
        return Reading(upper.vectors, lower.vectors, lower.weights, upper.weights)
