"""Wu et al. 2016, "Google's Neural Machine Translation System"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import tensorflow as tf

from wordzoo.errors import UserError
from wordzoo.layers import Packed, Recurrent, RecurrentStack, SourceAttention, transform
from wordzoo.layers.readout import Readout
from wordzoo.layers.stepwise import RecurrentStep
from wordzoo.translation.frame import EncoderDecoder, Moment, Stepped
from wordzoo.translation.settings import TranslationSettings


@dataclass(frozen=True)
class GnmtSettings(TranslationSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "pieces": 32000,
        "tied": False,
        "dimensions": 1024,
        "units": 1024,
        "attention_units": 1024,
        "depth": 8,
        "learning_rate": 0.0002,
        "batch_size": 3500,
        "clip_norm": 5.0,
        "weight_decay": 0.0,
        "dropout": 0.2,
        "vector_dropout": 0.0,
        "label_smoothing": 0.0,
        "beam": 8,
        "length_penalty": 0.2,
        "coverage_penalty": 0.2,
        "samples": 15,
        "likelihood_weight": 0.017,
    }

    cell: Literal["gru", "gru_reset_before", "lstm", "rnn", "irnn"] = "lstm"  # of all recurrent layers
    units: int = 192
    depth: int = 2  # layers in the encoder, and in the decoder; residual from the third
    attention_units: int = 128  # of the alignment model


class Gnmt(EncoderDecoder):
    """The bottom decoder layer attends to the top encoder layer, and every layer gets the context."""

    settings_class = GnmtSettings

    def build_layers(self) -> None:
        settings, units, cell = self.settings, self.settings.units, self.settings.cell
        if settings.depth < 2:
            raise UserError("gnmt needs a depth of at least 2.")
        self.encoder_bottom = Recurrent(units, cell, bidirectional=True)
        self.encoder_stack = RecurrentStack(units, cell, False, settings.depth - 1, True, settings.dropout)
        self.attention = SourceAttention(settings.attention_units)
        self.attention.build([(None, None, units)] * 2)
        self.bottom = RecurrentStep(units, cell, settings.dimensions, context=units)
        self.upper = [RecurrentStep(units, cell, units, context=units) for _ in range(settings.depth - 1)]
        self.readout = Readout(self.output_width)

    def encode(self, source: Packed, training: bool) -> tuple[Any, Any]:
        states = transform(self.encoder_bottom, source)
        states = transform(
            self.encoder_stack, states.holding(self.dropout(states.values, training=training)), training
        )
        zeros = tf.zeros([states.count, self.settings.units])
        return self.attention.memory(states), (
            [self.bottom.starting_from(zeros)] * self.settings.depth,
            zeros,
        )

    def step(self, projected: tf.Tensor, state: Any, moment: Moment) -> Stepped:
        before, context = state
        after = [self.bottom.step(projected, before[0], context)]
        output = after[0][0]
        context, weights = self.attention.attend(output, moment.memory, moment.step)
        for number, layer in enumerate(self.upper, 1):
            after.append(layer.step(layer.project(moment.dropout(output)), before[number], context))
            output = after[-1][0] + output if number > 1 else after[-1][0]
        return Stepped(tf.concat([output, context], 1), (after, context), weights)

    def read_out(self, features: tf.Tensor, previous: tf.Tensor, training: bool) -> tf.Tensor:
        return self.readout(self.dropout(features, training=training))
