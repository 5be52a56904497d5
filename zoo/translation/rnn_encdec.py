"""Cho et al. 2014, "Learning Phrase Representations using RNN Encoder-Decoder"."""

from dataclasses import dataclass
from typing import Any, ClassVar

import keras
import tensorflow as tf

from wordzoo.layers import LastPooling, Packed, Recurrent, pool, transform
from wordzoo.layers.readout import Readout
from wordzoo.layers.stepwise import RecurrentStep
from wordzoo.translation.frame import EncoderDecoder, Moment, Stepped
from wordzoo.translation.settings import TranslationSettings


@dataclass(frozen=True)
class RnnEncdecSettings(TranslationSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "vocabulary": "word",
        "pieces": 15000,
        "joint": False,
        "tied": False,
        "dimensions": 100,
        "units": 1000,
        "maxout_units": 500,
        "cell": "gru_reset_before",
        "optimizer": "adadelta",
        "learning_rate": 1.0,
        "schedule": "constant",
        "weight_decay": 0.0,
        "dropout": 0.0,
        "vector_dropout": 0.0,
        "label_smoothing": 0.0,
    }

    maxout_units: int = 256  # before the output layer, unless that is tied


class RnnEncdec(EncoderDecoder):
    """c = tanh(V h_N);  h'_0 = tanh(V' c);  h'_t = GRU(h'_{t−1}, y_{t−1}, c); then maxout on those three."""

    settings_class = RnnEncdecSettings
    has_attention = False

    def build_layers(self) -> None:
        settings, units = self.settings, self.settings.units
        self.encoder, self.last = Recurrent(units, settings.cell), LastPooling()
        self.summarize, self.bridge = (keras.layers.Dense(units, "tanh", dtype="float32") for _ in range(2))
        self.bottom = RecurrentStep(units, settings.cell, settings.dimensions, context=units)
        self.readout = Readout(settings.dimensions if settings.tied else settings.maxout_units, maxout=True)

    def encode(self, source: Packed, training: bool) -> tuple[Any, Any]:
        summary = self.summarize(pool(self.last, transform(self.encoder, source)).vectors)
        context = summary @ self.bottom.context_kernel.value  # the same at every step
        return (), (self.bottom.starting_from(self.bridge(summary)), summary, context)

    def step(self, projected: tf.Tensor, state: Any, moment: Moment) -> Stepped:
        before, summary, context = state
        after = self.bottom.step(projected + context, before)
        return Stepped(tf.concat([after[0], summary], 1), (after, summary, context))

    def read_out(self, features: tf.Tensor, previous: tf.Tensor, training: bool) -> tf.Tensor:
        return self.readout(tf.concat([self.dropout(features, training=training), previous], 1))
