"""Sutskever et al. 2014, "Sequence to Sequence Learning with Neural Networks"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import keras
import tensorflow as tf

from wordzoo.errors import UserError
from wordzoo.layers import Packed, Recurrent, built
from wordzoo.layers.stepwise import RecurrentStep
from wordzoo.translation.frame import EncoderDecoder, Moment, Stepped
from wordzoo.translation.settings import TranslationSettings


@dataclass(frozen=True)
class Seq2seqSettings(TranslationSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "vocabulary": "word",
        "pieces": 80000,
        "joint": False,
        "tied": False,
        "dimensions": 1000,
        "units": 1000,
        "depth": 4,
        "learning_rate": 0.001,
        "batch_size": 3500,
        "clip_norm": 5.0,
        "weight_decay": 0.0,
        "dropout": 0.0,
        "vector_dropout": 0.0,
        "label_smoothing": 0.0,
        "beam": 12,
    }

    cell: Literal["gru", "gru_reset_before", "lstm", "rnn", "irnn"] = "lstm"  # of all recurrent layers
    depth: int = 2  # recurrent layers in the encoder, and in the decoder
    # of the source; both: half the units each way
    reading: Literal["reversed", "forward", "both"] = "reversed"


class StackedTranslator(EncoderDecoder):
    """Two equal stacks. Each decoder layer starts from the last state of its encoder layer."""

    def build_stacks(self, context: int = 0) -> None:
        self.encoder = self.make_encoder()
        self.build_decoder(context)

    def make_encoder(self) -> list[Recurrent]:
        settings, both = self.settings, self.settings.reading == "both"
        if both and settings.units % 2:
            raise UserError("To read both ways, units must be even.")
        return [
            Recurrent(settings.units // (1 + both), settings.cell, both, settings.reading == "reversed")
            for _ in range(settings.depth)
        ]

    def build_decoder(self, context: int) -> None:
        settings = self.settings
        self.bottom = RecurrentStep(settings.units, settings.cell, settings.dimensions, context)
        self.upper = [
            RecurrentStep(settings.units, settings.cell, settings.units) for _ in range(1, settings.depth)
        ]

    def encode_stack(self, source: Packed, training: bool, encoder: Any = None) -> tuple[Packed, list[Any]]:
        """The top layer's states, and each layer's last."""
        last_states: list[Any] = []
        for layer in encoder or self.encoder:
            if last_states:
                source = source.holding(self.dropout(source.values, training=training))
            source, last = built(layer, source).with_last_state(source)
            last_states.append(last)
        return source, last_states

    def step_stack(self, projected: tf.Tensor, states: Any, moment: Moment, context: Any = None) -> list[Any]:
        after = [self.bottom.step(projected, states[0], context)]
        for layer, state in zip(self.upper, states[1:], strict=True):
            after.append(layer.step(layer.project(moment.dropout(after[-1][0])), state))
        return after


class Seq2seq(StackedTranslator):
    """A deep LSTM reads the source from its end, and another writes the target."""

    settings_class = Seq2seqSettings
    has_attention = False

    def build_layers(self) -> None:
        self.build_stacks()
        if self.settings.tied:
            self.narrowing = keras.layers.Dense(self.output_width, dtype="float32")

    def encode(self, source: Packed, training: bool) -> tuple[Any, Any]:
        return (), self.encode_stack(source, training)[1]

    def step(self, projected: tf.Tensor, state: Any, moment: Moment) -> Stepped:
        after = self.step_stack(projected, state, moment)
        return Stepped(after[-1][0], after)

    def read_out(self, features: tf.Tensor, previous: tf.Tensor, training: bool) -> tf.Tensor:
        features = self.dropout(features, training=training)
        return self.narrowing(features) if self.settings.tied else features
