"""From a user's options to the model to train, refusing what cannot go together before any data is read."""

import os
from functools import cache
from typing import Any

from wordzoo import catalogue
from wordzoo.classification.classifier import Classifier
from wordzoo.classification.neural import NeuralClassifier
from wordzoo.crosslingual.aligned import Aligned
from wordzoo.datasets import is_parallel
from wordzoo.datasets.several_sources import file_list
from wordzoo.embeddings.embedder import Embedder
from wordzoo.errors import UserError
from wordzoo.language.language_model import LanguageModel
from wordzoo.tagging.tagger import Tagger
from wordzoo.text.languages import known_code
from wordzoo.translation.frame import EncoderDecoder
from wordzoo.translation.routed import Routed
from wordzoo.vectors import WordVectors
from wordzoo.workflows.fitting import Recipe
from wordzoo.workflows.loading import load, word_vectors_of
from wordzoo.workflows.options import TrainOptions
from wordzoo.workflows.sources import named_parts
from wordzoo.workflows.starting import folded

_TRAINABLE = (Classifier, EncoderDecoder, Routed, Embedder, LanguageModel, Tagger)


def _vectors(source: Any) -> WordVectors:
    """`en=runs/v` takes one language of several."""
    (language, own), *rest = named_parts(source)
    if rest:
        raise UserError("This model takes one source of --vectors.")
    vectors = word_vectors_of(own)
    return (
        vectors.of_language(known_code(language, vectors.languages))
        if language and vectors.languages
        else vectors
    )


def recipe_of(model: Any, data: Any, options: TrainOptions) -> Recipe:
    kind = catalogue.model_class(model) if isinstance(model, str) else model
    earlier = (
        load(options.init_from) if isinstance(options.init_from, str | os.PathLike) else options.init_from
    )
    aligns = isinstance(kind, type) and issubclass(kind, Aligned)  # its study reads vectors by language
    vectors = cache(lambda: None if options.vectors is None or aligns else _vectors(options.vectors))
    if kind is None and earlier is None:
        first = (named_parts(data) or [(None, None)])[0][1]
        name = "dan" if getattr(vectors(), "languages", ()) else "auto"
        name = "rnnsearch" if options.reading.target_language or is_parallel(first) else name
        kind = catalogue.model_class("multi_source" if len(file_list(data)) > 2 else name)
    kind = kind or type(earlier)
    if earlier is None and not (isinstance(kind, type) and issubclass(kind, _TRAINABLE)):
        raise UserError(
            f"{model} is not a subclass of wordzoo's Classifier or EncoderDecoder, or of another task's."
        )
    name = catalogue.name_of(kind)
    if earlier is not None:
        _check_fine_tuning(kind, earlier, options)
    settings = kind.settings_class() if earlier is None else earlier.settings
    settings = settings.changed(settings.WITH_MINUTES if options.minutes else {})
    settings = settings.changed(settings.PAPER if options.preset else {}).changed(options.set)
    if kind.is_solved(settings):
        refused = {
            "strategy": options.strategy not in ("auto", "one_device"),
            "devices": options.devices,
            "mixed_precision": options.mixed_precision,
            "init_from": earlier is not None,
        }
        for flag in filter(refused.get, refused):
            raise UserError(f"{name} is not trained step by step from a loss, so it takes no --{flag}.")
    if options.epochs is not None and (issubclass(kind, Embedder) or not kind.is_solved(settings)):
        exact = {"epochs": options.epochs, "min_steps": 0}
        settings = settings.changed({key: value for key, value in exact.items() if hasattr(settings, key)})
    if (given := vectors()) is None:
        if earlier is None and kind.needs_vectors(settings):
            raise UserError(f"With these settings {name} starts from word vectors; give --vectors.")
        return Recipe(kind, settings, earlier=earlier)
    given = given if issubclass(kind, Embedder) else folded(given)
    settings = kind.with_vectors(settings, given.dimension)
    if given.languages and hasattr(settings, "dimensions"):  # further columns would not be aligned
        settings = settings.changed({"dimensions": given.dimension})
    return Recipe(kind, settings, given)


def _check_fine_tuning(kind: Any, earlier: Any, options: TrainOptions) -> None:
    if hasattr(earlier, "location"):
        raise UserError(f"--init_from holds a {earlier.location}; give that as --model.")
    name = catalogue.name_of(type(earlier))
    if isinstance(earlier, Embedder):
        raise UserError(
            "--init_from holds vectors; give them as --vectors, and the model trains them further."
        )
    if not isinstance(earlier, NeuralClassifier | EncoderDecoder | Routed | LanguageModel | Tagger):
        raise UserError(
            f"--init_from holds a model of kind {name}, which cannot be fine-tuned; train on all the data."
        )
    if kind is not type(earlier):
        raise UserError(
            f"--init_from holds a model of kind {name}; to start another from its words, use --vectors."
        )
    if options.vectors is not None:
        raise UserError("--init_from brings its own word vectors, so it takes no --vectors.")
