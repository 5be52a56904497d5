"""Guo et al. 2015, "Cross-lingual Dependency Parsing Based on Distributed Representations"."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from sklearn.preprocessing import normalize

from wordzoo.crosslingual.aligned import Aligned
from wordzoo.crosslingual.bitext import Bitext, BitextSettings
from wordzoo.crosslingual.links import link_counts
from wordzoo.errors import UserError
from wordzoo.vectors import WordVectors
from wordzoo.vectors.languages import by_rarity

_WORDS_AT_ONCE = 1000


@dataclass(frozen=True)
class GuoSettings(BitextSettings):
    # a word with no link takes the mean of the linked words spelled at most so differently
    edit_distance: int = 1


class GuoProjection(Aligned):
    """v(target) = Σ c(target, source) v(source) / Σ c, where c counts links. The source keeps its vectors."""

    settings_class = GuoSettings
    takes = ("vectors", "unlabelled", "links")

    @classmethod
    def learn(cls, material: Any, settings: Any) -> "GuoProjection":
        bitext = Bitext(material, settings)
        if len(material.vectors) != 1 or not material.vectors.keys() <= set(bitext.vocabulary.languages):
            raise UserError("guo_projection needs --vectors for one language of its pairs, as in en=runs/en.")
        ((language, given),) = material.vectors.items()
        source, matrix = (
            by_rarity(given, centred=True),
            np.zeros((len(bitext.counts), given.dimension), np.float32),
        )
        rows = np.array([given.find(word) for word in bitext.by_language(matrix)[language].words])
        matrix[bitext.vocabulary.ids_in(language)] = source.units[rows] * (rows >= 0)[:, None]
        projected = normalize(link_counts(material, bitext, settings).multiply(matrix.any(1)), "l1") @ matrix
        others = {code: own for code, own in bitext.by_language(projected).items() if code != language}
        spread = {code: by_rarity(_spread(own, settings.edit_distance)) for code, own in others.items()}
        return cls.from_languages({language: source} | spread, settings)


def _spread(vectors: WordVectors, distance: int) -> WordVectors:
    """Without the words that still have no vector."""
    words, matrix = np.array(vectors.words, object), vectors.matrix.copy()
    linked, missing = np.flatnonzero(matrix.any(1)), np.flatnonzero(~matrix.any(1))
    for part in np.array_split(missing, len(missing) // _WORDS_AT_ONCE + 1):
        distances = process.cdist(
            words[part],
            words[linked],
            scorer=Levenshtein.distance,
            score_cutoff=distance,
            dtype=np.uint8,
            workers=-1,
        )
        near = (distances <= distance).astype(np.float32)
        matrix[part] = near @ matrix[linked] / np.maximum(near.sum(1, keepdims=True), 1)
    return WordVectors(words[matrix.any(1)].tolist(), matrix[matrix.any(1)])
