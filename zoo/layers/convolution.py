"""Convolutions over words: project each distinct word once for every tap, then gather and add.

Each width has a kernel of its own, so that the widths run side by side on different cores.
"""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from wordzoo import segments
from wordzoo.layers import execution
from wordzoo.layers.packed import Packed, PackedLayer, Pooled, PoolingLayer, SequenceLayer
from wordzoo.parts import by_cost

_PIECE = 2048  # windows of a long text whose sums stay in the cache


def _below_zero_row(rows: tf.Tensor) -> tf.Tensor:
    return tf.concat([tf.zeros([1, rows.shape[1]]), rows], 0)


def _windows(index: tf.Tensor, sequences: Packed, width: int, gap: int, wide: bool = False) -> tf.Tensor:
    """The row [taps, windows] under each tap, counted from 1; row 0 stands outside the sequence."""
    slots = tf.range(tf.size(index)) + gap * (sequences.segments + 1)
    spaced_size = tf.size(index) + gap * sequences.count
    spaced = tf.math.unsorted_segment_sum(index + 1, slots, spaced_size + gap)
    firsts = (tf.range(spaced_size) + gap // 2 if wide else slots) - (width - 1) // 2
    return tf.gather(spaced, tf.stack([firsts + tap for tap in range(width)]))


def _sums(projected: tf.Tensor, windows: tf.Tensor) -> tf.Tensor:
    """w·x[i : i + width] as [windows, filters], from each row's product with every tap."""
    width = windows.shape[0]
    table = tf.reshape(projected, [-1, projected.shape[1] // width])
    return tf.add_n([tf.gather(table, rows + tap) for tap, rows in enumerate(tf.unstack(windows * width))])


class _Filters(PackedLayer):
    """`filters` feature maps for each of `widths`, centred like Keras's `Conv1D(padding="same")`."""

    def __init__(
        self, filters: int, widths: Sequence[int], activation: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__({"filters": filters, "widths": list(widths), "activation": activation}, **kwargs)
        self.filters, self.widths = filters, tuple(widths)
        self.activation = keras.activations.get(activation)

    def build(self, input_shape: tuple[Any, ...]) -> None:
        self.kernels = []  # each [(tap, filter), input]
        for number, width in enumerate(self.widths):
            limit = (6 / (width * (input_shape[-1] + self.filters))) ** 0.5  # Glorot
            start = keras.initializers.RandomUniform(-limit, limit)
            self.kernels.append(
                self.add_weight((width * self.filters, input_shape[-1]), start, name=f"kernel_{number}")
            )
        self.bias = self.add_weight((len(self.widths) * self.filters,), "zeros", name="bias")

    def _taps(self, kernel: keras.Variable, sequences: Packed, wide: bool = False) -> tuple[Any, Any]:
        """What `_sums` adds."""
        projected, index = sequences.project(
            id(kernel), lambda rows: execution.product(_below_zero_row(rows), kernel.value, transpose_b=True)
        )
        width = kernel.shape[0] // self.filters
        return projected, _windows(index, sequences, width, max(self.widths) - 1, wide)


class Convolution(_Filters, SequenceLayer):
    """c_i = f(w·x[i : i + width] + b) around every step, the widths side by side."""

    def packed(self, sequences: Packed, training: bool = False) -> Packed:
        return sequences.holding(self._features(sequences, wide=False))

    def wide(self, sequences: Packed) -> Packed:
        """Every window that touches a sequence, so each grows by its widest filter less one."""
        return Packed(self._features(sequences, wide=True), sequences.lengths + max(self.widths) - 1)

    def _features(self, sequences: Packed, wide: bool) -> tf.Tensor:
        sums = [_sums(*self._taps(kernel, sequences, wide)) for kernel in self.kernels]
        return self.activation(tf.nn.bias_add(tf.concat(sums, 1), self.bias.value))

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (*input_shape[:2], len(self.widths) * self.filters)


class _ConvolutionPooling(_Filters, PoolingLayer):
    """Pools each width's sums before the bias and the activation are applied."""

    def _pooled(self, kernel: keras.Variable, sequences: Packed, training: bool) -> tf.Tensor:
        raise NotImplementedError

    def packed(self, sequences: Packed, training: bool = False) -> Pooled:
        pooled = tf.concat([self._pooled(kernel, sequences, training) for kernel in self.kernels], 1)
        filled = tf.cast(sequences.lengths > 0, tf.float32)[:, None]
        return Pooled(self.activation(pooled + self.bias.value) * filled)

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (input_shape[0], len(self.widths) * self.filters)


class ConvolutionAveragePooling(_ConvolutionPooling):
    """A linear `Convolution`, each feature's mean over time, and only then the activation."""

    def _pooled(self, kernel: keras.Variable, sequences: Packed, training: bool) -> tf.Tensor:
        return sequences.mean(_sums(*self._taps(kernel, sequences)))


class ConvolutionMaxPooling(_ConvolutionPooling):
    """`Convolution`, then each feature's maximum over time. The activation must not decrease anywhere."""

    def _pooled(self, kernel: keras.Variable, sequences: Packed, training: bool) -> tf.Tensor:
        if not training or execution.on_gpu():
            return _maxima(*self._taps(kernel, sequences), sequences)
        windows = _windows(sequences.index, sequences, kernel.shape[0] // self.filters, max(self.widths) - 1)
        return _peaks(_below_zero_row(sequences.rows), tf.convert_to_tensor(kernel.value), windows, sequences)


def _maxima(projected: tf.Tensor, windows: tf.Tensor, sequences: Packed) -> tf.Tensor:
    def whole() -> tf.Tensor:
        return segments.maximum(_sums(projected, windows), sequences.segments, sequences.count)

    def by_piece() -> tf.Tensor:
        sequence, _, sizes = segments.pieces(sequences.lengths, _PIECE)
        starts = tf.cumsum(sizes, exclusive=True)

        def part(rows: slice) -> list[tf.Tensor]:
            own = tf.gather(windows, segments.positions(starts[rows], sizes[rows]), axis=1)
            return [tf.math.segment_max(_sums(projected, own), segments.ids(sizes[rows]))]

        (peaks,) = by_cost(sizes, _PIECE, part, [tf.float32])
        peaks.set_shape([None, projected.shape[1] // windows.shape[0]])
        return segments.maximum(peaks, sequence, sequences.count)

    if execution.current().tables is None:  # only a graph with tables is sure to need no gradient
        return whole()
    apart = tf.function(by_piece, autograph=False, experimental_attributes={"_noinline": True})
    return tf.cond(tf.shape(windows)[1] > 4 * _PIECE, apart, whole)  # inlined, even unused ops take time


def _peaks(rows: tf.Tensor, kernel: tf.Tensor, windows: tf.Tensor, sequences: Packed) -> tf.Tensor:
    """Only a feature's winning window gets a gradient, so the backward products are sparse ones."""
    width, sequence, count = windows.shape[0], sequences.segments, sequences.count

    @tf.custom_gradient
    def convolve(rows: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, Any]:
        sums = _sums(execution.product(rows, kernel, transpose_b=True), windows)
        peaks = segments.maximum(sums, sequence, count)
        winners = tf.transpose(segments.argmax(tf.stop_gradient(sums), peaks, sequence))

        def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            slopes = tf.reshape(tf.transpose(upstream), [-1])
            live = tf.reshape(tf.where(slopes), [-1])  # (filter, sequence) that dropout and ReLU let through
            starts, filters = tf.gather(tf.reshape(winners, [-1]), live), live // tf.cast(count, tf.int64)
            words = tf.concat([tf.gather(tap, starts) for tap in tf.unstack(windows)], 0)
            kernel_rows = tf.concat([filters + tap * sums.shape[1] for tap in range(width)], 0)
            by_tap = tf.raw_ops.SparseTensorToCSRSparseMatrix(
                indices=tf.transpose(tf.stack([kernel_rows, tf.cast(words, tf.int64)])),
                values=tf.concat([tf.gather(slopes, live)] * width, 0),
                dense_shape=tf.stack([kernel.shape[0], tf.shape(rows, tf.int64)[0]]),
            )
            by_word = tf.raw_ops.SparseMatrixTranspose(input=by_tap, type=tf.float32)
            return (
                tf.reshape(tf.raw_ops.SparseMatrixMatMul(a=by_word, b=kernel), tf.shape(rows)),
                tf.reshape(tf.raw_ops.SparseMatrixMatMul(a=by_tap, b=rows), kernel.shape),
            )

        return peaks, gradient

    return convolve(rows, kernel)
