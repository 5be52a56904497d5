"""The papers by name. Nothing here imports a model until it is asked for."""

import importlib
from typing import Any, NamedTuple

from wordzoo.errors import UserError


class Paper(NamedTuple):
    location: str  # module:Class
    task: str
    summary: str


def _classifier(location: str, summary: str) -> Paper:
    return Paper(f"wordzoo.classification.{location}", "classify", summary)


PAPERS = {
    "auto": _classifier("blend:Blend", "Tries the classifiers below within a time budget and blends them"),
    "kim_cnn": _classifier("kim_cnn:KimCnn", "Convolution and max pooling over words (Kim 2014)"),
    "nbsvm": _classifier("nbsvm:NbSvm", "Linear SVM on Naive Bayes n-gram features (Wang and Manning 2012)"),
    "han": _classifier("han:Han", "Hierarchical attention network (Yang et al. 2016)"),
    "conv_grnn": _classifier("grnn:ConvGrnn", "Convolved sentences, read by a gated RNN (Tang et al. 2015)"),
    "lstm_grnn": _classifier("grnn:LstmGrnn", "LSTM sentences, read by a gated RNN (Tang et al. 2015)"),
    "denil_cnn": _classifier("denil_cnn:DenilCnn", "Two levels of convolution and k-max (Denil et al. 2014)"),
    "weighted_mil": _classifier(
        "weighted_mil:WeightedMil", "Aspect ratings from weighted sentences (Pappas and Popescu-Belis 2014)"
    ),
}


def location_of(name: str) -> str:
    """`module:Class` for a paper's name, or for a user's own class given that way."""
    if ":" in name:
        return name
    if name not in PAPERS:
        raise UserError(f"There is no model '{name}'; give module:Class or one of {', '.join(PAPERS)}.")
    return PAPERS[name].location


def model_class(name: str) -> Any:
    module, _, attribute = location_of(name).partition(":")
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"The model '{name}' cannot be imported: {error}.") from error


def name_of(model: type) -> str:
    """The inverse of `model_class`."""
    location = f"{model.__module__}:{model.__qualname__}"
    return next((name for name, paper in PAPERS.items() if paper.location == location), location)
