"""Irsoy and Cardie 2014, "Opinion Mining with Deep Recurrent Neural Networks"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import keras
import tensorflow as tf

from wordzoo.layers import Packed, RecurrentStack, WordEmbedding, transform
from wordzoo.tagging.tagger import SUFFIXES, Features, Tagger, TaggerSettings


@dataclass(frozen=True)
class BirnnSettings(TaggerSettings):
    PAPER: ClassVar[dict[str, Any]] = {"cell": "irnn", "depth": 3, "suffixes": False}

    cell: Literal["gru", "lstm", "rnn", "irnn"] = "gru"  # irnn: ReLU, from the identity
    units: int = 96  # in each direction
    depth: int = 2  # layers


class BirnnTagger(Tagger):
    """Each layer reads the one below in both directions;  y = softmax(U [→h; ←h] + c)."""

    settings_class = BirnnSettings

    def build_layers(self) -> None:
        own = self.settings
        self.endings = (
            WordEmbedding(SUFFIXES, own.dimensions, 0.01) if own.suffixes and not self.languages else None
        )
        self.stack = RecurrentStack(own.units, own.cell, True, own.depth, dropout=own.dropout)
        self.word_dropout, self.dropout = (
            keras.layers.Dropout(own.word_dropout),
            keras.layers.Dropout(own.dropout),
        )
        self.head = keras.layers.Dense(len(self.tags))

    def logits(self, features: Features, training: bool = False) -> tf.Tensor:
        kept = self.word_dropout(tf.ones_like(features.ids, tf.float32), training=training) > 0
        vectors = self.embedding.packed(tf.where(kept, features.ids, 0), features.lengths).values
        if self.endings is not None:
            vectors += tf.reduce_sum(self.endings(features.suffixes), 1)
        inputs = tf.concat([self.dropout(vectors, training=training), features.shapes], 1)
        states = transform(self.stack, Packed(inputs, features.lengths), training)
        return self.head(self.dropout(states.values, training=training))
