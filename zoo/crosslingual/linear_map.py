"""Mikolov, Le and Sutskever 2013, "Exploiting Similarities among Languages for Machine Translation"."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from wordzoo.crosslingual.dictionary import Mapped, MappingSettings


@dataclass(frozen=True)
class LinearMapSettings(MappingSettings):
    PAPER: ClassVar[dict[str, Any]] = {"orthogonal": False, "refinements": 0}

    orthogonal: bool = True  # the map only rotates (Xing et al. 2015)


class LinearMap(Mapped):
    """W minimises Σ |W x − z|²."""

    settings_class = LinearMapSettings

    @classmethod
    def maps(cls, pivot: np.ndarray, other: np.ndarray, settings: Any) -> tuple[np.ndarray, np.ndarray]:
        if not settings.orthogonal:
            return np.eye(pivot.shape[1]), np.linalg.lstsq(other, pivot)[0]
        left, _, right = np.linalg.svd(other.T @ pivot, full_matrices=False)
        return np.eye(pivot.shape[1]), left @ right
