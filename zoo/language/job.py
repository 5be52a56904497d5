"""Language modelling as the runner sees it."""

import math
from typing import Any

import numpy as np

from wordzoo.layers import execution


class LanguageJob:
    """What the papers' jobs share. Each implements `wordzoo.training.job.Job`."""

    def __init__(self, model: Any, valid: list[str]) -> None:
        self.model, self.settings, self._valid = model, model.settings, valid
        self.lanes = 1 if execution.on_gpu() else 2

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.array_split(rows, self.lanes)

    def shuffled(self, count: int, random: np.random.Generator) -> list[np.ndarray]:
        return np.array_split(random.permutation(count), math.ceil(count / self.settings.batch_size))

    def validate(self) -> tuple[tuple[float, float], dict[str, float]]:
        perplexity = self.model.perplexity(self._valid)
        return (-perplexity, 0.0), {"perplexity": perplexity}
