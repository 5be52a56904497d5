"""Parallel and monolingual texts as ids of one vocabulary."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import scipy.sparse

from wordzoo import segments
from wordzoo.crosslingual.aligned import Supervision
from wordzoo.embeddings.objective import vocabulary_of
from wordzoo.embeddings.settings import VectorSettings
from wordzoo.text.counting import Chunk, tally, tokenized
from wordzoo.text.languages import LanguageVocabulary
from wordzoo.text.tokenizer import SPLITTERS
from wordzoo.vectors import WordVectors
from wordzoo.vectors.counted import count_pairs


@dataclass(frozen=True)
class BitextSettings(VectorSettings):
    dimensions: int = 128
    min_count: int = 3  # occurrences that a word needs
    max_words: int = 50000  # the commonest that are kept, of each language


@dataclass(frozen=True)
class Texts:
    """The known words of texts in one language."""

    language: str
    ids: np.ndarray
    bounds: np.ndarray  # [texts + 1]

    @property
    def count(self) -> int:
        return len(self.bounds) - 1

    def take(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Flat ids, and lengths."""
        return self.ids[segments.ranges(self.bounds, rows)], self.bounds[rows + 1] - self.bounds[rows]

    def matrix(self, words: int) -> scipy.sparse.csr_matrix:
        """Counts [texts, words]."""
        return count_pairs(
            np.repeat(np.arange(self.count), np.diff(self.bounds)), self.ids, (self.count, words)
        )


class Bitext:
    """`sides` has two `Texts` for each parallel corpus, as has `valid`; `extra` has the other corpora."""

    def __init__(self, given: Supervision, settings: Any) -> None:
        self._split = SPLITTERS[settings.tokens]
        corpora = [
            side
            for pairs in given.pairs
            for side in zip(pairs.languages, (pairs.sources, pairs.targets), strict=True)
        ]
        parts = [(language, self._chunks(texts)) for language, texts in [*corpora, *given.texts.items()]]
        by_language: dict[str, list[Chunk]] = defaultdict(list)
        for language, chunks in parts:
            by_language[language] += chunks
        words = {language: vocabulary_of(tally(chunks), settings) for language, chunks in by_language.items()}
        self.vocabulary = LanguageVocabulary(
            [f"{language}:{word}" for language, own in words.items() for word in own]
        )
        self._words = words
        encoded = [self._encoded(*part) for part in parts]
        self.sides = list(zip(encoded[: len(corpora) : 2], encoded[1 : len(corpora) : 2], strict=True))
        self.extra = encoded[len(corpora) :]
        self.counts = np.bincount(
            np.concatenate([texts.ids for texts in encoded]), minlength=len(self.vocabulary)
        )
        self.valid = [
            [
                self._encoded(language, self._chunks(texts))
                for language, texts in zip(pairs.languages, (pairs.sources, pairs.targets), strict=True)
            ]
            for pairs in given.valid
        ]

    def _chunks(self, texts: Iterable[str]) -> list[Chunk]:
        return list(tokenized(filter(str.strip, texts), self._split))

    def _encoded(self, language: str, chunks: list[Chunk]) -> Texts:
        known = dict(
            zip(map(str.encode, self._words[language]), self.vocabulary.ids_in(language), strict=True)
        )
        ids = np.concatenate(
            [
                np.array([known.get(token, 0) for token in chunk.distinct], np.int32)[chunk.positions]
                for chunk in chunks
            ]
        )
        ends = np.cumsum(list(chain([0], *(chunk.lengths for chunk in chunks))))
        return Texts(language, ids[ids > 0], np.append(0, np.cumsum(ids > 0))[ends])

    def by_language(self, matrix: np.ndarray) -> dict[str, WordVectors]:
        """From a row for each id."""
        return {
            language: WordVectors(words, matrix[self.vocabulary.ids_in(language)])
            for language, words in self._words.items()
        }
