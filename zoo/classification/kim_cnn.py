"""Kim 2014, "Convolutional Neural Networks for Sentence Classification"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import tensorflow as tf

from wordzoo.classification.neural import NeuralClassifier, NeuralSettings, Reading
from wordzoo.layers import ConvolutionMaxPooling, Packed, WordEmbedding, pool


@dataclass(frozen=True)
class KimCnnSettings(NeuralSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "optimizer": "adadelta",
        "learning_rate": 1.0,
        "schedule": "constant",
        "epochs": 25,
        "initial_scale": 0.25,
        "word_dropout": 0.0,
    }

    # which word vectors train; --vectors turns rand into non_static
    variant: Literal["rand", "static", "non_static", "multichannel"] = "rand"
    dimensions: int = 300  # of a word vector; narrower --vectors are widened to it, unless static
    widths: tuple[int, ...] = (3, 4, 5)  # of the filters, in words
    filters: int = 100  # for each width
    max_norm: float = 3.0
    min_count: int = 1
    word_dropout: float = 0.05
    initial_scale: float = 0.02


class KimCnn(NeuralClassifier):
    """c_i = ReLU(w·x[i : i + h] + b);  z = max over i;  y = softmax(W (z ∘ r) + b)."""

    settings_class = KimCnnSettings
    part_bytes = 1 << 13

    def make_embedding(self, **options: Any) -> WordEmbedding:
        # Each filter is applied to both channels and the results are added, which is one filter on their sum.
        variant = self.settings.variant
        return super().make_embedding(trainable=variant != "static", fixed_channel=variant == "multichannel")

    def build_layers(self) -> None:
        self.convolution = ConvolutionMaxPooling(self.settings.filters, self.settings.widths, "relu")

    def read(self, words: Packed, sentences: tf.Tensor, training: bool) -> Reading:
        return Reading(pool(self.convolution, words, training).vectors)

    @classmethod
    def needs_vectors(cls, settings: Any) -> bool:
        return settings.variant != "rand"

    @classmethod
    def with_vectors(cls, settings: Any, dimensions: int) -> Any:
        variant = "non_static" if settings.variant == "rand" else settings.variant
        # Narrow vectors would starve the filters, so where they train they get further, random columns.
        widest = dimensions if variant == "static" else max(dimensions, settings.dimensions)
        changes = {"dimensions": widest, "variant": variant}
        if variant == "static":  # the filters must do all the learning, so untouched defaults grow
            defaults, longer = KimCnnSettings(), {"min_steps": 2500, "learning_rate": 0.003}
            changes |= {
                key: value
                for key, value in longer.items()
                if getattr(settings, key) == getattr(defaults, key)
            }
        return settings.changed(changes)

    def start_from_vectors(self, vectors: Any) -> None:
        super().start_from_vectors(vectors)
        if self.embedding.fixed_vectors is not None:
            self.embedding.fixed_vectors.assign(vectors)
