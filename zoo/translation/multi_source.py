"""Zoph and Knight 2016, "Multi-Source Neural Translation"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import keras
import tensorflow as tf

from wordzoo import segments
from wordzoo.layers import SourceAttention
from wordzoo.layers.packed import PackedLayer
from wordzoo.text.subwords import END, Pieces
from wordzoo.translation.frame import Moment, Stepped
from wordzoo.translation.luong import LuongSettings
from wordzoo.translation.seq2seq import StackedTranslator


@dataclass(frozen=True)
class MultiSourceSettings(LuongSettings):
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
        "cell": "lstm",
        "learning_rate": 0.001,
        "batch_size": 3500,
        "clip_norm": 5.0,
        "weight_decay": 0.0,
        "dropout": 0.3,
        "vector_dropout": 0.0,
        "label_smoothing": 0.0,
    }

    combiner: Literal["basic", "child_sum"] = "basic"  # of the encoders' last states
    attention: bool = True  # over each source; without it, the decoder gets the combined states only


class Combiner(PackedLayer):
    """One state from each source's last. A cell with no memory c of its own lends its h.

    basic:  h = tanh(W [h_1; h_2]);  c = c_1 + c_2.
    child_sum:  c = i ∘ u + Σ f_k ∘ c_k;  h = o ∘ tanh(c),  where i, o and u see all h_k, and f_k only h_k.
    """

    def __init__(self, units: int, sources: int, method: str, **kwargs: Any) -> None:
        super().__init__({"units": units, "sources": sources, "method": method}, **kwargs)
        self.method, gates = method, 1 if method == "basic" else 3
        self.kernel = self.add_weight((sources * units, gates * units), "glorot_uniform", name="kernel")
        if method == "child_sum":
            self.forget_kernel = self.add_weight((sources, units, units), "glorot_uniform", name="forget")
        self.built = True

    def combined(self, states: Any) -> tuple[tf.Tensor, ...]:
        hidden, memories = [state[0] for state in states], tf.stack([state[-1] for state in states])
        mixed = tf.concat(hidden, 1) @ self.kernel.value
        if self.method == "basic":
            return (tf.tanh(mixed), tf.reduce_sum(memories, 0))[: len(states[0])]
        admit, show, update = tf.split(mixed, 3, 1)
        kept = tf.reduce_sum(tf.sigmoid(tf.stack(hidden) @ self.forget_kernel.value) * memories, 0)
        memory = tf.sigmoid(admit) * tf.tanh(update) + kept
        return (tf.sigmoid(show) * tf.tanh(memory), memory)[: len(states[0])]


class MultiSource(StackedTranslator):
    """An encoder and an attention for each source;  h̃_t = tanh(W_c [c_t^1; c_t^2; h_t])."""

    settings_class = MultiSourceSettings
    reads_several_sources = True

    @property
    def has_attention(self) -> bool:  # type: ignore[override]
        return self.settings.attention

    def build_layers(self) -> None:
        settings, units, count = self.settings, self.settings.units, self.sources
        self.feeds = settings.input_feeding and settings.attention
        self.build_decoder(context=self.output_width if self.feeds else 0)
        self.encoders = [self.make_encoder() for _ in range(count)]
        self.combiners = [Combiner(units, count, settings.combiner) for _ in range(settings.depth)]
        self.attentions = [
            SourceAttention(units, settings.score, settings.window, settings.reach)
            for _ in range(count * settings.attention)
        ]
        for attention in self.attentions:
            attention.build([(None, None, units)] * 2)
        self.attentional = keras.layers.Dense(self.output_width, "tanh", False, dtype="float32")
        self.attentional.build((None, (1 + len(self.attentions)) * units))

    def begin(self, source: Any, training: bool = False) -> tuple[Any, Any]:
        whole = source.ended()
        lengths = segments.run_lengths(tf.equal(tf.concat([[END], whole.ids[:-1]], 0), END))
        parts, memories, lasts = Pieces(whole.ids, lengths), [], []
        for number, encoder in enumerate(self.encoders):
            own = parts.take(tf.range(number, tf.size(lengths), self.sources))
            states, last = self.encode_stack(
                self._embedded(self.source_embedding, own, training), training, encoder
            )
            memories += [self.attentions[number].memory(states)] if self.attentions else []
            lasts.append(last)
        layers = zip(self.combiners, zip(*lasts, strict=True), strict=True)
        first = [combiner.combined(states) for combiner, states in layers]
        fed = tf.zeros([tf.size(whole.lengths), self.output_width])
        return (memories, _positions(memories, whole.lengths) if memories else ()), (first, fed)

    def step(self, projected: tf.Tensor, state: Any, moment: Moment) -> Stepped:
        (before, fed), (memories, positions) = state, moment.memory
        after = self.step_stack(projected, before, moment, fed if self.feeds else None)
        attended = [
            attention.attend(after[-1][0], memory, moment.step)
            for attention, memory in zip(self.attentions, memories, strict=True)
        ]
        features = moment.dropout(tf.concat([*(context for context, _ in attended), after[-1][0]], 1))
        output = tf.tanh(features @ self.attentional.kernel.value)
        if not attended:
            return Stepped(output, (after, output))
        weights = tf.concat([*(own for _, own in attended), tf.zeros_like(output[:, :1])], 1)
        weights = tf.reshape(weights, [tf.shape(positions)[0], -1, tf.shape(weights)[1]])
        weights = tf.gather(weights, positions, axis=2, batch_dims=1) / self.sources
        return Stepped(output, (after, output), tf.reshape(weights, [-1, tf.shape(positions)[1]]))


def _positions(memories: list[Any], lengths: tf.Tensor) -> tf.Tensor:
    """[sentences, pieces of all sources]: where each lies in the padded sources, set side by side."""
    real = tf.concat([tf.equal(memory.bias[:, 0], 0) for memory in memories], 1)
    beyond, columns = tf.shape(real)[1], tf.cast(tf.where(real)[:, 1], tf.int32)
    mask = tf.sequence_mask(lengths)
    return tf.scatter_nd(tf.where(mask), columns - beyond, tf.shape(mask, tf.int64)) + beyond
