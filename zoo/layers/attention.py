"""A decoder's attention over the source (Bahdanau et al. 2015; Luong et al. 2015)."""

from typing import Any, NamedTuple

import tensorflow as tf

from wordzoo.errors import UserError
from wordzoo.layers import execution
from wordzoo.layers.packed import Packed, PackedLayer, mask_or_all

SCORES = ("concat", "general", "dot")
WINDOWS = ("global", "local_m", "local_p")

_IGNORED = -1e9


class Memory(NamedTuple):
    """What depends only on the source, kept once however many hypotheses query it."""

    values: tf.Tensor  # [sentences, positions, width]
    keys: tf.Tensor  # [sentences, positions, units]
    bias: tf.Tensor  # [sentences, 1, positions]: 0, or very low on padding
    lengths: tf.Tensor  # float [sentences, 1, 1]


class SourceAttention(PackedLayer):
    """a_s = softmax(score(q, h_s));  c = Σ a_s h_s. Called on [queries, states], it gives a context a query.

    score: `concat` is v·tanh(W q + U h), `general` is q·W h, and `dot` is q·h.
    window: `local_m` looks within `reach` of the query's step. `local_p` looks around
    p = S sigmoid(v·tanh(W q)), and weighs by a Gaussian with σ = reach / 2.
    With `value_units`, the states are first projected to that width, which makes every step cheaper.
    """

    def __init__(
        self,
        units: int,
        score: str = "concat",
        window: str = "global",
        reach: int = 10,
        value_units: int = 0,
        **kwargs: Any,
    ) -> None:
        options = {"units": units, "score": score, "window": window, "reach": reach}
        super().__init__({**options, "value_units": value_units}, **kwargs)
        if score not in SCORES or window not in WINDOWS:
            raise UserError(f"The scores are {', '.join(SCORES)}, and the windows {', '.join(WINDOWS)}.")
        self.units, self.score, self.window, self.reach = units, score, window, reach
        self.value_units = value_units

    def build(self, input_shape: Any) -> None:
        query, state = (shape[-1] for shape in input_shape)
        self.width = self.value_units or state

        def matrix(name: str, *shape: int) -> Any:
            return self.add_weight(shape, "glorot_uniform", name=name)

        if self.value_units:
            self.value_kernel = matrix("value_kernel", state, self.value_units)
        if self.score == "concat":
            self.key_kernel = matrix("key_kernel", state, self.units)
            self.query_kernel = matrix("query_kernel", query, self.units)
            self.score_vector = matrix("score_vector", self.units, 1)
        elif self.score == "general":
            self.key_kernel = matrix("key_kernel", state, query)
        elif query != state:
            raise UserError(f"Dot attention needs queries as wide as the states, not {query} and {state}.")
        if self.window == "local_p":
            self.position_kernel = matrix("position_kernel", query, self.units)
            self.position_vector = matrix("position_vector", self.units, 1)

    def memory(self, states: Packed) -> Memory:
        def padded(kernel: Any) -> tuple[tf.Tensor, tf.Tensor]:
            values = states.values if kernel is None else execution.product(states.values, kernel.value)
            return states.holding(values).to_padded()

        values, mask = padded(self.value_kernel if self.value_units else None)
        keys, _ = padded(None if self.score == "dot" else self.key_kernel)
        lengths = tf.cast(states.lengths, tf.float32)[:, None, None]
        return Memory(values, keys, tf.where(mask, 0.0, _IGNORED)[:, None], lengths)

    def attend(self, queries: tf.Tensor, memory: Memory, steps: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Contexts [rows, width] and weights [rows, positions]. Sentences have equally many rows, in turn.

        `steps` is the queries' place in the target: a scalar, or [rows of a sentence, 1].
        """
        sentences, positions = tf.shape(memory.bias)[0], tf.shape(memory.bias)[2]

        def by_sentence(rows: tf.Tensor) -> tf.Tensor:
            return tf.reshape(rows, [sentences, -1, rows.shape[-1]])

        if self.score == "concat":
            hidden = tf.expand_dims(by_sentence(queries @ self.query_kernel.value), 2)
            hidden = tf.tanh(hidden + tf.expand_dims(memory.keys, 1))
            scores = tf.reshape(hidden, [-1, self.units]) @ self.score_vector.value
            scores = tf.reshape(scores, [sentences, -1, positions])
        else:
            scores = tf.matmul(by_sentence(queries), memory.keys, transpose_b=True)
        scores += memory.bias
        if self.window == "global":
            weights = tf.nn.softmax(scores)
        else:
            if self.window == "local_m":
                centres = tf.minimum(tf.cast(steps, tf.float32), memory.lengths - 1)
            else:
                share = tf.sigmoid(tf.tanh(queries @ self.position_kernel.value) @ self.position_vector.value)
                centres = memory.lengths * by_sentence(share)
            distances = tf.cast(tf.range(positions), tf.float32) - centres
            weights = tf.nn.softmax(scores + tf.where(tf.abs(distances) <= self.reach, 0.0, _IGNORED))
            if self.window == "local_p":
                weights *= tf.exp(-2 * tf.square(distances / self.reach))
        return tf.reshape(weights @ memory.values, [-1, self.width]), tf.reshape(weights, [-1, positions])

    def call(self, inputs: list[tf.Tensor], mask: Any = None) -> tf.Tensor:
        queries, states = inputs
        memory = self.memory(Packed.from_padded(states, mask_or_all(states, mask and mask[1])))
        sentences, steps = tf.shape(queries)[0], tf.shape(queries)[1]
        contexts, _ = self.attend(
            tf.reshape(queries, [-1, queries.shape[-1]]), memory, tf.range(steps)[:, None]
        )
        return tf.reshape(contexts, [sentences, steps, self.width])

    def compute_mask(self, inputs: Any, previous_mask: Any) -> Any:
        return previous_mask and previous_mask[0]

    def compute_output_shape(self, input_shape: Any) -> tuple[Any, ...]:
        return (*input_shape[0][:2], self.value_units or input_shape[1][-1])
