"""What a task gives the runner."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
import tensorflow as tf


class Job(Protocol):
    """A model with its data. `rows` are always positions in the training data."""

    model: Any
    batch_spec: Any  # the tensor specs of what `batch` returns
    lanes: int  # parts of a batch that run side by side, because one time loop keeps only one core busy

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        """The rows of every global batch of one epoch. Each epoch has the same number."""

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        """The rows of each lane. Some may be empty."""

    def batch(self, rows: np.ndarray) -> Any:
        """Arrays for `loss`."""

    def units(self, rows: np.ndarray) -> int:
        """What the summed loss of a global batch is divided by: its texts, or its tokens."""

    def loss(self, batch: Any) -> Any:
        """The sum over the batch, in training mode."""

    def validate(self) -> tuple[tuple[float, float], dict[str, float]]:
        """A merit, where higher is better, and scores to show, the selected metric first."""


@runtime_checkable
class CarryingJob(Protocol):
    """A `Job` that hands a state from step to step. `loss` also gives its rows of it, among zeros."""

    carried: tf.Variable


@runtime_checkable
class RoutingJob(Protocol):
    """A `Job` whose batches go through one of several networks, and update that one's weights only."""

    routes: list[Callable[[Any], Any]]  # each network's `loss`

    def route_of(self, rows: np.ndarray) -> int:
        """The network of a batch."""


class UpdateJob(Protocol):
    """A model that takes its own steps, a block of them at a time."""

    model: Any
    tables: dict[str, tf.Variable]  # all that changes
    epochs: int
    blocks_per_epoch: int
    lanes: int  # blocks that one update can take

    def update(self, blocks: Sequence[int], paces: tuple[float, float]) -> tuple[float, float]:
        """Learn from those blocks while the schedule moves between `paces`: the loss and its terms."""

    def finish(self) -> None:
        """Called once, after the last update."""
