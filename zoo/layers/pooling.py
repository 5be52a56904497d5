"""Ways to make one result of a sequence."""

from typing import Any

import tensorflow as tf

from wordzoo import segments
from wordzoo.layers import execution
from wordzoo.layers.packed import Packed, Pooled, PoolingLayer


class _VectorPooling(PoolingLayer):
    """Pooling with no options, to a vector as wide as its input."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__({}, **kwargs)

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (input_shape[0], input_shape[-1])


class AveragePooling(_VectorPooling):
    """The mean over time."""

    def packed(self, sequences: Packed, training: bool = False) -> Pooled:
        return Pooled(sequences.mean(sequences.values))


class MaxPooling(_VectorPooling):
    """Each feature's maximum over time."""

    def packed(self, sequences: Packed, training: bool = False) -> Pooled:
        return Pooled(segments.maximum(sequences.values, sequences.segments, sequences.count))


class AttentionPooling(_VectorPooling):
    """u_t = tanh(W h_t + b);  a_t = softmax(u_t · u);  s = Σ a_t h_t  (Yang et al. 2016)."""

    def build(self, input_shape: tuple[Any, ...]) -> None:
        width = input_shape[-1]
        self.kernel = self.add_weight((width, width), "glorot_uniform", name="kernel")
        self.bias = self.add_weight((width,), "zeros", name="bias")
        self.context = self.add_weight((width, 1), "glorot_uniform", name="context")

    def packed(self, sequences: Packed, training: bool = False) -> Pooled:
        states = sequences.values
        hidden = tf.tanh(tf.nn.bias_add(execution.product(states, self.kernel.value), self.bias.value))
        weights = segments.softmax(tf.matmul(hidden, self.context.value), sequences.segments)
        return Pooled(sequences.total(states * weights), weights)


class WeightedMILPooling(PoolingLayer):
    """ψ_j = softmax(Oᵀ b_j);  x = Σ ψ_j b_j  (Pappas and Popescu-Belis 2016).

    Gives [bags, width], or with `aspects`, one relevance model for each: [bags, aspects, width].
    """

    def __init__(self, aspects: int | None = None, **kwargs: Any) -> None:
        super().__init__({"aspects": aspects}, **kwargs)
        self.aspects = aspects

    def build(self, input_shape: tuple[Any, ...]) -> None:
        self.relevance = self.add_weight((input_shape[-1], self.aspects or 1), "zeros", name="relevance")

    def packed(self, sequences: Packed, training: bool = False) -> Pooled:
        instances = sequences.values
        weights = segments.softmax(tf.matmul(instances, self.relevance.value), sequences.segments)
        bags = sequences.total(weights[:, :, None] * instances[:, None, :])
        return Pooled(bags if self.aspects else bags[:, 0], weights)

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (input_shape[0], *([self.aspects] if self.aspects else []), input_shape[-1])


class KMaxPooling(PoolingLayer):
    """Each feature's `k` largest values in their original order, [sequences, k, width]; zeros fill up."""

    def __init__(self, k: int, **kwargs: Any) -> None:
        super().__init__({"k": k}, **kwargs)
        self.k = k

    def packed(self, sequences: Packed, training: bool = False) -> Pooled:
        values, width = sequences.values, sequences.width
        beyond = tf.size(values)  # where a zero is appended for sequences shorter than k
        remaining, picks = tf.stop_gradient(values), []
        for rank in range(self.k):
            peaks = segments.maximum(remaining, sequences.segments, sequences.count)
            cells = segments.argmax(remaining, peaks, sequences.segments) * width + tf.range(width)
            picks.append(tf.where(sequences.lengths[:, None] > rank, cells, beyond))
            if rank + 1 < self.k:
                taken = tf.boolean_mask(cells, sequences.lengths > rank)
                taken = tf.reshape(taken, [-1, 1])
                lowest = tf.fill(tf.shape(taken)[:1], tf.float32.min)
                flat = tf.tensor_scatter_nd_update(tf.reshape(remaining, [-1]), taken, lowest)
                remaining = tf.reshape(flat, [-1, width])
        for last in reversed(range(self.k)):  # k is small: a sorting network beats a sort op
            for rank in range(last):
                pair = picks[rank : rank + 2]
                picks[rank : rank + 2] = tf.minimum(*pair), tf.maximum(*pair)
        return Pooled(tf.gather(tf.concat([tf.reshape(values, [-1]), [0.0]], 0), tf.stack(picks, 1)))

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (input_shape[0], self.k, input_shape[-1])


class LastPooling(PoolingLayer):
    """The final state. If `bidirectional`, the second half of the features ends at the first step."""

    def __init__(self, bidirectional: bool = False, **kwargs: Any) -> None:
        super().__init__({"bidirectional": bidirectional}, **kwargs)
        self.bidirectional = bidirectional

    def packed(self, sequences: Packed, training: bool = False) -> Pooled:
        filled = tf.where(sequences.lengths > 0)[:, 0]
        ends = tf.gather(tf.cumsum(sequences.lengths), filled)
        states = tf.gather(sequences.values, ends - 1)
        if self.bidirectional:
            firsts = tf.gather(sequences.values, ends - tf.gather(sequences.lengths, filled))
            states = tf.concat([tf.split(states, 2, 1)[0], tf.split(firsts, 2, 1)[1]], 1)
        return Pooled(segments.total(states, filled, sequences.count))

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (input_shape[0], input_shape[-1])
