"""Faruqui et al. 2015, "Retrofitting Word Vectors to Semantic Lexicons"."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordzoo.embeddings.embedder import Embedder, Material
from wordzoo.embeddings.settings import VectorSettings
from wordzoo.errors import UserError
from wordzoo.vectors import WordVectors
from wordzoo.vectors.counted import count_pairs


@dataclass(frozen=True)
class RetrofitSettings(VectorSettings):
    iterations: int = 10  # of the update
    fidelity: float = 1.0  # the weight of a word's own vector against all its neighbours (the paper's alpha)


class Retrofit(Embedder):
    """qᵢ = (Σⱼ qⱼ / degree(i) + α q̂ᵢ) / (1 + α), from vectors q̂ of length 1."""

    settings_class = RetrofitSettings
    reads = "lexicon"

    @classmethod
    def needs_vectors(cls, settings: Any) -> bool:
        return True

    @classmethod
    def learn(cls, material: Material, settings: Any) -> "Retrofit":
        vectors: Any = material.vectors
        rows = np.array(
            [
                (vectors.find(word), vectors.find(other))
                for word, others in material.data.items()
                for other in others
            ],
            int,
        ).reshape(-1, 2)
        rows = rows[(rows >= 0).all(1) & (rows[:, 0] != rows[:, 1])]
        if not len(rows):
            raise UserError("The lexicon links no two words that have vectors.")
        links = count_pairs(rows[:, 0], rows[:, 1], (len(vectors),) * 2).sign()
        linked = np.flatnonzero(links.getnnz(1))
        logging.getLogger("wordzoo").info(
            "The lexicon has neighbours for %d of the %d words.", len(linked), len(vectors)
        )
        links, fitted = links[linked], vectors.units.copy()
        degrees, own = links.getnnz(1).astype(np.float32)[:, None], settings.fidelity * fitted[linked]
        for _ in range(settings.iterations):
            fitted[linked] = (links @ fitted / degrees + own) / (1 + settings.fidelity)
        return cls.of(WordVectors(vectors.words, fitted), settings)
