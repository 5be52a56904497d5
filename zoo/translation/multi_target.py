"""Dong et al. 2015, "Multi-Task Learning for Multiple Language Translation"."""

from dataclasses import dataclass
from typing import Any, ClassVar

from wordzoo.translation.rnnsearch import RnnSearch, RnnSearchSettings
from wordzoo.translation.routed import Routed


@dataclass(frozen=True)
class MultiTargetSettings(RnnSearchSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "vocabulary": "word",
        "pieces": 30000,
        "tied": False,
        "dimensions": 1000,
        "units": 1000,
        "attention_units": 1000,
        "context_units": 0,
        "conditional": False,
        "cell": "gru_reset_before",
        "optimizer": "adadelta",
        "learning_rate": 1.0,
        "schedule": "constant",
        "size_power": 0.0,
        "weight_decay": 0.0,
        "dropout": 0.0,
        "vector_dropout": 0.0,
        "label_smoothing": 0.0,
    }

    pieces: int = 4000  # in each vocabulary
    joint: bool = False  # one vocabulary for all languages, instead of one for each


class MultiTarget(Routed):
    """One encoder; a decoder, with an attention of its own, for each language. They take turns to train."""

    settings_class = MultiTargetSettings
    network = RnnSearch
    by_all = ("encoder",)
