"""Everything that a user can ask of a training job."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wordzoo.datasets import ReadOptions
from wordzoo.errors import UserError


@dataclass(frozen=True)
class TrainOptions:
    """The flags of `wordzoo train`, which describe each field, less the model, the data and the folder."""

    set: Mapping[str, Any] = field(default_factory=dict)
    preset: str | None = None
    epochs: int | None = None
    minutes: float | None = None
    seed: int = 0
    split_seed: int = 0
    metric: str | None = None
    class_weights: str | Mapping[str, float] | None = None
    vectors: Any = None
    init_from: Any = None
    unlabelled: Any = None
    links: Any = None
    image_features: Any = None
    strategy: str = "auto"
    devices: tuple[str, ...] = ()
    mixed_precision: bool = False
    checkpoint_seconds: float = 30.0
    reading: ReadOptions = field(default_factory=ReadOptions)

    def __post_init__(self) -> None:
        if self.minutes is not None and not 0 < self.minutes < math.inf:
            raise UserError("--minutes must be above 0.")
        if not all(0 <= seed < 1 << 31 for seed in (self.seed, self.split_seed)):
            raise UserError("A seed must be between 0 and 2,147,483,647.")
        if self.preset not in (None, "paper"):
            raise UserError(f"There is no preset '{self.preset}'; the only one is 'paper'.")

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "TrainOptions":
        """From `wordzoo.train`'s keywords. One that is no option is taken as a setting of the model."""
        rest = dict(keywords)
        reading = read_options(_taken(rest, ReadOptions))
        own = _taken(rest, cls)
        own |= {"set": {**own.get("set", {}), **rest}, "devices": _several(own.get("devices"))}
        return cls(**{"reading": reading, **own})


def _taken(keywords: dict[str, Any], kind: Any) -> dict[str, Any]:
    taken = {item.name: keywords.pop(item.name, None) for item in dataclasses.fields(kind)}
    return {name: value for name, value in taken.items() if value is not None}


def _several(value: Any) -> tuple[str, ...]:
    return tuple(map(str, value if isinstance(value, list | tuple) else [] if value is None else [value]))


def read_options(keywords: Mapping[str, Any]) -> ReadOptions:
    """`ReadOptions`, where one column need not be given as a list."""
    given: dict[str, Any] = {name: value for name, value in keywords.items() if value is not None}
    for name in ("text_column", "label_column"):
        given[name] = _several(given.get(name))
    return ReadOptions(**given)


def as_trained(options: ReadOptions, model: Any) -> ReadOptions:
    """Read further data by the columns that the model was trained on, where the data has them."""
    origin = model.provenance
    return dataclasses.replace(
        options,
        preferred_text=tuple(origin.text_columns),
        preferred_label=tuple(origin.label_columns),
        label_separator=options.label_separator or origin.label_separator,
    )
