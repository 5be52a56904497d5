"""The devices and worker processes of one training job."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf

from wordzoo.errors import UserError

STRATEGIES = ("auto", "one_device", "mirrored", "multi_worker")


class Cluster:
    """A `tf.distribute` strategy. The chief, worker 0, writes all files and makes all decisions."""

    def __init__(self, strategy: tf.distribute.Strategy, worker: int = 0, device: str | None = None) -> None:
        self.strategy, self.is_chief, self._device = strategy, worker == 0, device
        self.replicas = strategy.num_replicas_in_sync
        local = len(strategy.extended.worker_devices) if self.replicas > 1 else 1
        self.local_replicas = range(worker * local, (worker + 1) * local)
        self.several_workers = local < self.replicas

    def scope(self) -> Any:
        """Where a model's variables must be made."""
        return self.strategy.scope() if self.replicas > 1 else self.placed()

    def placed(self) -> Any:
        """Where a training step must run."""
        return tf.device(self._device) if self._device else nullcontext()

    def from_chief(self, array: np.ndarray) -> np.ndarray:
        """The chief's value of an array that has the same shape on every worker."""
        if not self.several_workers:
            return array
        values = [np.zeros_like(array) if replica else array for replica in self.local_replicas]
        parts = iter(values)
        spread = self.strategy.experimental_distribute_values_from_function(
            lambda _: tf.constant(next(parts))
        )
        return self.strategy.reduce("SUM", spread, axis=None).numpy()


def _device_names(devices: Sequence[str]) -> list[str]:
    """`1` means `GPU:1`. None given means every visible GPU, or else the CPU."""
    present = [device.name.removeprefix("/device:") for device in tf.config.list_logical_devices()]
    names = [f"GPU:{device}" if str(device).isdigit() else device.upper().lstrip("/") for device in devices]
    for name in names:
        if name not in present or names.count(name) > 1:
            raise UserError(
                f"The device {name} is absent or named twice; this machine has {', '.join(present)}."
            )
    return names or [name for name in present if name.startswith("GPU")] or present[:1]


@cache  # a process can join its cluster only once
def _workers() -> Cluster:
    try:
        resolver = tf.distribute.cluster_resolver.TFConfigClusterResolver()
        jobs = resolver.cluster_spec().as_dict()
        jobs[resolver.task_type][resolver.task_id]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UserError(
            "--strategy=multi_worker needs TF_CONFIG, with a cluster and this worker's task in it."
        ) from None
    worker = resolver.task_id + (len(jobs.get("chief", ())) if resolver.task_type == "worker" else 0)
    return Cluster(tf.distribute.MultiWorkerMirroredStrategy(resolver), worker)


@cache  # a second strategy would reuse the first one's collective keys, with other shapes
def _mirrored(names: tuple[str, ...]) -> Cluster:
    return Cluster(tf.distribute.MirroredStrategy([f"/{name}" for name in names]))


def make_cluster(strategy: str = "auto", devices: Sequence[str] = ()) -> Cluster:
    """Call it before any other TensorFlow operation: workers must meet first."""
    if strategy not in STRATEGIES:
        raise UserError(f"There is no strategy '{strategy}'; choose from {', '.join(STRATEGIES)}.")
    if strategy == "multi_worker":
        if devices:
            raise UserError(
                "With several workers, pick each one's GPUs by CUDA_VISIBLE_DEVICES, not --devices."
            )
        return _workers()
    if strategy == "auto" and os.environ.get("TF_CONFIG"):
        return _workers()
    names = _device_names(devices)
    if strategy == "one_device" and len(devices) > 1:
        raise UserError("--strategy=one_device takes a single device in --devices.")
    if strategy == "one_device" or len(names) == 1:
        return Cluster(tf.distribute.get_strategy(), device=names[0] if devices else None)
    return _mirrored(tuple(names))
