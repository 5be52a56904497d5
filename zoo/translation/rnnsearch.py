"""Bahdanau et al. 2015, "Neural Machine Translation by Jointly Learning to Align and Translate"."""

from dataclasses import dataclass
from typing import Any, ClassVar

import keras
import tensorflow as tf

from wordzoo.layers import Packed, Recurrent, SourceAttention, transform
from wordzoo.layers.readout import Readout
from wordzoo.layers.stepwise import RecurrentStep
from wordzoo.translation.frame import EncoderDecoder, Moment, Stepped
from wordzoo.translation.settings import TranslationSettings


@dataclass(frozen=True)
class RnnSearchSettings(TranslationSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "vocabulary": "word",
        "pieces": 30000,
        "joint": False,
        "tied": False,
        "dimensions": 620,
        "units": 1000,
        "attention_units": 1000,
        "context_units": 0,
        "conditional": False,
        "maxout": True,
        "cell": "gru_reset_before",
        "optimizer": "adadelta",
        "learning_rate": 1.0,
        "schedule": "constant",
        "batch_size": 2000,
        "weight_decay": 0.0,
        "dropout": 0.0,
        "vector_dropout": 0.0,
        "label_smoothing": 0.0,
        "beam": 12,
    }
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("context_units",)

    attention_units: int = 128  # of the alignment model
    context_units: int = 256  # annotations are projected to this width; 0 for not at all
    conditional: bool = True  # one cell reads the previous piece before attending, and a second the context
    maxout: bool = False  # instead of tanh before the output layer


class RnnSearch(EncoderDecoder):
    """c_i attends from s_{i−1} to a bidirectional encoder;  s_i = GRU(s_{i−1}, y_{i−1}, c_i)."""

    settings_class = RnnSearchSettings

    def build_layers(self) -> None:
        settings, units = self.settings, self.settings.units
        self.encoder = Recurrent(units, settings.cell, bidirectional=True)
        self.bridge = keras.layers.Dense(units, "tanh", dtype="float32")
        self.attention = SourceAttention(settings.attention_units, value_units=settings.context_units)
        self.attention.build([(None, None, units), (None, None, 2 * units)])
        context = 0 if settings.conditional else self.attention.width
        self.bottom = RecurrentStep(units, settings.cell, settings.dimensions, context)
        if settings.conditional:
            self.second = RecurrentStep(units, settings.cell, self.attention.width)
        halved = settings.maxout and not settings.tied
        self.readout = Readout(self.output_width // (1 + halved), settings.maxout)

    def encode(self, source: Packed, training: bool) -> tuple[Any, Any]:
        states = transform(self.encoder, source)
        first = tf.gather(states.values, tf.cumsum(states.lengths, exclusive=True))
        start = self.bridge(tf.split(first, 2, 1)[1])  # s_0, from the backward state at the first piece
        annotations = states.holding(self.dropout(states.values, training=training))
        return self.attention.memory(annotations), self.bottom.starting_from(start)

    def step(self, projected: tf.Tensor, state: Any, moment: Moment) -> Stepped:
        if self.settings.conditional:
            state = self.bottom.step(projected, state)
        context, weights = self.attention.attend(state[0], moment.memory, moment.step)
        if self.settings.conditional:
            state = self.second.step(self.second.project(context), state)
        else:
            state = self.bottom.step(projected, state, context)
        return Stepped(tf.concat([state[0], context], 1), state, weights)

    def read_out(self, features: tf.Tensor, previous: tf.Tensor, training: bool) -> tf.Tensor:
        return self.readout(tf.concat([self.dropout(features, training=training), previous], 1))
