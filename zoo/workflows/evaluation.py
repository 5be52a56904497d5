"""Scoring a model on labelled data."""

import dataclasses
import logging
import os
from typing import Any

import numpy as np

from wordzoo.crosslingual.aligned import Aligned
from wordzoo.datasets import (
    ReadOptions,
    read_corpus,
    read_tagged,
    read_word_tests,
)
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.grouping import rows_by
from wordzoo.pairs import Pairs
from wordzoo.scores import headline
from wordzoo.translation.settings import SearchSettings
from wordzoo.vectors import WordVectors
from wordzoo.vectors.languages import grouped
from wordzoo.vectors.scores import score_tests
from wordzoo.workflows.loading import model_or_vectors
from wordzoo.workflows.modelling import passages
from wordzoo.workflows.options import as_trained, read_options
from wordzoo.workflows.pages import write_evaluation
from wordzoo.workflows.sources import labelled_parts, language_of, named_pairs
from wordzoo.workflows.spelling import counted_labels, spelled_as
from wordzoo.workflows.splits import fingerprints
from wordzoo.workflows.translating import check_direction, read_translations

_MOST_SECTIONS = 1000
_MAIN_SCORES = ("bleu", "f1", "micro_f1", "accuracy", "p_at_1", "retrieval", "spearman", "mse", "perplexity")

_log = logging.getLogger("wordzoo")


def pairs_for(model: Any, data: Any, options: ReadOptions) -> Pairs:
    """Read in the model's own direction; of a named set, the test split."""
    pairs = read_translations(data, as_trained(options, model), "test", model.sources > 1)[0]
    check_direction(pairs, model.languages)
    return pairs


def main_score(scores: dict[str, Any]) -> tuple[str, int]:
    """The name of the score that sums a model up, and 1 if higher is better, or else -1."""
    name = next(name for name in _MAIN_SCORES if isinstance(scores.get(name), float))
    return name, -1 if name in ("mse", "perplexity") else 1


def _report(model: Any, examples: Examples, outputs: dict[str, np.ndarray]) -> dict[str, Any]:
    """The scores of `outputs`, and what a reader should know before trusting them."""
    scores = {"texts": len(examples), **model.targets.scores(outputs, examples)}
    unknown = sorted(counted_labels(examples).keys() - set(model.targets.names))
    if unknown:
        scores["unknown_labels"] = unknown
        _log.warning(
            "The model never saw %d of the labels (%s); they count as errors.",
            len(unknown),
            ", ".join(unknown[:5]),
        )
    return scores | _overlap(model, examples.texts)


def _by_section(model: Any, examples: Examples, outputs: dict[str, np.ndarray]) -> dict[str, Any]:
    sections = rows_by(section.strip() for section in examples.sections or ())
    if len(sections) > _MOST_SECTIONS:
        raise UserError(
            f"--by takes a column with at most {_MOST_SECTIONS} different values, not {len(sections):,}."
        )
    return {
        section: {
            "texts": len(rows),
            **headline(
                model.targets.scores(
                    {name: values[rows] for name, values in outputs.items()}, examples.take(rows)
                )
            ),
        }
        for section, rows in sorted(sections.items())
    }


def _overlap(model: Any, texts: list[str]) -> dict[str, int | None]:
    seen = None if model.seen is None else int(np.isin(fingerprints(texts), model.seen).sum())
    if seen:
        _log.warning("%d of the %d texts also occur in the training data.", seen, len(texts))
    return {"seen_in_training": seen}


def evaluate(model: Any, data: Any, html: Any = None, **options: Any) -> dict[str, Any]:
    """Score a model, or the path of one, on `data`; on a named set, its test split.

    `html` names a page to write, with a classifier's confusion matrix and worst errors. `options` say how
    to read the data, and for a translator also how to search.
    """
    model = model_or_vectors(model) if isinstance(model, str | os.PathLike | list) else model
    search = {item.name: options.pop(item.name, None) for item in dataclasses.fields(SearchSettings)}
    task = "embed" if isinstance(model, WordVectors) else model.task
    if task == "translate":
        if html is not None:
            raise UserError("A translator has no evaluation page; wordzoo align --html shows its attention.")
        pairs = pairs_for(model, data, read_options(options))
        return {"texts": len(pairs), **model.score(pairs, **search), **_overlap(model, pairs.sources)}
    if any(value is not None for value in search.values()):
        raise UserError("This model is not a translator, so it takes no beam and no penalties.")
    if task != "classify" and html is not None:
        raise UserError("Only a classifier has an evaluation page.")
    if options.get("by") and task != "classify":
        raise UserError("--by divides a classifier's scores only.")
    if task == "embed" and model.languages:
        model = Aligned.of(grouped(model)) if isinstance(model, WordVectors) else model
        return model.score_pairs(named_pairs(data, read_options(options), "test", True, model.languages))
    if task == "tag":
        sentences = read_tagged(data, read_options(options), "test")
        return {
            "texts": len(sentences),
            **model.score(sentences, options.get("language") or language_of(data) or None),
        }
    if task == "embed":
        tests = read_word_tests(data, read_options(options))
        return score_tests(model, tests) if isinstance(model, WordVectors) else model.score(tests)
    if task == "model language":
        return model.score(
            passages(read_corpus(data, as_trained(read_options(options), model), "test"), model)
        )
    examples = labelled_parts(data, as_trained(read_options(options), model), "test", model.languages)[0]
    examples = spelled_as(model.targets.names, examples)
    outputs = model.outputs_for(examples.texts)
    scores = _report(model, examples, outputs)
    if examples.sections is not None:
        scores["by"] = _by_section(model, examples, outputs)
    if html is not None:
        write_evaluation(html, model, examples, outputs, scores)
    return scores
