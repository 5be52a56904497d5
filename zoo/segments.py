"""Operations on flat values [positions, ...] that consecutive `lengths` cut into sequences."""

import wordzoo.runtime  # noqa: F401  # isort: skip
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

_BLOCK = 32  # positions


def spans(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """start up to start + size, for all of them, joined."""
    return np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)


def ranges(bounds: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """bounds[row] up to bounds[row + 1], for all rows, joined."""
    return spans(bounds[rows], bounds[rows + 1] - bounds[rows])


def ids(lengths: tf.Tensor) -> tf.Tensor:
    """The sequence that each position belongs to: [2, 0, 1] gives [0, 0, 2]."""
    total = tf.reduce_sum(lengths)
    endings = tf.math.unsorted_segment_sum(tf.ones_like(lengths), tf.cumsum(lengths), total + 1)
    return tf.cumsum(endings[:total])


def steps(lengths: tf.Tensor, segments: tf.Tensor) -> tf.Tensor:
    """Each position's place in its own sequence."""
    return tf.range(tf.size(segments)) - tf.gather(tf.cumsum(lengths, exclusive=True), segments)


def positions(starts: tf.Tensor, sizes: tf.Tensor) -> tf.Tensor:
    """`spans`, in a graph."""
    span = ids(sizes)
    return tf.gather(starts, span) + steps(sizes, span)


def pieces(lengths: tf.Tensor, size: int) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Cut after every `size` positions: each piece's sequence, its start in that, and its length."""
    cuts = (lengths + size - 1) // size
    sequence = ids(cuts)
    skipped = size * steps(cuts, sequence)
    return sequence, skipped, tf.minimum(tf.gather(lengths, sequence) - skipped, size)


def counts(segments: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """The inverse of `ids`."""
    return tf.math.unsorted_segment_sum(tf.ones_like(segments), segments, count)


def run_lengths(starts: tf.Tensor) -> tf.Tensor:
    """The lengths of the sequences that open where `starts` is true."""
    flags = tf.cast(starts, tf.int32)
    return counts(tf.cumsum(flags) - 1, tf.reduce_sum(flags))


def in_order(rows: list[tf.Tensor], parts: Sequence[tf.Tensor]) -> tf.Tensor:
    """The results of a partition, joined, each at the row that it came from."""
    return tf.gather(tf.concat(parts, 0), tf.math.invert_permutation(tf.concat(rows, 0)))


def _with_trailing_empties(reduced: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    padding = [[0, count - tf.shape(reduced)[0]]] + [[0, 0]] * (reduced.shape.rank - 1)
    return tf.ensure_shape(tf.pad(reduced, padding), [None, *reduced.shape[1:]])


def total(values: tf.Tensor, segments: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """Each sequence's sum."""
    return _with_trailing_empties(tf.math.segment_sum(values, segments), count)


def weighted_rows(
    rows: tf.Tensor, index: tf.Tensor, weights: tf.Tensor, segments: tf.Tensor, count: tf.Tensor
) -> tf.Tensor:
    """Each sequence's sum of weights × rows[index], without making that array."""
    cells = tf.cast(tf.stack([segments, index], 1), tf.int64)
    shape = tf.cast(tf.stack([count, tf.shape(rows)[0]]), tf.int64)
    sums = tf.sparse.sparse_dense_matmul(tf.SparseTensor(cells, weights, shape), rows)
    return tf.ensure_shape(sums, [None, rows.shape[1]])


def preceding(values: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """The sum of the rows [positions, width] before each in its sequence.

    Within a block it is one masked product, several times quicker than `tf.cumsum`, which joins the blocks.
    """
    size, width, place = tf.shape(values)[0], values.shape[1], tf.range(_BLOCK)
    spare, gaps = [0, -size % _BLOCK], place[:, None] - place
    blocks = tf.reshape(tf.pad(values, [spare, [0, 0]]), [-1, _BLOCK, width])
    before = tf.reshape(tf.pad(steps(lengths, ids(lengths)), [spare]), [-1, _BLOCK])
    inside = tf.cast((gaps > 0) & (gaps <= before[:, :, None]), values.dtype) @ blocks
    # Of each block's last sequence. float32 would round by the rest of the batch.
    tails = tf.cast(inside[:, -1] + blocks[:, -1], tf.float64)
    sums = tf.cumsum(tails, exclusive=True)
    first_block = (_BLOCK * tf.range(tf.shape(tails)[0]) - before[:, 0]) // _BLOCK
    carried = tf.cast(sums - tf.gather(sums, first_block), values.dtype)
    whole = inside + tf.cast(before > place, values.dtype)[:, :, None] * carried[:, None]
    return tf.reshape(whole, [-1, width])[:size]


def shifted(values: tf.Tensor, segments: tf.Tensor, gap: int) -> tf.Tensor:
    """The row of `values` [positions, width] `gap` before each position in its sequence, or zeros."""
    places = tf.range(tf.size(segments)) - gap
    other = tf.clip_by_value(places, 0, tf.size(segments) - 1)
    inside = tf.equal(other, places) & tf.equal(tf.gather(segments, other), segments)
    return tf.gather(values, other) * tf.cast(inside, values.dtype)[:, None]


def maximum(values: tf.Tensor, segments: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """Each sequence's maximum; 0 for an empty one."""
    return _with_trailing_empties(tf.math.segment_max(values, segments), count)


def argmax(values: tf.Tensor, peaks: tf.Tensor, segments: tf.Tensor) -> tf.Tensor:
    """The last position [sequences, features] at which each sequence reaches its `peaks`."""
    positions = tf.cast(tf.range(tf.size(segments)), tf.float32)[:, None]  # exact below 2^24
    reached = tf.cast(tf.equal(values, tf.gather(peaks, segments)), tf.float32)
    return tf.cast(maximum(reached * positions, segments, tf.shape(peaks)[0]), tf.int32)


def shares(values: tf.Tensor, segments: tf.Tensor) -> tf.Tensor:
    """Non-negative values scaled to sum to 1 in each sequence; all zeros stay zeros."""
    return tf.math.divide_no_nan(values, tf.gather(tf.math.segment_sum(values, segments), segments))


def softmax(scores: tf.Tensor, segments: tf.Tensor) -> tf.Tensor:
    """Softmax over the positions of each sequence."""
    peaks = tf.stop_gradient(tf.gather(tf.math.segment_max(scores, segments), segments))
    return shares(tf.exp(scores - peaks), segments)
