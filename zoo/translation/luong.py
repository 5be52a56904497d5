"""Luong et al. 2015, "Effective Approaches to Attention-based Neural Machine Translation"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import tensorflow as tf

from wordzoo.layers import Packed, SourceAttention
from wordzoo.translation.frame import Moment, Stepped
from wordzoo.translation.seq2seq import Seq2seqSettings, StackedTranslator


@dataclass(frozen=True)
class LuongSettings(Seq2seqSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "vocabulary": "word",
        "pieces": 50000,
        "joint": False,
        "tied": False,
        "dimensions": 1000,
        "units": 1000,
        "depth": 4,
        "reading": "reversed",
        "window": "local_p",
        "learning_rate": 0.001,
        "batch_size": 3500,
        "clip_norm": 5.0,
        "weight_decay": 0.0,
        "dropout": 0.2,
        "vector_dropout": 0.0,
        "label_smoothing": 0.0,
    }

    learning_rate: float = 0.004
    dimensions: int = 192
    depth: int = 1
    reading: Literal["reversed", "forward", "both"] = "both"  # of the source; both: half the units each way
    # how a decoder state is compared with the source's
    score: Literal["general", "dot", "concat"] = "general"
    window: Literal["global", "local_m", "local_p"] = "global"  # local: around the step, or a predicted place
    reach: int = 10  # D, the half-width of a local window
    input_feeding: bool = True  # give each step the attentional vector of the step before


class Luong(StackedTranslator):
    """The top state h_t attends to the source;  h̃_t = tanh(W_c [c_t; h_t]);  p(y_t) = softmax(W_s h̃_t)."""

    settings_class = LuongSettings

    def build_layers(self) -> None:
        settings = self.settings
        self.build_stacks(context=self.output_width if settings.input_feeding else 0)
        self.attention = SourceAttention(settings.units, settings.score, settings.window, settings.reach)
        self.attention.build([(None, None, settings.units)] * 2)
        self.combiner = self.add_weight(
            (2 * settings.units, self.output_width), "glorot_uniform", name="combiner"
        )

    def encode(self, source: Packed, training: bool) -> tuple[Any, Any]:
        states, last = self.encode_stack(source, training)
        return self.attention.memory(states), (last, tf.zeros([states.count, self.output_width]))

    def step(self, projected: tf.Tensor, state: Any, moment: Moment) -> Stepped:
        before, fed = state
        after = self.step_stack(projected, before, moment, fed if self.settings.input_feeding else None)
        context, weights = self.attention.attend(after[-1][0], moment.memory, moment.step)
        attentional = tf.tanh(moment.dropout(tf.concat([context, after[-1][0]], 1)) @ self.combiner.value)
        return Stepped(attentional, (after, attentional), weights)
