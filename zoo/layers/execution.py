"""Choices that whoever traces a graph makes for all the layers in it. None changes a model's weights."""

import uuid
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import tensorflow as tf


class DerivedTable(tf.saved_model.experimental.TrackableResource):
    """A matrix computed from weights. A SavedModel does not store it, but fills it while it loads."""

    def __init__(self, compute: Callable[[], tf.Tensor], shape: tuple[int, int]) -> None:
        super().__init__()
        self._compute, self._shape = compute, tuple(shape)
        self._name = f"derived_table_{uuid.uuid4().hex}"
        self._resource_handle = self._create_resource()

    def _create_resource(self) -> tf.Tensor:
        return tf.raw_ops.VarHandleOp(dtype=tf.float32, shape=list(self._shape), shared_name=self._name)

    def _initialize(self) -> None:
        tf.raw_ops.AssignVariableOp(resource=self.resource_handle, value=self._compute())

    def _destroy_resource(self) -> None:
        tf.raw_ops.DestroyResourceOp(resource=self.resource_handle, ignore_lookup_error=True)

    def refresh(self) -> None:
        """Follow the weights as they are now."""
        self._initialize()

    def read(self) -> tf.Tensor:
        table = tf.raw_ops.ReadVariableOp(resource=self.resource_handle, dtype=tf.float32)
        table.set_shape(list(self._shape))
        return table


@dataclass(frozen=True)
class Execution:
    """`tables`, if given, collects each layer's projection of the whole vocabulary, to look words up in."""

    gpu: bool | None = None  # None: whether one is visible
    bfloat16: bool = False
    tables: dict[Hashable, DerivedTable] | None = None


_CURRENT: ContextVar[Execution] = ContextVar("execution", default=Execution())  # noqa: B039  (frozen)


def current() -> Execution:
    return _CURRENT.get()


@contextmanager
def tracing(**choices: Any) -> Iterator[None]:
    """Change fields of `Execution` for the layers called inside."""
    token = _CURRENT.set(replace(current(), **choices))
    try:
        yield
    finally:
        _CURRENT.reset(token)


def traced(function: Callable[..., Any], *inputs: tf.TensorSpec, **choices: Any) -> Any:
    """A concrete function. For an export choose `gpu=False`: a cuDNN graph would not run on a CPU."""
    with tracing(**choices):
        return tf.function(function, autograph=False).get_concrete_function(*inputs)


def on_gpu() -> bool:
    chosen = current().gpu
    return bool(tf.config.get_visible_devices("GPU")) if chosen is None else chosen


def product(left: tf.Tensor, right: tf.Tensor, **transposed: bool) -> tf.Tensor:
    """A large matrix product: the one place where mixed precision applies."""
    dtype = tf.bfloat16 if current().bfloat16 else tf.float32
    return tf.cast(tf.matmul(tf.cast(left, dtype), tf.cast(right, dtype), **transposed), tf.float32)
