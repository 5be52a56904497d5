"""A recurrent language model (Mikolov et al. 2010), with dropout as in Zaremba et al. 2014."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import keras
import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.language.job import LanguageJob
from wordzoo.language.language_model import END, LanguageModel, LanguageSettings, Tokens, previous_ids
from wordzoo.layers import Recurrent, WordEmbedding, execution
from wordzoo.layers.recurrent import CELLS
from wordzoo.layers.softmax import log_softmax_at
from wordzoo.settings import GradientSettings, Settings

_STRETCH = 4096  # tokens of a text that are scored together
_WINDOWS_A_RESTART = 41  # so often a stream starts from no state, as every scored text does


@dataclass(frozen=True)
class RnnLmSettings(LanguageSettings, GradientSettings):
    PAPER: ClassVar[dict[str, Any]] = {  # Zaremba's medium model
        "dimensions": 650,
        "units": 650,
        "depth": 2,
        "tied": False,
        "dropout": 0.5,
        "batch_size": 20,
        "epochs": 39,
    }

    cell: Literal["lstm", "gru", "gru_reset_before", "rnn", "irnn"] = "lstm"  # irnn: ReLU, from the identity
    dimensions: int = 256  # of a word vector
    units: int = 256  # in each layer
    depth: int = 1  # layers
    tied: bool = True  # the softmax uses the word vectors
    dropout: float = 0.3  # on each layer's input, and on the last one's output
    window: int = 35  # steps of backpropagation; the state goes on to the next window
    epochs: int = 7
    batch_size: int = 32  # streams of text that are read side by side
    learning_rate: float = 0.006
    word_learning_rate: float = 0.0
    weight_decay: float = 0.1
    clip_norm: float = 1.0


class RnnLm(LanguageModel):
    """h = RNN(x, h);  p = softmax(W h + b)."""

    settings_class = RnnLmSettings

    def __init__(
        self, words: Sequence[str], settings: Settings | Mapping[str, Any] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(words, settings, **kwargs)
        own, size = self.settings, len(self.vocabulary)
        self.embedding = WordEmbedding(size, own.dimensions)
        self.levels = [Recurrent(own.units, own.cell) for _ in range(own.depth)]
        for number, level in enumerate(self.levels):
            level.build((None, None, own.units if number else own.dimensions))
        self.dropouts = [keras.layers.Dropout(own.dropout) for _ in range(own.depth + 1)]
        narrows = own.tied and own.units != own.dimensions
        self.projection = self.add_weight((own.units, own.dimensions), "glorot_uniform") if narrows else None
        self.kernel = None if own.tied else self.add_weight((size, own.units), "random_uniform")
        self.bias = self.add_weight((size,), "zeros")
        self.state_width = own.depth * CELLS[own.cell][0].states * own.units
        self.built = True

    @classmethod
    def start(cls, words: list[str], settings: Any, tokens: Tokens) -> "RnnLm":
        model = cls(words, settings)
        model.bias.assign(np.log((np.bincount(tokens.ids, minlength=len(words) + 1) + 1) / len(tokens.ids)))
        return model

    def job(self, tokens: Tokens, valid: list[str]) -> "StreamJob":
        return StreamJob(self, tokens, valid)

    def advance(
        self, inputs: Tokens, state: tf.Tensor, training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The output after each input, and the state [texts, state_width] after each text."""
        sequences = self.embedding.packed(*inputs)
        states: list[tf.Tensor] = []
        befores = tf.split(state, len(self.levels), 1)
        for level, dropout, before in zip(self.levels, self.dropouts, befores, strict=False):
            if training:  # otherwise each distinct word is projected once
                sequences = sequences.holding(dropout(sequences.values, training=True))
            initial = tuple(tf.split(before, before.shape[1] // self.settings.units, 1))
            sequences, after = level.with_last_state(sequences, initial)
            states += after
        values = self.dropouts[-1](sequences.values, training=training)
        return values if self.projection is None else values @ self.projection.value, tf.concat(states, 1)

    def output_layer(self) -> tuple[tf.Tensor, tf.Tensor]:
        return (self.embedding.vectors if self.kernel is None else self.kernel).value, self.bias.value

    def contexts(self, tokens: Tokens) -> tf.Tensor:
        state = tf.zeros([tf.size(tokens.lengths), self.state_width])
        return self.advance(Tokens(previous_ids(tokens), tokens.lengths), state)[0]

    def token_log_probs(self, tokens: Tokens) -> tf.Tensor:
        """Long texts go a stretch at a time, and hand on their state."""
        inputs, starts = previous_ids(tokens), tf.cumsum(tokens.lengths, exclusive=True)

        def stretch(done: tf.Tensor, texts: tf.Tensor, state: tf.Tensor, found: tf.Tensor) -> Any:
            left = tf.gather(tokens.lengths, texts) - done
            lengths, longer = tf.minimum(left, _STRETCH), tf.where(left > _STRETCH)[:, 0]
            places = segments.positions(tf.gather(starts, texts) + done, lengths)
            contexts, state = self.advance(Tokens(tf.gather(inputs, places), lengths), state)
            log_probs = self._in_parts(contexts, tf.gather(tokens.ids, places))
            found = tf.tensor_scatter_nd_update(found, places[:, None], log_probs)
            return done + _STRETCH, tf.gather(texts, longer), tf.gather(state, longer), found

        texts = tf.where(tokens.lengths > 0)[:, 0]  # a size known beforehand would be folded into the loop
        start = 0, texts, tf.zeros([tf.size(texts), self.state_width]), tf.zeros_like(inputs, tf.float32)
        return tf.while_loop(
            lambda _, texts, *rest: tf.size(texts) > 0,
            stretch,
            start,
            parallel_iterations=2,
        )[3]

    def log_probs(self, contexts: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        vectors, bias = self.output_layer()
        return log_softmax_at(contexts, vectors, bias, ids)

    def distribution(self, contexts: tf.Tensor) -> tf.Tensor:
        vectors, bias = self.output_layer()
        return tf.nn.log_softmax(tf.matmul(contexts, vectors, transpose_b=True) + bias)

    def following(self, history: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        def step(ids: tf.Tensor, state: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            lengths = tf.fill(tf.shape(ids)[:1], tf.shape(ids)[1])
            outputs, state = self.advance(Tokens(tf.reshape(ids, [-1]), lengths), state)
            return self.distribution(tf.gather(outputs, tf.cumsum(lengths) - 1)), state

        specs = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None, self.state_width])
        graph = self._once("step", lambda: execution.traced(step, *specs))
        if state is None:
            log_probs, state = graph(
                np.insert(history, 0, END, 1), tf.zeros([len(history), self.state_width])
            )
        else:
            log_probs, state = graph(history[:, -1:], state)
        return log_probs.numpy(), state


class StreamJob(LanguageJob):
    """The corpus is a ring, read at `batch_size` places. A row is start × batch_size + stream."""

    def __init__(self, model: RnnLm, tokens: Tokens, valid: list[str]) -> None:
        super().__init__(model, valid)
        self._ids, self._streams, self._window = tokens.ids, self.settings.batch_size, self.settings.window
        self.carried = tf.Variable(tf.zeros([self._streams, model.state_width]), trainable=False)
        self.batch_spec = (
            tf.TensorSpec([None, self._window + 1], tf.int32),
            tf.TensorSpec([None], tf.int32),
            tf.TensorSpec([None, 1], tf.float32),
        )

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        streams, stride = np.arange(self._streams), -(-len(self._ids) // self._streams)
        starts = random.integers(len(self._ids)) + stride * streams
        return [(starts + step) * self._streams + streams for step in range(0, stride, self._window)]

    def batch(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        starts, streams = np.divmod(rows[:, None], self._streams)
        goes_on = starts // self._window % _WINDOWS_A_RESTART > 0
        ids = self._ids.take(starts + np.arange(self._window + 1), mode="wrap")
        return ids, streams[:, 0].astype(np.int32), goes_on.astype(np.float32)

    def units(self, rows: np.ndarray) -> int:
        return len(rows) * self._window

    def loss(self, batch: tuple[tf.Tensor, ...]) -> tuple[tf.Tensor, tf.Tensor]:
        ids, streams, goes_on = batch
        inputs = Tokens(tf.reshape(ids[:, :-1], [-1]), tf.fill(tf.shape(streams), self._window))
        before = tf.gather(tf.convert_to_tensor(self.carried), streams) * goes_on
        outputs, after = self.model.advance(inputs, before, training=True)
        log_probs = self.model.log_probs(outputs, tf.reshape(ids[:, 1:], [-1]))
        return -tf.reduce_sum(log_probs), tf.math.unsorted_segment_sum(after, streams, self._streams)
