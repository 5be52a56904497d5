"""What a task gives the runner."""

from typing import Any, Protocol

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

    def loss(self, batch: Any) -> tf.Tensor:
        """The sum over the batch, in training mode."""

    def validate(self) -> tuple[tuple[float, float], dict[str, float]]:
        """A merit, where higher is better, and scores to show, the selected metric first."""
