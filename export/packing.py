"""Weights stored as float16 or int8. They become float32 as they are restored, so no graph changes."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any

import tensorflow as tf

PRECISIONS = ("float32", "float16", "int8")

_LEAST_PACKED = 4096  # entries; smaller weights save little, and biases suffer most
_LEVELS = {"int8": 127.0, "float16": 1.0}


def is_packed(weight: Any, precision: str) -> bool:
    shape = tf.TensorShape(weight.shape)
    is_matrix = shape.rank > 1 and shape.num_elements() >= _LEAST_PACKED
    return precision != "float32" and weight.dtype == "float32" and is_matrix


def packed(matrix: tf.Tensor, precision: str) -> dict[str, tf.Tensor]:
    """Each row is scaled by its largest entry; in a narrow matrix, each column."""
    axis = -1 if matrix.shape[-1] >= 16 else 0
    scales = tf.reduce_max(tf.abs(matrix), axis, keepdims=True) / _LEVELS[precision]
    values = tf.math.divide_no_nan(matrix, scales)
    return {
        "values": tf.cast(tf.round(values) if precision == "int8" else values, precision),
        "scales": scales,
    }


def unpacked(part: Callable[[str], Any]) -> tf.Tensor:
    return tf.cast(part("values"), tf.float32) * part("scales")


class PackedWeight(tf.saved_model.experimental.TrackableResource):
    """Stands in for a variable in a SavedModel: the graphs that read the variable's handle get this one's."""

    def __init__(self, variable: tf.Variable, precision: str) -> None:
        super().__init__()
        self._resource_handle, self._shape, self._precision = variable.handle, list(variable.shape), precision
        self._name = f"packed_weight_{uuid.uuid4().hex}"

    def _create_resource(self) -> tf.Tensor:
        return tf.raw_ops.VarHandleOp(dtype=tf.float32, shape=list(self._shape), shared_name=self._name)

    def _serialize_to_tensors(self) -> dict[str, tf.Tensor]:
        matrix = tf.cond(  # the Python loader calls this before it restores, to learn the tensors' names
            tf.raw_ops.VarIsInitializedOp(resource=self.resource_handle),
            lambda: tf.raw_ops.ReadVariableOp(resource=self.resource_handle, dtype=tf.float32),
            lambda: tf.zeros(list(self._shape)),
        )
        return packed(tf.ensure_shape(matrix, list(self._shape)), self._precision)

    def _restore_from_tensors(self, stored: Mapping[str, tf.Tensor]) -> Any:
        matrix = tf.reshape(unpacked(stored.__getitem__), list(self._shape))
        return tf.raw_ops.AssignVariableOp(resource=self.resource_handle, value=matrix)
