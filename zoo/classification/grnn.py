"""Tang et al. 2015, "Document Modeling with Gated Recurrent Neural Network for Sentiment Classification"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import tensorflow as tf

from wordzoo.classification.neural import DocumentSettings, NeuralClassifier, Reading
from wordzoo.layers import (
    AveragePooling,
    ConvolutionAveragePooling,
    LastPooling,
    Packed,
    Recurrent,
    pool,
    transform,
)


@dataclass(frozen=True)
class GrnnSettings(DocumentSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "optimizer": "momentum",
        "learning_rate": 0.03,
        "dropout": 0.0,
        "word_dropout": 0.0,
        "vector_dropout": 0.0,
    }

    units: int = 50  # of a sentence vector, and of the document's RNN in each direction
    bidirectional: bool = True  # the document's RNN
    pooling: Literal["average", "last"] = "average"  # of that RNN's states


@dataclass(frozen=True)
class ConvGrnnSettings(GrnnSettings):
    widths: tuple[int, ...] = (1, 2, 3)  # of the filters, in words
    word_learning_rate: float = 0.15
    word_dropout: float = 0.1
    dropout: float = 0.2


@dataclass(frozen=True)
class LstmGrnnSettings(GrnnSettings):
    start: Literal["random", "counted"] = "random"  # counted: word vectors from the training texts' PPMI
    max_words: int = 50000
    epochs: int = 2
    word_learning_rate: float = 0.1
    word_dropout: float = 0.0
    vector_dropout: float = 0.2


class _Grnn(NeuralClassifier):
    """Sentence vectors, composed into a document by a gated RNN."""

    reads_sentences = True
    part_bytes = 1 << 17

    def build_layers(self) -> None:
        self.document_encoder = Recurrent(self.settings.units, "gru", self.settings.bidirectional)
        average = self.settings.pooling == "average"
        self.document_pooling = AveragePooling() if average else LastPooling(self.settings.bidirectional)

    def sentence_vectors(self, words: Packed) -> tf.Tensor:
        raise NotImplementedError

    def read(self, words: Packed, sentences: tf.Tensor, training: bool) -> Reading:
        vectors = self.sentence_vectors(words)
        states = transform(self.document_encoder, Packed(vectors, sentences))
        return Reading(pool(self.document_pooling, states).vectors, vectors)


class ConvGrnn(_Grnn):
    """A sentence is the mean over filter widths of tanh(the mean over its windows of W x + b)."""

    settings_class = ConvGrnnSettings

    def build_layers(self) -> None:
        super().build_layers()
        self.convolution = ConvolutionAveragePooling(self.settings.units, self.settings.widths, "tanh")

    def sentence_vectors(self, words: Packed) -> tf.Tensor:
        by_width = tf.split(pool(self.convolution, words).vectors, len(self.settings.widths), 1)
        return tf.add_n(by_width) / len(by_width)


class LstmGrnn(_Grnn):
    """A sentence is the last state of an LSTM over its words."""

    settings_class = LstmGrnnSettings
    lanes = 2

    def build_layers(self) -> None:
        super().build_layers()
        self.word_encoder = Recurrent(self.settings.units, "lstm")
        self.word_pooling = LastPooling()

    def sentence_vectors(self, words: Packed) -> tf.Tensor:
        return pool(self.word_pooling, transform(self.word_encoder, words)).vectors
