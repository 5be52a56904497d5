from wordzoo.parts import in_parts  # isort: skip
import numpy as np
import tensorflow as tf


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
