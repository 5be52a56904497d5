"""The frame of the methods that learn each language alone, and then tie them by a dictionary."""

import logging
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from wordzoo.crosslingual.aligned import Aligned, Supervision
from wordzoo.embeddings.settings import VectorSettings
from wordzoo.errors import UserError
from wordzoo.vectors import WordVectors
from wordzoo.vectors.languages import answers_of, by_rarity, csls

_INDUCED_AMONG = 10_000  # the commonest words of each language


@dataclass(frozen=True)
class MappingSettings(VectorSettings):
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("refinements",)

    dimensions: int = 100  # --vectors sets it
    refinements: int = 2  # rounds that add to the dictionary the words that are each other's nearest


def entries(given: Supervision, first: str, second: str, words: dict[str, Any]) -> list[Any]:
    """Between two languages, whichever way they were given. With no dictionary, the words spelled alike."""
    if not given.pairs:
        return [(word, word) for word in words[first] if word in words[second]]
    return [
        pair[::step]
        for pairs in given.pairs
        for step in (1, -1)
        if pairs.languages[::step] == (first, second)
        for pair in zip(pairs.sources, pairs.targets, strict=True)
    ]


def _mutual_nearest(left: WordVectors, right: WordVectors) -> np.ndarray:
    left, right = (
        WordVectors(own.words[:_INDUCED_AMONG], own.matrix[:_INDUCED_AMONG]) for own in (left, right)
    )
    forward, backward = (
        csls(own, other, np.arange(len(own)), 1)[0][:, 0] for own, other in ((left, right), (right, left))
    )
    mutual = np.flatnonzero(backward[forward] == np.arange(len(left)))
    return np.stack([mutual, forward[mutual]], 1)


class Mapped(Aligned):
    """A paper gives `maps`. The first language of --vectors is the one that each other is tied to."""

    settings_class = MappingSettings
    reads = "dictionary"
    takes = ("vectors",)
    most_languages: ClassVar[float] = np.inf

    @classmethod
    def maps(cls, pivot: np.ndarray, other: np.ndarray, settings: Any) -> tuple[np.ndarray, np.ndarray]:
        """For both sides, from the dictionary's rows. With three languages, the first must be fixed."""
        raise NotImplementedError

    @classmethod
    def learn(cls, material: Any, settings: Any) -> "Mapped":
        spaces = {
            code: WordVectors(own.words, by_rarity(own, centred=True).units)
            for code, own in material.vectors.items()
        }
        if not 2 <= len(spaces) <= cls.most_languages:
            count = "two" if cls.most_languages == 2 else "at least two"
            raise UserError(f"This model needs --vectors for {count} languages, as in en=runs/en,fr=runs/fr.")
        (pivot, base), *others = spaces.items()
        mapped: dict[str, WordVectors] = {}
        for language, own in others:
            answers = answers_of(
                base,
                own,
                entries(material, pivot, language, {code: space.rows for code, space in spaces.items()}),
            )
            seed = np.array(
                [(row, other) for row, right in answers.items() for other in sorted(right)]
            ).reshape(-1, 2)
            if len(seed) < 2:
                raise UserError(
                    f"Fewer than two pairs tie {pivot} to {language} and have vectors on both sides."
                )
            logging.getLogger("wordzoo").info("%d pairs tie %s to %s.", len(seed), pivot, language)
            rows = seed
            for done in range(settings.refinements + 1):
                maps = cls.maps(base.matrix[rows[:, 0]], own.matrix[rows[:, 1]], settings)
                left, right = (
                    WordVectors(space.words, space.matrix @ matrix)
                    for space, matrix in zip((base, own), maps, strict=True)
                )
                if done < settings.refinements:
                    rows = np.concatenate([seed, _mutual_nearest(left, right)])
            mapped |= {pivot: by_rarity(left), language: by_rarity(right)}
        return cls.from_languages(mapped, settings)
