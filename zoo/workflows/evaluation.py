"""Scoring a model on labelled data."""

import dataclasses
import logging
import os
from typing import Any

import numpy as np

from wordzoo.datasets import ReadOptions, read_examples, splits_of
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.workflows.loading import load
from wordzoo.workflows.options import read_options
from wordzoo.workflows.pages import write_evaluation
from wordzoo.workflows.splits import fingerprints

_log = logging.getLogger("wordzoo")


def as_trained(options: ReadOptions, model: Any) -> ReadOptions:
    """Read further data by the columns that the model was trained on, where the data has them."""
    origin = model.provenance
    return dataclasses.replace(
        options,
        preferred_text=tuple(origin.text_columns),
        preferred_label=tuple(origin.label_columns),
        label_separator=options.label_separator or origin.label_separator,
    )


def _test_examples(model: Any, data: Any, options: ReadOptions) -> Examples:
    splits = splits_of(data)
    if splits and "test" not in splits:
        raise UserError(f"The set {data} has no test split; score it with wordzoo train --folds=10.")
    return read_examples(data, as_trained(options, model), "test")


def _report(model: Any, examples: Examples, outputs: dict[str, np.ndarray]) -> dict[str, Any]:
    """The scores of `outputs`, and what a reader should know before trusting them."""
    scores = {"texts": len(examples), **model.targets.scores(outputs, examples)}
    unknown = sorted(
        {label for labels in examples.labels or [] for label in labels} - set(model.targets.names)
    )
    if unknown:
        scores["unknown_labels"] = unknown
        _log.warning(
            "The model never saw %d of the labels (%s); they count as errors.",
            len(unknown),
            ", ".join(unknown[:5]),
        )
    scores["seen_in_training"] = (
        None if model.seen is None else int(np.isin(fingerprints(examples.texts), model.seen).sum())
    )
    if scores["seen_in_training"]:
        _log.warning(
            "%d of the %d texts also occur in the training data.", scores["seen_in_training"], len(examples)
        )
    return scores


def evaluate(model: Any, data: Any, html: Any = None, **reading: Any) -> dict[str, Any]:
    """Score a model, or the path of one, on `data`; on a named set, its test split.

    `html` names a page to write, with the confusion matrix and the worst errors.
    """
    model = load(model) if isinstance(model, str | os.PathLike) else model
    examples = _test_examples(model, data, read_options(reading))
    outputs = model.outputs_for(examples.texts)
    scores = _report(model, examples, outputs)
    if html is not None:
        write_evaluation(html, model, examples, outputs, scores)
    return scores
