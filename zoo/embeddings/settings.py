"""The settings that the papers on vectors share."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from wordzoo.settings import Settings


@dataclass(frozen=True)
class VectorSettings(Settings):
    dimensions: int = 100  # of a vector
    tokens: Literal["words", "spaces"] = "words"  # spaces: the text is tokenised already; letter case stays


@dataclass(frozen=True)
class CountSettings(VectorSettings):
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("subsample",)

    min_count: int = 5  # occurrences that a word needs
    max_words: int = 1000000  # the commonest that are kept
    subsample: float = 0.001  # words above this share of the corpus are thinned out; 0 for none
    smoothing: float = 0.75  # the power of the counts by which noise words are drawn
    negatives: int = 5  # noise words for each pair that is seen


@dataclass(frozen=True)
class WindowSettings(CountSettings):
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("phrases",)

    window: int = 5  # words on either side; nearer ones count more
    phrases: int = 0  # passes that join frequent pairs, as in new_york; each doubles the longest phrase
    phrase_threshold: float = 50.0  # how many times more often than by chance a pair must occur


@dataclass(frozen=True)
class DescentSettings(CountSettings):
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("min_steps", "threads")

    epochs: int = 5  # passes over the corpus
    # a small corpus gets more epochs, up to 100 or this many steps; --epochs turns it off
    min_steps: int = 20000
    learning_rate: float = 0.025  # at the start; it falls to 0
    threads: int = 0  # 0 for every core; a seed gives the same vectors at the same number
