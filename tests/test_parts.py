from wordzoo.parts import in_parts, in_windows  # isort: skip
import numpy as np
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from wordzoo import segments

lengths_of_texts = st.lists(st.integers(0, 100), max_size=6).map(lambda lengths: np.array(lengths, np.int32))


def test_parts_keep_their_order_and_none_waits_for_another_to_read_a_weight():
    weight = tf.Variable(2.0)

    @tf.function(autograph=False)
    def scaled(values, sizes):
        return in_parts(
            sizes, lambda rows: [values[rows] * weight + tf.reduce_min(values[rows])], [tf.float32]
        )

    inputs = tf.range(6.0), tf.constant([1, 3, 2])
    np.testing.assert_array_equal(scaled(*inputs)[0], [0, 3, 5, 7, 12, 14])
    library = scaled.get_concrete_function(*inputs).graph.as_graph_def().library.function
    (body,) = (function for function in library if "while_body" in function.signature.name)
    assert "ReadVariableOp" in {node.op for node in body.node_def} and not body.control_ret


def test_a_change_of_a_weight_after_the_parts_still_waits_for_them():
    weight = tf.Variable(1.0)

    @tf.function(autograph=False)
    def read_then_change():
        (read,) = in_parts(tf.ones(200, tf.int32), lambda _: [tf.fill([1], weight)], [tf.float32])
        weight.assign_add(1.0)
        return read

    assert [set(read_then_change().numpy()) for _ in range(3)] == [{1}, {2}, {3}]


@tf.function(input_signature=[tf.TensorSpec([None], tf.int32)], autograph=False)
def neighbours(lengths):
    """Each position's number, from 1, as seen from two before and two after it in windows of seven."""

    def seen(positions, sizes):
        numbers = tf.cast(positions + 1, tf.float32)[:, None]
        return tf.concat([segments.shifted(numbers, segments.ids(sizes), gap) for gap in (2, -2)], 1)

    return in_windows(lengths, 7, 2, seen, tf.float32), seen(tf.range(tf.reduce_sum(lengths)), lengths)


@given(lengths_of_texts)
def test_windows_see_their_margins_and_no_other_sequence(lengths):
    np.testing.assert_array_equal(*neighbours(lengths))


@given(lengths_of_texts)
def test_sums_of_the_preceding_rows_cross_blocks_but_not_sequences(lengths):
    values = np.random.default_rng(0).normal(size=(lengths.sum(), 3)).astype(np.float32)
    expected = np.concatenate([own.cumsum(0) - own for own in np.split(values, lengths.cumsum())])
    np.testing.assert_allclose(
        segments.preceding(tf.constant(values), tf.constant(lengths)), expected, atol=1e-4
    )
