"""Keras's own layers and autodiff are the oracle for the packed loops and their hand-written gradients."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from wordzoo import layers
from wordzoo.layers import execution
from wordzoo.layers.recurrent import CELLS
from wordzoo.layers.softmax import smoothed_losses

LENGTHS = [3, 0, 7, 1, 7, 4, 0]
MASK = tf.sequence_mask(LENGTHS)
KEPT = tf.cast(MASK, tf.float32)[..., None]
INPUTS = tf.constant(np.random.default_rng(0).normal(size=(7, 7, 5)), tf.float32)


def randomised(layer):
    layer.build(INPUTS.shape)
    random = np.random.default_rng(1)
    layer.set_weights([random.uniform(-0.6, 0.6, weight.shape) for weight in layer.weights])
    return layer


def value_and_gradients(function, layer):
    with tf.GradientTape() as tape:
        tape.watch(INPUTS)
        outputs = function(INPUTS)
        loss = tf.reduce_sum(tf.sin(outputs + tf.range(outputs.shape[-1], dtype=tf.float32)))
    return [outputs, *map(tf.convert_to_tensor, tape.gradient(loss, [INPUTS, *layer.trainable_weights]))]


def assert_same(layer, reference):
    ours = tf.function(lambda: value_and_gradients(lambda x: layer(x, mask=MASK, training=True), layer))()
    for actual, expected in zip(ours, value_and_gradients(reference, layer), strict=True):
        np.testing.assert_allclose(actual, expected, atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize("cell", CELLS)
def test_recurrence_matches_keras_in_both_directions(cell):
    layer = randomised(layers.Recurrent(4, cell, bidirectional=True))
    forward, backward = layer.directions

    def reference(inputs):
        mirrored = backward(tf.reverse_sequence(inputs, LENGTHS, 1))
        return tf.concat([forward(inputs), tf.reverse_sequence(mirrored, LENGTHS, 1)], 2) * KEPT

    assert_same(layer, reference)


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_the_gpu_path_has_the_same_results_and_gives_keras_no_empty_row(cell, monkeypatch):
    layer, masks = randomised(layers.Recurrent(4, cell, bidirectional=True)), []
    loop = type(layer.directions[0]).inner_loop

    def watched(self, sequences, initial_state, mask, training=False):
        masks.append(mask.numpy())
        return loop(self, sequences, initial_state, mask, training)

    monkeypatch.setattr(type(layer.directions[0]), "inner_loop", watched)
    assert_same(layer, execution.tracing(gpu=True)(lambda inputs: layer(inputs, mask=MASK)))
    assert [mask.sum(1).tolist() for mask in masks] == [[3, 7, 1, 7, 4]] * 2


def test_irnn_starts_from_the_identity():
    layer = layers.Recurrent(4, "irnn")
    layer.build(INPUTS.shape)
    np.testing.assert_array_equal(layer.directions[0].cell.recurrent_kernel, np.eye(4))


@pytest.mark.parametrize("residual", [False, True])
def test_a_stack_feeds_each_level_the_one_below(residual):
    stack = randomised(layers.RecurrentStack(4, "lstm", depth=3, residual=residual))

    def reference(inputs):
        states = stack.levels[0].directions[0](inputs)
        for level in stack.levels[1:]:
            states = level.directions[0](states) + states * float(residual)
        return states * KEPT

    assert_same(stack, reference)


def convolved(layer, inputs):
    kernels = [
        tf.transpose(tf.reshape(kernel, [width, layer.filters, -1]), [0, 2, 1])
        for kernel, width in zip(layer.kernels, layer.widths, strict=True)
    ]
    return tf.concat([tf.nn.conv1d(inputs * KEPT, kernel, 1, "SAME") for kernel in kernels], 2) + layer.bias


def test_convolution_matches_conv1d():
    layer = randomised(layers.Convolution(3, [1, 2, 5], "tanh"))
    assert_same(layer, lambda inputs: tf.tanh(convolved(layer, inputs)) * KEPT)


def test_the_sparse_gradient_of_max_pooling_matches_autodiff():
    layer = randomised(layers.ConvolutionMaxPooling(6, [2, 3, 4], "relu"))
    assert_same(layer, lambda inputs: tf.reduce_max(tf.nn.relu(convolved(layer, inputs)) * KEPT, 1))


def test_k_max_keeps_order_and_fills_with_zeros():
    values = tf.constant([[1, 5, -2, 9, 5, 3], [-4, -1, 0, 0, 0, 0], [0] * 6], tf.float32)[..., None]
    pooled = layers.KMaxPooling(3)(values, mask=tf.sequence_mask([6, 2, 0]))
    assert pooled.numpy()[..., 0].tolist() == [[5, 9, 5], [-4, -1, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    "make",
    [
        lambda: [layers.RecurrentStack(4, bidirectional=True, depth=2), layers.AttentionPooling()],
        lambda: [layers.Recurrent(4, "lstm", True), layers.LastPooling(True)],
        lambda: [layers.Convolution(4, [2, 3]), layers.KMaxPooling(2), keras.layers.Flatten()],
        lambda: [layers.WeightedMILPooling(3), keras.layers.Flatten()],
        lambda: [layers.ConvolutionMaxPooling(4, [3])],
        lambda: [layers.ConvolutionAveragePooling(4, [3])],
        lambda: [layers.WeightedMILPooling()],
        lambda: [layers.MaxPooling()],
        lambda: [layers.AveragePooling()],
    ],
)
def test_layers_drop_into_a_keras_model_with_masks(make, tmp_path):
    start = [keras.Input((None,), dtype="int32"), keras.layers.Embedding(9, 6, mask_zero=True)]
    model = keras.Sequential([*start, *make(), keras.layers.Dense(1)])
    ids = np.array([[3, 4, 5, 0], [7, 0, 0, 0], [0, 0, 0, 0]])
    model.compile(keras.optimizers.Adam(0.01), "mse")
    losses = model.fit(ids, np.array([1.0, -1.0, 0.0]), epochs=5, verbose=0).history["loss"]
    assert losses[-1] < losses[0]
    np.testing.assert_allclose(model(np.pad(ids, [(0, 0), (2, 3)])), model(ids), atol=1e-6)
    model.save(tmp_path / "own.keras")
    np.testing.assert_allclose(keras.saving.load_model(tmp_path / "own.keras")(ids), model(ids), atol=1e-6)


def test_the_last_state_of_a_reversed_lstm_and_its_gradients_match_keras():
    layer, lengths = randomised(layers.Recurrent(4, "lstm", reverse=True)), np.maximum(LENGTHS, 1)
    mask = tf.sequence_mask(lengths)

    def ours(inputs):
        return tf.concat(layer.with_last_state(layers.Packed.from_padded(inputs, mask))[1], 1)

    def reference(inputs):
        mirrored, start = tf.reverse_sequence(inputs, lengths, 1), [tf.zeros([7, 4])] * 2
        return tf.concat(layer.directions[0].inner_loop(mirrored, start, mask)[2], 1)

    found = tf.function(lambda: value_and_gradients(ours, layer))()
    for actual, expected in zip(found, value_and_gradients(reference, layer), strict=True):
        np.testing.assert_allclose(actual, expected, atol=2e-5)


def test_the_fused_loss_and_its_gradients_match_cross_entropy():
    dense, truth = randomised(keras.layers.Dense(9)), tf.range(49) % 9

    def ours(inputs):
        weights, vectors = tf.tile([[0.8, 0.2]], [49, 1]), tf.transpose(dense.kernel)
        return smoothed_losses(tf.reshape(inputs, [49, 5]), vectors, dense.bias.value, truth, weights)

    def reference(inputs):
        logits = dense(tf.reshape(inputs, [49, 5]))
        return keras.losses.categorical_crossentropy(tf.one_hot(truth, 9), logits, True, label_smoothing=0.2)

    for actual, expected in zip(*(value_and_gradients(own, dense) for own in (ours, reference)), strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_dot_attention_matches_keras_in_a_functional_model():
    ids = [keras.Input((None,), dtype="int32") for _ in range(2)]
    vectors = list(map(keras.layers.Embedding(9, 4, "random_normal", mask_zero=True), ids))
    model = keras.Model(ids, [layers.SourceAttention(4, "dot")(vectors), keras.layers.Attention()(vectors)])
    np.testing.assert_allclose(
        *model([np.array([[1, 2], [3, 4]]), np.array([[5, 6, 7], [8, 0, 0]])]), atol=1e-6
    )
