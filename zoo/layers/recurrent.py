"""Recurrent layers. Keras's own layers hold the weights and run on a GPU; a CPU takes the packed loop."""

from typing import Any

import keras
import tensorflow as tf

from wordzoo.errors import UserError
from wordzoo.layers import cells, execution
from wordzoo.layers.packed import Packed, SequenceLayer, transform
from wordzoo.layers.scan import scan, schedule

# name: (the packed step, the Keras layer that computes the same, its options)
CELLS: dict[str, tuple[cells.Cell, Any, dict[str, Any]]] = {
    "gru": (cells.ResetAfterGru(), keras.layers.GRU, {}),
    "gru_reset_before": (cells.ResetBeforeGru(), keras.layers.GRU, {"reset_after": False}),
    "lstm": (cells.Lstm(), keras.layers.LSTM, {}),
    "rnn": (cells.PlainRnn(relu=False), keras.layers.SimpleRNN, {}),
    "irnn": (  # Le, Jaitly and Hinton 2015
        cells.PlainRnn(relu=True),
        keras.layers.SimpleRNN,
        {"activation": "relu", "recurrent_initializer": "identity"},
    ),
}


def _biases(cell: Any) -> list[tf.Tensor]:
    return tf.unstack(tf.reshape(cell.bias.value, [-1, cell.bias.shape[-1]]))


def input_product(cell: Any, rows: tf.Tensor) -> tf.Tensor:
    """x W + b with a Keras cell's weights."""
    return tf.nn.bias_add(execution.product(rows, cell.kernel.value), _biases(cell)[0])


def recurrent_weights(cell: Any) -> cells.Tensors:
    """A Keras cell's other weights, as `cells.Cell` takes them."""
    return (tf.convert_to_tensor(cell.recurrent_kernel.value), *_biases(cell)[1:])


class Recurrent(SequenceLayer):
    """The state at every step; if `bidirectional`, the forward and the backward state side by side.

    With `reverse` it reads from the end, and the states still stand where their inputs stood.
    """

    def __init__(
        self, units: int, cell: str = "gru", bidirectional: bool = False, reverse: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(
            {"units": units, "cell": cell, "bidirectional": bidirectional, "reverse": reverse}, **kwargs
        )
        if cell not in CELLS:
            raise UserError(f"There is no cell '{cell}'; the cells are {', '.join(CELLS)}.")
        self.units, self.cell, self.reverse = units, cell, reverse
        _, layer, options = CELLS[cell]
        self.directions = [
            layer(units, return_sequences=True, dtype="float32", **options) for _ in range(1 + bidirectional)
        ]

    def build(self, input_shape: tuple[Any, ...]) -> None:
        for layer in self.directions:
            layer.build(input_shape)
            layer.supports_masking = True  # it does, but Keras says otherwise and warns at every call

    def packed(self, sequences: Packed, training: bool = False) -> Packed:
        states = [
            self._padded_direction(layer, sequences, backward)
            if execution.on_gpu()
            else self._packed_direction(layer, sequences, backward, 1)[0]
            for layer, backward in self._passes()
        ]
        return sequences.holding(tf.concat(states, 1))

    def with_last_state(
        self, sequences: Packed, initial: cells.Tensors | None = None
    ) -> tuple[Packed, cells.Tensors]:
        """Also the whole state, an LSTM's memory included, after each sequence. None may be empty."""
        ends, outputs, last = tf.cumsum(sequences.lengths), [], []
        for layer, backward in self._passes():
            states = self._packed_direction(layer, sequences, backward, CELLS[self.cell][0].states, initial)
            outputs.append(states[0])
            last.append(
                [tf.gather(state, ends - sequences.lengths if backward else ends - 1) for state in states]
            )
        whole = tuple(tf.concat(parts, 1) for parts in zip(*last, strict=True))
        return sequences.holding(tf.concat(outputs, 1)), whole

    def _passes(self) -> list[tuple[Any, bool]]:
        """Each Keras layer, and whether it reads backward."""
        return [(layer, bool(number) != self.reverse) for number, layer in enumerate(self.directions)]

    def _packed_direction(
        self, layer: Any, sequences: Packed, backward: bool, states: int, initial: cells.Tensors | None = None
    ) -> cells.Tensors:
        table, index = sequences.project(id(layer), lambda rows: input_product(layer.cell, rows))
        weights, order = recurrent_weights(layer.cell), schedule(sequences, backward)
        return scan(CELLS[self.cell][0], table, index, weights, order, states, initial)

    def _padded_direction(self, layer: Any, sequences: Packed, backward: bool) -> tf.Tensor:
        if not backward:
            return transform(layer, sequences).values
        ends = tf.cumsum(sequences.lengths)
        mirrored = tf.gather(2 * ends - sequences.lengths - 1, sequences.segments) - tf.range(
            tf.size(sequences.segments)
        )
        states = transform(layer, sequences.holding(tf.gather(sequences.values, mirrored)))
        return tf.gather(states.values, mirrored)

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*input_shape[:2], self.units * len(self.directions))


class RecurrentStack(SequenceLayer):
    """`depth` recurrent layers, with dropout between. If `residual`, all but the first add their input."""

    def __init__(
        self,
        units: int,
        cell: str = "gru",
        bidirectional: bool = False,
        depth: int = 1,
        residual: bool = False,
        dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        options: dict[str, Any] = {"units": units, "cell": cell, "bidirectional": bidirectional}
        super().__init__({**options, "depth": depth, "residual": residual, "dropout": dropout}, **kwargs)
        self.residual = residual
        self.levels = [Recurrent(**options) for _ in range(depth)]
        self.dropout = keras.layers.Dropout(dropout, dtype="float32")

    def build(self, input_shape: tuple[Any, ...]) -> None:
        for level in self.levels:
            level.build(input_shape)
            input_shape = level.compute_output_shape(input_shape)

    def packed(self, sequences: Packed, training: bool = False) -> Packed:
        states = self.levels[0].packed(sequences)
        for level in self.levels[1:]:
            above = level.packed(states.holding(self.dropout(states.values, training=training)))
            states = states.holding(states.values + above.values) if self.residual else above
        return states

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return self.levels[-1].compute_output_shape(input_shape)
