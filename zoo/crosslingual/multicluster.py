"""Ammar et al. 2016, "Massively Multilingual Word Embeddings": multiCluster."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from wordzoo.crosslingual.aligned import Aligned
from wordzoo.crosslingual.bitext import Bitext
from wordzoo.crosslingual.dictionary import entries
from wordzoo.embeddings.embedder import Embedder, Material
from wordzoo.embeddings.settings import DescentSettings
from wordzoo.embeddings.word2vec import NegativeSampling
from wordzoo.errors import UserError
from wordzoo.text.spool import Stream
from wordzoo.vectors.languages import by_rarity


@dataclass(frozen=True)
class MulticlusterSettings(DescentSettings):
    window: int = 5  # words on either side
    # words; chains of ambiguous entries would otherwise join most of the vocabulary
    largest_cluster: int = 12
    max_words: int = 50000


def clusters_of(material: Any, bitext: Bitext, largest: int) -> np.ndarray:
    """Each id's cluster, from 0 for the unknown word."""
    spaces = bitext.by_language(bitext.counts[:, None])
    sets, words = DisjointSet(range(len(bitext.counts))), {code: own.rows for code, own in spaces.items()}
    for languages in combinations(spaces, 2):
        starts = [bitext.vocabulary.ids_in(language).start for language in languages]
        for pair in entries(material, *languages, words):
            rows = [spaces[language].find(word) for language, word in zip(languages, pair, strict=True)]
            ids = [start + row for start, row in zip(starts, rows, strict=True)]
            if min(rows) >= 0 and sum(map(sets.subset_size, ids)) <= largest:
                sets.merge(*ids)
    if sets.n_subsets == len(bitext.counts):
        raise UserError("No pair of the dictionary has both its words in the texts of --unlabelled.")
    return np.unique([sets[number] for number in range(len(bitext.counts))], return_inverse=True)[1]


class ClusterSkipGram(NegativeSampling):
    """Skip-gram on all the corpora at once, with each word replaced by its cluster."""

    def __init__(self, material: Any, settings: Any) -> None:
        self._bitext = Bitext(replace(material, pairs=[], valid=[]), settings)
        self._clusters = clusters_of(material, self._bitext, settings.largest_cluster)
        stream, first = Stream(self._clusters.max() + 1, None), 1
        for texts in self._bitext.extra:
            stream.append(
                self._clusters[texts.ids], np.repeat(first + np.arange(texts.count), np.diff(texts.bounds))
            )
            first += texts.count
        names = [str(number) for number in range(self._clusters.max())]
        super().__init__(Embedder(names, settings), stream, Material((), seed=material.seed))

    def result(self) -> Aligned:
        found = self._bitext.by_language(self.model.vectors.numpy()[self._clusters])
        return Multicluster.from_languages(
            {code: by_rarity(own, centred=True) for code, own in found.items()}, self.settings
        )


class Multicluster(Aligned):
    """Words that a dictionary links, directly or not, share one vector."""

    settings_class = MulticlusterSettings
    reads = "dictionary"
    takes = ("unlabelled",)

    @classmethod
    def learn(cls, material: Any, settings: Any) -> ClusterSkipGram:
        if len(material.texts) < 2:
            raise UserError("multicluster needs text in each language, as in --unlabelled=en=a.txt+fr=b.txt.")
        return ClusterSkipGram(material, settings)
