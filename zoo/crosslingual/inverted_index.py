"""Søgaard et al. 2015, "Inverted Indexing for Cross-Lingual NLP"."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.preprocessing import normalize

from wordzoo.crosslingual.aligned import Aligned
from wordzoo.crosslingual.bitext import Bitext, BitextSettings
from wordzoo.vectors.counted import count_pairs, factorized
from wordzoo.vectors.languages import by_rarity


@dataclass(frozen=True)
class InvertedIndexSettings(BitextSettings):
    dimensions: int = 300
    merge: int = 1  # consecutive pairs that make one document


class InvertedIndex(Aligned):
    """A word is the set of documents that it occurs in, in whichever language; an SVD shortens that."""

    settings_class = InvertedIndexSettings

    @classmethod
    def learn(cls, material: Any, settings: Any) -> "InvertedIndex":
        bitext = Bitext(material, settings)
        size = len(bitext.vocabulary)
        pairs = scipy.sparse.vstack(
            [left.matrix(size) + right.matrix(size) for left, right in bitext.sides], "csr"
        )
        rows = np.arange(pairs.shape[0])
        index = (
            (count_pairs(rows // settings.merge, rows, (rows[-1] // settings.merge + 1, len(rows))) @ pairs)
            .sign()
            .T.tocsr()
        )
        # Rows of equal length would let the rarest words decide the SVD, and plain counts the commonest.
        index = (
            normalize(index)
            .multiply(np.maximum(index.getnnz(1), 1)[:, None].astype(np.float32) ** 0.25)
            .tocsr()
        )
        found = bitext.by_language(factorized(index, settings.dimensions, 0.0))
        return cls.from_languages(
            {code: by_rarity(own, centred=True) for code, own in found.items()}, settings
        )
