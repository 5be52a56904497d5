"""Keras layers that do no work on padding. Each also takes a padded batch with a Keras mask."""

import wordzoo.runtime  # noqa: F401  # isort: skip
from wordzoo.layers.attention import SourceAttention
from wordzoo.layers.convolution import Convolution, ConvolutionAveragePooling, ConvolutionMaxPooling
from wordzoo.layers.embedding import WordEmbedding
from wordzoo.layers.packed import Packed, Pooled, built, pool, transform
from wordzoo.layers.pooling import (
    AttentionPooling,
    AveragePooling,
    KMaxPooling,
    LastPooling,
    MaxPooling,
    WeightedMILPooling,
)
from wordzoo.layers.recurrent import Recurrent, RecurrentStack
from wordzoo.layers.tree_softmax import TreeSoftmax

__all__ = [
    "AttentionPooling",
    "AveragePooling",
    "Convolution",
    "ConvolutionAveragePooling",
    "ConvolutionMaxPooling",
    "KMaxPooling",
    "LastPooling",
    "MaxPooling",
    "Packed",
    "Pooled",
    "Recurrent",
    "RecurrentStack",
    "SourceAttention",
    "TreeSoftmax",
    "WeightedMILPooling",
    "WordEmbedding",
    "built",
    "pool",
    "transform",
]
