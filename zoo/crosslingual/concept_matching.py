"""Pappas et al. 2016, "Multilingual Visual Sentiment Concept Matching"."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal

import numpy as np

from wordzoo.crosslingual.aligned import Aligned
from wordzoo.crosslingual.concept_scores import Cooccurrences, clustered, score_concepts
from wordzoo.embeddings.settings import VectorSettings
from wordzoo.errors import UserError
from wordzoo.settings import Settings
from wordzoo.text.inputs import strings_of
from wordzoo.text.languages import known_code
from wordzoo.vectors import WordVectors
from wordzoo.vectors.languages import joined
from wordzoo.vectors.word_vectors import Neighbors


@dataclass(frozen=True)
class ConceptSettings(VectorSettings):
    composition: Literal["sum", "token"] = "sum"  # token: a concept needs a vector of its own, as old_boat
    neighbors: int = 10  # concepts whose sentiments predict another's


def concept_vectors(vectors: WordVectors, concepts: Sequence[str], composition: str) -> np.ndarray:
    """Zeros for a concept with a word that has no vector."""
    rows = (
        [
            vectors.find(word)
            for word in (concept.replace("_", " ").split() if composition == "sum" else [concept])
        ]
        for concept in concepts
    )
    sums = [vectors.units[own].sum(0) * (min(own, default=-1) >= 0) for own in rows]
    return np.array(sums, np.float32).reshape(-1, vectors.dimension)


class ConceptMatching(Aligned):
    """Aligned word vectors, with concepts of each language and their sentiments."""

    settings_class = ConceptSettings
    reads = "concepts"
    takes = ("vectors",)

    def __init__(
        self,
        words: Sequence[str],
        settings: Settings | Mapping[str, Any] | None = None,
        phrases: Sequence[Sequence[str]] = (),
        concepts: Mapping[str, float] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(words, settings, phrases, **kwargs)
        self.names, self.sentiments = tuple(concepts or ()), np.array(list((concepts or {}).values()))

    @classmethod
    def learn(cls, material: Any, settings: Any) -> "ConceptMatching":
        kept: dict[str, float] = {}
        for language, own in material.concepts.items():
            found = concept_vectors(
                material.vectors[known_code(language, list(material.vectors))],
                list(own),
                settings.composition,
            )
            kept |= {
                f"{language}:{name}": own[name]
                for name, vector in zip(own, found, strict=True)
                if vector.any()
            }
            logging.getLogger("wordzoo").info(
                "The vectors cover %d of %d concepts in %s.", found.any(1).sum(), len(own), language
            )
        if len(kept) < 2:
            raise UserError("The vectors cover fewer than two of the concepts.")
        return cls.of(joined(material.vectors), settings, concepts=kept)

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "concepts": dict(zip(self.names, self.sentiments.tolist(), strict=True)),
        }

    def concepts(self) -> WordVectors:
        """Named as in `fr:vieux bateau`."""
        names = [name.partition(":") for name in self.names]
        parts = [
            self._composed([name for _, _, name in run], language)
            for language, run in groupby(names, itemgetter(0))
        ]
        return WordVectors(list(self.names), np.concatenate(parts))

    def _composed(self, concepts: Any, language: str) -> np.ndarray:
        return concept_vectors(
            self.word_vectors(language), list(strings_of(concepts)), self.settings.composition
        )

    def match(
        self, concepts: Any, language: str, target_language: str | None = None, count: int = 5
    ) -> list[Neighbors]:
        """The nearest known concepts, in one language or in any; none for a concept that has no vector."""
        known = self.concepts()
        known = (
            known
            if target_language is None
            else known.of_language(known_code(target_language, self.languages))
        )
        return [
            known.neighbors(vector, count) if vector.any() else []
            for vector in self._composed(concepts, language)
        ]

    def sentiment(self, concepts: Any, language: str) -> list[float | None]:
        """The mean sentiment of the nearest known concepts."""
        own = dict(zip(self.names, self.sentiments, strict=True))
        matches = self.match(concepts, language, count=self.settings.neighbors)
        return [float(np.mean([own[name] for name, _ in found])) if found else None for found in matches]

    def clusters(self, count: int | None = None, seed: int = 0) -> np.ndarray:
        """The k-means cluster of each of `names`."""
        return clustered(self.concepts(), count, seed)

    def score_concepts(
        self, clusters: int | None = None, cooccurrences: Cooccurrences | None = None
    ) -> dict[str, Any]:
        return score_concepts(
            self.concepts(), self.sentiments, self.settings.neighbors, clusters, cooccurrences
        )
