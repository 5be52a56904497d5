"""The settings that all models share, and how a user's strings become values.

A field's comment is its help text, and `PAPER` holds what `--preset=paper` changes. `wordzoo list` reads both
from the source, so that it need not import TensorFlow: keep defaults literal.
"""

import dataclasses
import math
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from wordzoo.errors import UserError

_SHARES = ("dropout", "label_smoothing", "averaging", "sense_share")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Settings:
    """A number must be positive, unless it is in `MAY_BE_ZERO`, or is a share: from 0 to below 1."""

    PAPER: ClassVar[dict[str, Any]] = {}
    WITH_MINUTES: ClassVar[dict[str, Any]] = {}  # what changes when the job has a time budget
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ()

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with some values replaced. Strings are parsed by the setting's type."""
        kinds = typing.get_type_hints(type(self))
        names = [field.name for field in dataclasses.fields(self)]
        may_be_zero = {name for base in type(self).__mro__ for name in getattr(base, "MAY_BE_ZERO", ())}
        values = {}
        for name, given in changes.items():
            if name not in names:
                raise UserError(f"There is no setting '{name}'; the settings are {', '.join(names)}.")
            try:
                values[name] = _parsed(given, kinds[name])
                _check_range(values[name], name.endswith(_SHARES), name in may_be_zero)
            except (TypeError, ValueError) as error:
                raise UserError(f"The setting {name} cannot be '{given}': {error}.") from None
        return dataclasses.replace(self, **values)


def _parsed(given: Any, kind: Any) -> Any:
    if typing.get_origin(kind) is Literal:
        choice = str(given).lower().replace("-", "_")
        if choice not in typing.get_args(kind):
            raise ValueError(f"it takes {', '.join(typing.get_args(kind))}")
        return choice
    if typing.get_origin(kind) is tuple:
        parts = given if isinstance(given, list | tuple) else str(given).strip("[]()").split(",")
        return tuple(_parsed(part, typing.get_args(kind)[0]) for part in parts)
    if kind is bool:
        if str(given).lower() not in _FLAGS:
            raise ValueError("it takes true or false")
        return _FLAGS[str(given).lower()]
    try:
        return kind(str(given))
    except ValueError:
        raise ValueError("it takes a whole number" if kind is int else "it takes a number") from None


def _check_range(value: Any, is_share: bool, may_be_zero: bool) -> None:
    for number in value if isinstance(value, tuple) else [value]:
        if isinstance(number, bool | str):
            continue
        if is_share and not 0 <= number < 1:
            raise ValueError("it must be at least 0 and below 1")
        if not is_share and not (math.isfinite(number) and (number > 0 or (may_be_zero and number == 0))):
            raise ValueError("it must not be negative" if may_be_zero else "it must be above 0")


@dataclass(frozen=True)
class GradientSettings(Settings):
    """For the models that the runner trains from a loss."""

    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = (
        "min_steps",
        "word_learning_rate",
        "weight_decay",
        "clip_norm",
        "patience",
    )

    epochs: int = 5  # passes over the training data
    min_steps: int = 400  # small data gets more epochs, up to this many steps; --epochs turns it off
    batch_size: int = 50  # examples a step, over all replicas
    accumulate: int = 1  # compute each batch in this many parts, to save memory
    optimizer: Literal["adam", "adadelta", "momentum"] = "adam"  # for all weights but word vectors
    learning_rate: float = 0.001  # at its peak
    word_learning_rate: float = 0.1  # row-wise Adagrad on a batch's word vectors; 0: train them like the rest
    schedule: Literal["linear", "constant"] = "linear"  # linear: a short warm-up, then down to 0
    weight_decay: float = 0.0  # decoupled, on matrices other than word vectors
    clip_norm: float = 0.0  # largest norm of all gradients together; 0 for none
    patience: int = 4  # stop after this many validations with no gain; 0 for never
    averaging: float = 0.0  # keep a moving average of the weights, with this decay a step; 0 for none

    def peak_rate(self) -> float:
        return self.learning_rate
