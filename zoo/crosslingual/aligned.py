"""What every cross-lingual model shares: one space for the words of all its languages."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from wordzoo.embeddings.embedder import Embedder
from wordzoo.pairs import Pairs
from wordzoo.text.inputs import strings_of
from wordzoo.text.languages import (
    Languages,
    LanguageVocabulary,
    known_code,
    marked,
    without_marks,
)
from wordzoo.text.tokenizer import Words
from wordzoo.vectors import WordVectors
from wordzoo.vectors.languages import joined, retrieval, score_dictionary, translations
from wordzoo.vectors.word_vectors import Neighbors

_LONGEST_ENTRY = 3  # mean words a side, up to which pairs are a dictionary


@dataclass(frozen=True)
class Supervision:
    """What ties the languages together, and what else is known of each."""

    pairs: list[Pairs]  # sentences, documents or words, as the model `reads`; each names its languages
    texts: Mapping[str, Any] = field(default_factory=dict)  # a corpus by language
    vectors: Mapping[str, WordVectors] = field(default_factory=dict)
    links: Any = None  # for each pair of `pairs[0]`
    concepts: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    valid: list[Pairs] = field(default_factory=list)
    seed: int = 0


class Aligned(Embedder):
    """A subclass gives `learn`, from a `Supervision`. A text's vector is the mean of its words'."""

    vocabulary_class = LanguageVocabulary
    vocabulary: LanguageVocabulary
    reads = "sentences"  # or "dictionary", or "concepts"
    takes: ClassVar[tuple[str, ...]] = ()  # of the options vectors, unlabelled and links

    @classmethod
    def from_languages(cls, vectors: Mapping[str, WordVectors], settings: Any) -> Any:
        return cls.of(joined(vectors), settings)

    @property
    def languages(self) -> tuple[str, ...]:
        return self.vocabulary.languages

    def description(self) -> dict[str, Any]:
        return {"words": {language: len(self.vocabulary.ids_in(language)) for language in self.languages}}

    def words_of(self, texts: tf.Tensor) -> Words:
        texts, languages = without_marks(texts)
        return self.split(texts)._replace(languages=languages)

    def embed(self, texts: Any, language: Languages = None) -> np.ndarray:
        return super().embed(marked(list(strings_of(texts)), language, self.languages))

    def word_vectors(self, language: str | None = None) -> WordVectors:
        """Of one language, or of all, spelled as in `fr:chat`."""
        vectors = super().word_vectors()
        return vectors if language is None else vectors.of_language(known_code(language, self.languages))

    def translate_words(
        self, words: Any, language: str, target_language: str, count: int = 5
    ) -> list[Neighbors]:
        """The likeliest translations of each word, by CSLS, with their cosines."""
        return translations(
            self.word_vectors(language), self.word_vectors(target_language), list(strings_of(words)), count
        )

    def score_pairs(self, pairs: Pairs) -> dict[str, Any]:
        """Word translation on a dictionary, and retrieval on sentences."""
        if np.mean([len(text.split()) for text in pairs.sources]) > _LONGEST_ENTRY:
            return self.score_retrieval(pairs)
        source, target = map(self.word_vectors, pairs.languages)
        return score_dictionary(source, target, list(zip(pairs.sources, pairs.targets, strict=True)))

    def score_retrieval(self, pairs: Pairs) -> dict[str, Any]:
        sides = map(self.embed, (pairs.sources, pairs.targets), pairs.languages)
        return {
            "retrieval": retrieval(*sides),
            "texts": len(pairs),
            "baseline": {"name": "chance", "retrieval": 1 / len(pairs)},
        }
