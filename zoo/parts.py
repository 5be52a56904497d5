"""A large batch in parts that run side by side, inside a graph."""

import wordzoo.runtime  # noqa: F401  # isort: skip
from collections.abc import Callable
from typing import Any

import tensorflow as tf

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


def by_size(
    texts: tf.Tensor, part_bytes: int, compute: Callable[[slice], list[tf.Tensor]], dtypes: list[tf.DType]
) -> list[tf.Tensor]:
    """`in_parts` of about `part_bytes` of text each, so that the memory in use does not follow the batch."""
    sizes = tf.cast(tf.strings.length(texts) + 16, tf.int64)
    _, _, counts = tf.unique_with_counts(tf.cumsum(sizes, exclusive=True) // part_bytes)
    counts = tf.pad(counts, [[0, 1 - tf.minimum(tf.size(counts), 1)]])  # an empty batch is one empty part
    return in_parts(counts, compute, dtypes)
