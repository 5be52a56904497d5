"""Levy, Goldberg and Dagan 2015: counts, with word2vec's subsampling, window, smoothing and shift."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from wordzoo.embeddings.embedder import Embedder, Material
from wordzoo.embeddings.objective import read_words
from wordzoo.embeddings.sampling import keep_chances, subsampled
from wordzoo.embeddings.settings import WindowSettings
from wordzoo.errors import UserError
from wordzoo.text.spool import Stream
from wordzoo.threads import mapped
from wordzoo.vectors.counted import count_pairs, factorized, positive_pmi

_BLOCK_PIECES = 1024


@dataclass(frozen=True)
class PpmiSvdSettings(WindowSettings):
    PAPER: ClassVar[dict[str, Any]] = {"dimensions": 500, "subsample": 0.00001}
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("power",)

    negatives: int = 1  # k, where log k is taken off the PMI as skip-gram does; the SVD does best without
    power: float = 0.5  # of the singular values in a vector
    max_words: int = 100000


def window_counts(stream: Stream, settings: Any, seed: int) -> Any:
    """[words, words], weighted as word2vec's window is."""
    keep, shape = keep_chances(stream.counts, settings.subsample), (len(stream.counts),) * 2

    def count(first: int) -> Any:
        entries = stream.read(range(first, min(first + _BLOCK_PIECES, stream.pieces)))
        ids, texts = subsampled(entries, keep, np.random.default_rng([seed, first])).T
        counts = count_pairs(ids[:0], ids[:0], shape)
        for gap in range(1, settings.window + 1):
            inside = texts[:-gap] == texts[gap:]
            counts += (1 - (gap - 1) / settings.window) * count_pairs(
                ids[:-gap][inside], ids[gap:][inside], shape
            )
        return counts

    forward: Any = sum(mapped(count, range(0, stream.pieces, _BLOCK_PIECES)))
    return forward + forward.T


class PpmiSvd(Embedder):
    """M = max(0, log p(c | w) / p_α(c) − log k) ≈ U Σ Vᵀ;  vectors = U Σᵖ."""

    settings_class = PpmiSvdSettings

    @classmethod
    def with_vectors(cls, settings: Any, dimensions: int) -> Any:
        raise UserError("ppmi_svd only counts, so it takes no --vectors.")

    @classmethod
    def learn(cls, material: Material, settings: Any) -> "PpmiSvd":
        model, stream = read_words(cls, material, settings)
        matrix = positive_pmi(
            window_counts(stream, settings, material.seed), settings.smoothing, settings.negatives
        )
        if not matrix.nnz:
            raise UserError("No two words occur together more often than by chance; give more text.")
        model.vectors.assign(factorized(matrix, settings.dimensions, settings.power, iterations=4))
        return model
