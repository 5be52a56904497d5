"""Faruqui and Dyer 2014, and for many languages Ammar et al. 2016: canonical correlation."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from wordzoo.crosslingual.dictionary import Mapped, MappingSettings


@dataclass(frozen=True)
class CcaSettings(MappingSettings):
    PAPER: ClassVar[dict[str, Any]] = {"refinements": 0, "power": 0.0}
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("power",)

    kept: float = 0.8  # the share of the directions that stay, the best correlated first
    power: float = 1.0  # each direction is weighted by its correlation to this power


def canonical(
    left: np.ndarray, right: np.ndarray, settings: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The directions of either side that correlate best, at variance 1, and their weights."""
    whitening = []
    for side in (left, right):
        variances, basis = np.linalg.eigh(np.cov(side.T, bias=True))
        whitening.append(basis / np.sqrt(variances.clip(0) + 1e-4 * variances.mean()))
    covariance = (left - left.mean(0)).T @ (right - right.mean(0)) / len(left)
    first, correlations, second = np.linalg.svd(
        whitening[0].T @ covariance @ whitening[1], full_matrices=False
    )
    count = max(round(settings.kept * len(correlations)), 1)
    return (
        whitening[0] @ first[:, :count],
        whitening[1] @ second.T[:, :count],
        correlations[:count] ** settings.power,
    )


class Cca(Mapped):
    """Both languages move, into the space of their canonical directions."""

    settings_class = CcaSettings
    most_languages = 2

    @classmethod
    def maps(cls, pivot: np.ndarray, other: np.ndarray, settings: Any) -> tuple[np.ndarray, np.ndarray]:
        first, second, weights = canonical(pivot, other, settings)
        return first * weights, second * weights


class MultiCca(Mapped):
    """Each language goes through the space that it shares with the first, back into the first's: E T T₁⁻¹."""

    settings_class = CcaSettings

    @classmethod
    def maps(cls, pivot: np.ndarray, other: np.ndarray, settings: Any) -> tuple[np.ndarray, np.ndarray]:
        first, second, weights = canonical(pivot, other, settings)
        return np.eye(pivot.shape[1]), (second * weights) @ (np.cov(pivot.T, bias=True) @ first).T
