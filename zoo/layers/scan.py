"""The time loop over packed sequences: longest first, so that step t touches only the rows still live."""

from typing import Any, NamedTuple

import tensorflow as tf

from wordzoo import segments
from wordzoo.layers.cells import Cell, Tensors
from wordzoo.layers.packed import Packed


class Schedule(NamedTuple):
    """The time-major order of a batch. A slot is a place in that order."""

    live: tf.Tensor  # [steps], sequences that have step t
    slots: tf.Tensor  # [positions], the slot of each flat position
    positions: tf.Tensor  # [slots], the inverse
    first: tf.Tensor  # the sequences of step 0, in its order


def schedule(sequences: Packed, backward: bool) -> Schedule:
    step = segments.steps(sequences.lengths, sequences.segments)
    if backward:
        step = tf.gather(sequences.lengths, sequences.segments) - 1 - step
    live = segments.counts(step, tf.reduce_max(tf.concat([sequences.lengths, [1]], 0)))
    longest_first = tf.math.top_k(sequences.lengths, sequences.count).indices
    rank = _inverse(longest_first)
    slots = tf.gather(tf.cumsum(live, exclusive=True), step) + tf.gather(rank, sequences.segments)
    return Schedule(live, slots, _inverse(slots), longest_first[: live[0]])


def _inverse(permutation: tf.Tensor) -> tf.Tensor:
    size = tf.size(permutation)
    return tf.math.unsorted_segment_sum(tf.range(size), permutation, size)


def _step_list(dtype: tf.DType, live: tf.Tensor, row_shape: Any) -> tf.TensorArray:
    return tf.TensorArray(dtype, tf.size(live), infer_shape=False, element_shape=[None, *row_shape])


def _by_step(values: tf.Tensor, live: tf.Tensor) -> tf.TensorArray:
    return _step_list(values.dtype, live, values.shape[1:]).split(values, live)


def _joined(steps: tf.TensorArray, width: int) -> tf.Tensor:
    return tf.ensure_shape(steps.concat(), [None, width])


def _forward(
    cell: Cell, table: tf.Tensor, index: tf.Tensor, weights: Tensors, live: tf.Tensor, start: Tensors
) -> Tensors:
    """Every state in slot order, [slots, units] each."""
    units, rows, steps = weights[0].shape[0], _by_step(index, live), tf.size(live)

    def advance(step: tf.Tensor, states: Tensors, history: Any) -> Any:
        inputs = tf.gather(table, rows.read(step))
        size = tf.minimum(tf.shape(inputs), [tf.int32.max, units])
        before = tuple(tf.slice(state, [0, 0], size) for state in states)
        for state in before:
            state.set_shape([None, units])
        after = cell.step(inputs, before, weights)
        return (
            step + 1,
            after,
            tuple(past.write(step, state) for past, state in zip(history, after, strict=True)),
        )

    history = tuple(_step_list(tf.float32, live, [units]) for _ in start)
    _, _, history = tf.while_loop(
        lambda step, *_: step < steps,
        advance,
        (0, start, history),
        shape_invariants=(
            tf.TensorShape([]),
            (tf.TensorShape([None, units]),) * cell.states,
            (None,) * cell.states,
        ),
    )
    return tuple(_joined(past, units) for past in history)


def _backward(
    cell: Cell, slopes: Tensors, d_outputs: Tensors, kernel: tf.Tensor, live: tf.Tensor
) -> tf.Tensor:
    """The cell's records in slot order."""
    units, transposed = kernel.shape[0], tf.transpose(kernel)
    slopes_by_step = [_by_step(slope, live) for slope in slopes]
    d_outputs_by_step = [_by_step(d_output, live) for d_output in d_outputs]
    widths = []

    def retreat(step: tf.Tensor, d_later: Tensors, records: tf.TensorArray) -> Any:
        d_own = [d_output.read(step) for d_output in d_outputs_by_step]
        # The sequences that end at this step get nothing from later ones.
        ended = tf.zeros((tf.shape(d_own[0]) - tf.shape(d_later[0])) + [0, units])
        d_after = [tf.concat([d_state, ended], 0) for d_state in d_later]
        for number, d_output in enumerate(d_own):
            d_after[number] += d_output
        for d_state in d_after:
            d_state.set_shape([None, units])
        d_before, record = cell.step_back(
            tuple(slope.read(step) for slope in slopes_by_step), tuple(d_after), transposed
        )
        widths.append(record.shape[1])
        return step - 1, d_before, records.write(step, record)

    _, _, records = tf.while_loop(
        lambda step, *_: step >= 0,
        retreat,
        (tf.size(live) - 1, (tf.zeros([0, units]),) * cell.states, _step_list(tf.float32, live, [None])),
        shape_invariants=(tf.TensorShape([]), (tf.TensorShape([None, units]),) * cell.states, None),
    )
    return _joined(records, widths[0])


def scan(
    cell: Cell,
    table: tf.Tensor,
    index: tf.Tensor,
    weights: Tensors,
    order: Schedule,
    states: int = 1,
    initial: Tensors | None = None,
) -> Tensors:
    """The first `states` states [positions, units] at each position, whose x W + b is `table[index]`.

    `initial` holds the states [sequences, units] to start from. They get no gradient.
    """
    rows = tf.gather(index, order.positions)
    start = (tf.zeros([order.live[0], weights[0].shape[0]]),) * cell.states
    if initial is not None:
        start = tuple(tf.stop_gradient(tf.gather(state, order.first)) for state in initial)

    @tf.custom_gradient
    def run(table: tf.Tensor, *weights: tf.Tensor) -> tuple[Tensors, Any]:
        after = _forward(cell, table, rows, weights, order.live, start)

        def gradient(*d_states: tf.Tensor) -> Tensors:
            # Slot s of step t follows slot s - live[t - 1]; step 0 follows the start, put in front.
            step = segments.ids(order.live)
            earlier = tf.range(tf.size(step)) + order.live[0] - tf.gather(order.live, tf.maximum(step - 1, 0))
            before = tuple(
                tf.gather(tf.concat(states, 0), earlier) for states in zip(start, after, strict=True)
            )
            slopes = cell.slopes(tf.gather(table, rows), before, after, weights)
            d_outputs = tuple(tf.gather(tf.convert_to_tensor(part), order.positions) for part in d_states)
            for d_output in d_outputs:
                d_output.set_shape(after[0].shape)
            records = _backward(cell, slopes, d_outputs, weights[0], order.live)
            d_inputs, *d_weights = cell.gradients(records, slopes, before)
            return tf.math.unsorted_segment_sum(d_inputs, rows, tf.shape(table)[0]), *d_weights

        return tuple(tf.gather(state, order.slots) for state in after[:states]), gradient

    return run(table, *weights)
