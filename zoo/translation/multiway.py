"""Firat et al. 2016, "Multi-Way, Multilingual Neural Machine Translation with a Shared Attention"."""

from dataclasses import dataclass
from typing import Any, ClassVar

from wordzoo.translation.multi_target import MultiTargetSettings
from wordzoo.translation.rnnsearch import RnnSearch
from wordzoo.translation.routed import Routed


@dataclass(frozen=True)
class MultiwaySettings(MultiTargetSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "pieces": 30000,
        "tied": False,
        "dimensions": 620,
        "units": 1000,
        "attention_units": 1200,
        "context_units": 1200,
        "learning_rate": 0.0002,
        "batch_size": 2000,
        "size_power": 0.0,
        "weight_decay": 0.0,
        "dropout": 0.0,
        "vector_dropout": 0.0,
        "label_smoothing": 0.0,
    }


class Multiway(Routed):
    """An encoder and a decoder for each language, and one attention, so weights grow with languages only."""

    settings_class = MultiwaySettings
    network = RnnSearch
    by_source = ("encoder",)
    by_all = ("attention", "bridge")
