"""A large batch in parts that run side by side, inside a graph."""

import wordzoo.runtime  # noqa: F401  # isort: skip
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from wordzoo import segments

PART_POSITIONS = 1 << 13

_AT_ONCE = 4


def in_parts(
    sizes: tf.Tensor, compute: Callable[[slice], list[tf.Tensor]], dtypes: list[tf.DType]
) -> list[tf.Tensor]:
    """`compute` on at least one run of `sizes` rows, joined. It may read weights, but must change nothing."""
    count, ends = tf.size(sizes), tf.cumsum(sizes)

    def run(part: tf.Tensor, results: list[tf.TensorArray]) -> Any:
        computed = compute(slice(ends[part] - sizes[part], ends[part]))
        return part + 1, [result.write(part, new) for result, new in zip(results, computed, strict=True)]

    results = [tf.TensorArray(dtype, count, infer_shape=False) for dtype in dtypes]
    # TensorFlow orders every read of a weight or table before the next iteration, unless this is off.
    graph = tf.compat.v1.get_default_graph()
    ordered, graph._add_control_dependencies = graph._add_control_dependencies, False
    try:
        _, results = tf.while_loop(
            lambda part, _: part < count, run, (0, results), parallel_iterations=_AT_ONCE
        )
    finally:
        graph._add_control_dependencies = ordered
    return [result.concat() for result in results]


def by_cost(
    costs: tf.Tensor, part_cost: int, compute: Callable[[slice], list[tf.Tensor]], dtypes: list[tf.DType]
) -> list[tf.Tensor]:
    """`in_parts` that cost about `part_cost` each, so that the memory in use does not follow the batch."""
    _, _, counts = tf.unique_with_counts(tf.cumsum(tf.cast(costs, tf.int64), exclusive=True) // part_cost)
    counts = tf.pad(counts, [[0, 1 - tf.minimum(tf.size(counts), 1)]])  # an empty batch is one empty part
    return in_parts(counts, compute, dtypes)


def by_size(
    texts: tf.Tensor, part_bytes: int, compute: Callable[[slice], list[tf.Tensor]], dtypes: list[tf.DType]
) -> list[tf.Tensor]:
    return by_cost(tf.strings.length(texts) + 16, part_bytes, compute, dtypes)


def in_windows(
    lengths: tf.Tensor, size: int, margin: int, compute: Callable[..., tf.Tensor], dtype: tf.DType
) -> tf.Tensor:
    """A row for each flat position, in parts that can be smaller than a sequence.

    `compute(positions, lengths)` gets windows of up to `size` positions, with `margin` more on either side.
    """
    sequence, skipped, own = segments.pieces(lengths, size)
    before = tf.minimum(skipped, margin)
    sizes = before + tf.minimum(tf.gather(lengths, sequence) - skipped, own + margin)
    starts = tf.gather(tf.cumsum(lengths, exclusive=True), sequence) + skipped - before

    def part(rows: slice) -> list[tf.Tensor]:
        computed = compute(segments.positions(starts[rows], sizes[rows]), sizes[rows])
        kept = segments.positions(tf.cumsum(sizes[rows], exclusive=True) + before[rows], own[rows])
        return [tf.gather(computed, kept)]

    return by_cost(sizes, PART_POSITIONS, part, [dtype])[0]
