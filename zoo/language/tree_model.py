"""What DocNADE and the NADE language model share: a hidden layer under a tree softmax."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import keras
import numpy as np
import tensorflow as tf

from wordzoo.language.language_model import LanguageModel, LanguageSettings, Tokens
from wordzoo.layers import TreeSoftmax
from wordzoo.layers.trees import clustered_paths, huffman_paths
from wordzoo.settings import GradientSettings, Settings
from wordzoo.vectors.counted import row_vectors

_CLUSTERED_DIMENSIONS = 64


@dataclass(frozen=True)
class TreeSettings(LanguageSettings, GradientSettings):
    units: int = 200  # in the hidden layer
    activation: Literal["relu", "tanh", "sigmoid"] = "relu"  # of the hidden layer
    tree: Literal["clustered", "huffman"] = "clustered"  # clustered: words that occur alike share a path
    dropout: float = 0.3  # on the hidden layer


class TreeModel(LanguageModel):
    """A subclass gives `contexts` through `hidden`, and what its tree is clustered by."""

    def __init__(
        self,
        words: Sequence[str],
        depth: int,
        settings: Settings | Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(words, settings, **kwargs)
        self.bias = self.add_weight((self.settings.units,), "zeros")
        self.softmax = TreeSoftmax(len(self.vocabulary), depth, self.settings.units)
        self.dropout = keras.layers.Dropout(self.settings.dropout)
        self.add_layers()
        self.built = True

    def add_layers(self) -> None:
        raise NotImplementedError

    @classmethod
    def cooccurrences(cls, tokens: Tokens, size: int) -> Any:
        """Sparse counts [size, contexts]."""
        raise NotImplementedError

    @classmethod
    def start(cls, words: list[str], settings: Any, tokens: Tokens) -> "TreeModel":
        """It begins as the unigram model."""
        counts = np.bincount(tokens.ids, minlength=len(words) + 1)
        if settings.tree == "huffman":
            paths = huffman_paths(counts)
        else:
            vectors = row_vectors(cls.cooccurrences(tokens, len(counts)), _CLUSTERED_DIMENSIONS)
            paths = clustered_paths(vectors, counts)
        model = cls(words, paths.shape[1], settings)
        model.softmax.start(paths, counts)
        return model

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "depth": self.softmax.paths.shape[1]}

    def hidden(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        activation = keras.activations.get(self.settings.activation)
        return self.dropout(activation(tf.nn.bias_add(inputs, self.bias.value)), training=training)

    def log_probs(self, contexts: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        return self.softmax(contexts, ids)

    def distribution(self, contexts: tf.Tensor) -> tf.Tensor:
        return self.softmax.distribution(contexts)
