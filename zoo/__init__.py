"""A Keras model zoo for multilingual word-sequence modelling. TensorFlow is imported on first use."""

import importlib
from typing import TYPE_CHECKING, Any

from wordzoo.errors import UserError

if TYPE_CHECKING:
    from wordzoo.workflows.evaluation import evaluate
    from wordzoo.workflows.loading import load
    from wordzoo.workflows.protocol import transfer
    from wordzoo.workflows.showing import show
    from wordzoo.workflows.train import cross_validate, train

__all__ = ["UserError", "cross_validate", "evaluate", "load", "show", "train", "transfer"]

_WORKFLOWS = {
    "cross_validate": "train",
    "evaluate": "evaluation",
    "load": "loading",
    "show": "showing",
    "train": "train",
    "transfer": "protocol",
}


def __getattr__(name: str) -> Any:
    if name not in _WORKFLOWS:
        raise AttributeError(f"module 'wordzoo' has no attribute '{name}'")
    return getattr(importlib.import_module(f"wordzoo.workflows.{_WORKFLOWS[name]}"), name)
