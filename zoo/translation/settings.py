"""The settings that all translators share. The defaults suit a laptop and some ten thousand pairs."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from wordzoo.errors import UserError
from wordzoo.settings import GradientSettings, Settings

WIDEST_BEAM = 256


@dataclass(frozen=True)
class SearchSettings(Settings):
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("length_penalty", "coverage_penalty")

    beam: int = 5  # hypotheses kept at each step; 1 is greedy search
    length_penalty: float = 1.0  # α: hypotheses are ranked by log p / ((5 + length) / 6)^α
    coverage_penalty: float = 0.0  # β: plus β Σ log min(attention that a source piece got, 1)

    def __post_init__(self) -> None:
        if self.beam > WIDEST_BEAM:
            raise UserError(f"The beam can be at most {WIDEST_BEAM} wide.")


@dataclass(frozen=True)
class TranslationSettings(SearchSettings, GradientSettings):
    WITH_MINUTES: ClassVar[dict[str, Any]] = {"epochs": 100}
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("likelihood_weight", "size_power")

    epochs: int = 20  # passes over the training data; 100 with --minutes
    min_steps: int = 1000
    batch_size: int = 1400  # target pieces a step, over all replicas
    learning_rate: float = 0.003
    word_learning_rate: float = 0.0
    weight_decay: float = 0.1
    clip_norm: float = 1.0
    patience: int = 0
    averaging: float = 0.99
    size_power: float = 0.3  # of several directions, each is drawn as its size to this power; 0 for equally

    vocabulary: Literal["subword", "word", "character"] = "subword"  # rare words are spelt out in all three
    pieces: int = 6000  # in a vocabulary
    joint: bool = True  # one vocabulary for both languages
    tied: bool = True  # the output layer is the target's vectors; if joint, the source's too
    max_length: int = 256  # training pairs with more pieces on a side are skipped and counted
    dimensions: int = 128  # of a piece's vector
    units: int = 256  # of a recurrent layer
    cell: Literal["gru", "gru_reset_before", "lstm", "rnn", "irnn"] = "gru"  # of all recurrent layers
    vector_dropout: float = 0.25  # on the pieces' vectors
    dropout: float = 0.3  # between layers, and before the output layer
    label_smoothing: float = 0.1  # probability spread over all pieces

    refine: bool = False  # GNMT's second stage: reward sampled translations by GLEU; needs --init_from
    samples: int = 5  # translations sampled for each pair in refinement
    likelihood_weight: float = 0.1  # of the usual loss in refinement
    refinement_rate: float = 0.0002  # the peak learning rate of refinement

    def peak_rate(self) -> float:
        return self.refinement_rate if self.refine else self.learning_rate
