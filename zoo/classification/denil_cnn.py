"""Denil et al. 2014, "Modelling, Visualising and Summarising Documents with a Single [CNN]"."""

from dataclasses import dataclass
from typing import Any, ClassVar

import tensorflow as tf

from wordzoo.classification.neural import DocumentSettings, NeuralClassifier, Reading
from wordzoo.layers import Convolution, KMaxPooling, Packed, built


@dataclass(frozen=True)
class DenilCnnSettings(DocumentSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "dimensions": 10,
        "word_filters": 6,
        "word_k": 4,
        "sentence_filters": 15,
        "sentence_k": 2,
        "min_count": 5,
        "start": "random",
    }

    dimensions: int = 100
    word_filters: int = 32  # feature maps over words
    word_width: int = 5  # in words
    word_k: int = 2  # values kept of each map, for a sentence
    sentence_filters: int = 64  # feature maps over sentences
    sentence_width: int = 5  # in sentences
    sentence_k: int = 2  # values kept of each map, for a document
    epochs: int = 4
    learning_rate: float = 0.001
    word_dropout: float = 0.2


class DenilCnn(NeuralClassifier):
    """Wide convolution, k-max pooling and tanh: over each sentence's words, then over the sentences.

    `summarize` ranks sentences by the paper's saliency, |∂y/∂s · s| at the sentence vector s.
    """

    settings_class = DenilCnnSettings
    reads_sentences = True
    lanes = 2

    def build_layers(self) -> None:
        settings = self.settings
        self.word_convolution = Convolution(settings.word_filters, [settings.word_width])
        self.word_pooling = KMaxPooling(settings.word_k)
        self.sentence_convolution = Convolution(settings.sentence_filters, [settings.sentence_width])
        self.sentence_pooling = KMaxPooling(settings.sentence_k)

    def read(self, words: Packed, sentences: tf.Tensor, training: bool) -> Reading:
        vectors = _level(self.word_convolution, self.word_pooling, words)
        return Reading(
            _level(self.sentence_convolution, self.sentence_pooling, Packed(vectors, sentences)), vectors
        )


def _level(convolution: Convolution, pooling: KMaxPooling, sequences: Packed) -> tf.Tensor:
    maps = built(convolution, sequences).wide(sequences)
    return tf.tanh(tf.reshape(built(pooling, maps).packed(maps).vectors, [-1, pooling.k * maps.width]))
