"""One step of each recurrence, forward and backward, with weights laid out as in Keras.

`inputs` is always x W + b, computed before the time loop. The backward pass has three parts, so that the loop
stays thin: `slopes` for all steps at once, `step_back` inside the loop, `gradients` for all steps at once.
"""

import tensorflow as tf

Tensors = tuple[tf.Tensor, ...]


class Cell:
    """`weights` is the recurrent kernel U, and for `ResetAfterGru` the recurrent bias."""

    states = 1

    def step(self, inputs: tf.Tensor, before: Tensors, weights: Tensors) -> Tensors:
        raise NotImplementedError

    def slopes(self, inputs: tf.Tensor, before: Tensors, after: Tensors, weights: Tensors) -> Tensors:
        """The local derivatives that `step_back` multiplies by."""
        raise NotImplementedError

    def step_back(
        self, slopes: Tensors, d_after: Tensors, transposed: tf.Tensor
    ) -> tuple[Tensors, tf.Tensor]:
        """The gradient of the states before the step, and a record for `gradients`. `transposed` is Uᵀ."""
        raise NotImplementedError

    def gradients(self, records: tf.Tensor, slopes: Tensors, before: Tensors) -> Tensors:
        """The gradients of `inputs` and of each weight."""
        return records, tf.matmul(before[0], records, transpose_a=True)


class PlainRnn(Cell):
    """h = f(x W + h U + b), with f = tanh or ReLU."""

    def __init__(self, relu: bool) -> None:
        self.relu = relu

    def step(self, inputs: tf.Tensor, before: Tensors, weights: Tensors) -> Tensors:
        return ((tf.nn.relu if self.relu else tf.tanh)(inputs + before[0] @ weights[0]),)

    def slopes(self, inputs: tf.Tensor, before: Tensors, after: Tensors, weights: Tensors) -> Tensors:
        return (tf.sign(after[0]) if self.relu else 1 - tf.square(after[0]),)

    def step_back(
        self, slopes: Tensors, d_after: Tensors, transposed: tf.Tensor
    ) -> tuple[Tensors, tf.Tensor]:
        d_inputs = slopes[0] * d_after[0]
        return (d_inputs @ transposed,), d_inputs


def _through_sigmoid(output: tf.Tensor, slope: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.SigmoidGrad(y=output, dy=slope)


def _through_tanh(output: tf.Tensor, slope: tf.Tensor) -> tf.Tensor:
    return tf.raw_ops.TanhGrad(y=output, dy=slope)


class Lstm(Cell):
    """c = f ∘ c + i ∘ g;  h = o ∘ tanh(c). The states are (h, c)."""

    states = 2

    def _gates(self, inputs: tf.Tensor, hidden: tf.Tensor, kernel: tf.Tensor) -> Tensors:
        enter, forget, candidate, expose = tf.split(inputs + hidden @ kernel, 4, 1)
        return tf.sigmoid(enter), tf.sigmoid(forget), tf.tanh(candidate), tf.sigmoid(expose)

    def step(self, inputs: tf.Tensor, before: Tensors, weights: Tensors) -> Tensors:
        enter, forget, candidate, expose = self._gates(inputs, before[0], weights[0])
        memory = forget * before[1] + enter * candidate
        return expose * tf.tanh(memory), memory

    def slopes(self, inputs: tf.Tensor, before: Tensors, after: Tensors, weights: Tensors) -> Tensors:
        enter, forget, candidate, expose = self._gates(inputs, before[0], weights[0])
        squashed = tf.tanh(after[1])
        gates = [
            _through_sigmoid(enter, candidate),
            _through_sigmoid(forget, before[1]),
            _through_tanh(candidate, enter),
            _through_sigmoid(expose, squashed),
        ]
        return tf.concat(gates, 1), _through_tanh(squashed, expose), forget

    def step_back(
        self, slopes: Tensors, d_after: Tensors, transposed: tf.Tensor
    ) -> tuple[Tensors, tf.Tensor]:
        gates, memory, forget = slopes
        d_memory = d_after[1] + memory * d_after[0]
        d_inputs = gates * tf.concat([d_memory, d_memory, d_memory, d_after[0]], 1)
        return (d_inputs @ transposed, forget * d_memory), d_inputs


class _Gru(Cell):
    """h = z ∘ h + (1 − z) ∘ h̃, which is the lecture's update with z and 1 − z swapped."""

    def _gates(self, inputs: tf.Tensor, hidden: tf.Tensor, weights: Tensors) -> Tensors:
        """z, r, h̃, and whatever r multiplies."""
        raise NotImplementedError

    def step(self, inputs: tf.Tensor, before: Tensors, weights: Tensors) -> Tensors:
        update, _, candidate, _ = self._gates(inputs, before[0], weights)
        return (candidate + update * (before[0] - candidate),)


class ResetAfterGru(_Gru):
    """h̃ = tanh(x W + r ∘ (h U + b)): one product a step, and the form that cuDNN computes."""

    def _gates(self, inputs: tf.Tensor, hidden: tf.Tensor, weights: Tensors) -> Tensors:
        x_update, x_reset, x_candidate = tf.split(inputs, 3, 1)
        h_update, h_reset, h_candidate = tf.split(tf.nn.bias_add(hidden @ weights[0], weights[1]), 3, 1)
        reset = tf.sigmoid(x_reset + h_reset)
        return tf.sigmoid(x_update + h_update), reset, tf.tanh(x_candidate + reset * h_candidate), h_candidate

    def slopes(self, inputs: tf.Tensor, before: Tensors, after: Tensors, weights: Tensors) -> Tensors:
        update, reset, candidate, h_candidate = self._gates(inputs, before[0], weights)
        through_candidate = _through_tanh(candidate, 1 - update)
        recurrent = [
            _through_sigmoid(update, before[0] - candidate),
            _through_sigmoid(reset, through_candidate * h_candidate),
            through_candidate * reset,
        ]
        return tf.concat(recurrent, 1), update, through_candidate

    def step_back(
        self, slopes: Tensors, d_after: Tensors, transposed: tf.Tensor
    ) -> tuple[Tensors, tf.Tensor]:
        d_recurrent = slopes[0] * tf.concat([d_after[0]] * 3, 1)
        return (slopes[1] * d_after[0] + d_recurrent @ transposed,), d_after[0]

    def gradients(self, records: tf.Tensor, slopes: Tensors, before: Tensors) -> Tensors:
        d_recurrent = slopes[0] * tf.concat([records] * 3, 1)
        d_inputs = tf.concat([d_recurrent[:, : 2 * records.shape[1]], slopes[2] * records], 1)
        d_bias = tf.raw_ops.BiasAddGrad(out_backprop=d_recurrent)
        return d_inputs, tf.matmul(before[0], d_recurrent, transpose_a=True), d_bias


class ResetBeforeGru(_Gru):
    """h̃ = tanh(x W + (r ∘ h) U), as Cho et al. and the lecture write it."""

    def _gates(self, inputs: tf.Tensor, hidden: tf.Tensor, weights: Tensors) -> Tensors:
        gated = 2 * hidden.shape[1]
        update, reset = tf.split(tf.sigmoid(inputs[:, :gated] + hidden @ weights[0][:, :gated]), 2, 1)
        return update, reset, tf.tanh(inputs[:, gated:] + (reset * hidden) @ weights[0][:, gated:]), hidden

    def slopes(self, inputs: tf.Tensor, before: Tensors, after: Tensors, weights: Tensors) -> Tensors:
        update, reset, candidate, hidden = self._gates(inputs, before[0], weights)
        through_gates = _through_sigmoid(update, hidden - candidate), _through_sigmoid(reset, hidden)
        return *through_gates, _through_tanh(candidate, 1 - update), update, reset

    def step_back(
        self, slopes: Tensors, d_after: Tensors, transposed: tf.Tensor
    ) -> tuple[Tensors, tf.Tensor]:
        through_update, through_reset, through_candidate, update, reset = slopes
        gated = 2 * update.shape[1]
        d_candidate = through_candidate * d_after[0]
        d_reset_hidden = d_candidate @ transposed[gated:]
        d_gates = tf.concat([through_update * d_after[0], through_reset * d_reset_hidden], 1)
        d_hidden = update * d_after[0] + reset * d_reset_hidden + d_gates @ transposed[:gated]
        return (d_hidden,), tf.concat([d_gates, d_candidate], 1)

    def gradients(self, records: tf.Tensor, slopes: Tensors, before: Tensors) -> Tensors:
        gated = 2 * before[0].shape[1]
        d_gates = tf.matmul(before[0], records[:, :gated], transpose_a=True)
        d_candidate = tf.matmul(slopes[4] * before[0], records[:, gated:], transpose_a=True)
        return records, tf.concat([d_gates, d_candidate], 1)
