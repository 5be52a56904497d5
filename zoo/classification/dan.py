"""Iyyer et al. 2015, "Deep Unordered Composition Rivals Syntactic Methods for Text Classification"."""

from dataclasses import dataclass
from typing import Any, ClassVar

import keras
import tensorflow as tf

from wordzoo.classification.neural import NeuralClassifier, NeuralSettings, Reading
from wordzoo.layers import Packed


@dataclass(frozen=True)
class DanSettings(NeuralSettings):
    PAPER: ClassVar[dict[str, Any]] = {"dimensions": 300, "units": 300, "depth": 2, "normalize": False}
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("depth",)

    depth: int = 1  # hidden layers; 0 gives logistic regression
    units: int = 128  # in each
    normalize: bool = True  # bring the mean to one length, whatever the text's
    word_dropout: float = 0.3
    dropout: float = 0.3
    learning_rate: float = 0.003
    min_steps: int = 600


class Dan(NeuralClassifier):
    """z = the mean word vector;  z = ReLU(W z + b), `depth` times."""

    settings_class = DanSettings

    def build_layers(self) -> None:
        self.levels = [keras.layers.Dense(self.settings.units, "relu") for _ in range(self.settings.depth)]

    def read(self, words: Packed, sentences: tf.Tensor, training: bool) -> Reading:
        values = words.mean(words.values)
        if self.settings.normalize:
            size = tf.sqrt(tf.reduce_mean(tf.square(values), 1, keepdims=True) + 1e-8)
            values /= size if training else tf.stop_gradient(size)  # or gradient times input would sum to 0
        for level in self.levels:
            values = level(values)
        return Reading(values)
