"""The main job: from a user's data to an exported model."""

import dataclasses
import hashlib
import json
import logging
import math
import os
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from wordzoo import catalogue
from wordzoo.classification import metrics
from wordzoo.classification.job import Lesson, chosen_metric, class_weights_of
from wordzoo.classification.targets import targets_of
from wordzoo.datasets import CATALOGUE, read_examples, read_labelled, splits_of
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.export import newest_version, publish
from wordzoo.model import Provenance
from wordzoo.storage import read_record, write_record
from wordzoo.training.cluster import make_cluster
from wordzoo.training.runner import Plan
from wordzoo.workflows import auto, run_folder, splits
from wordzoo.workflows.fitting import fit
from wordzoo.workflows.loading import load
from wordzoo.workflows.options import TrainOptions
from wordzoo.workflows.recipes import recipe_of

_log = logging.getLogger("wordzoo")


class _Study:
    """One recipe and its data, from which one model or many are fitted."""

    def __init__(self, model: Any, data: Any, valid: Any, options: TrainOptions) -> None:
        self.options, self.started = options, time.monotonic()
        self.cluster = make_cluster(options.strategy, options.devices)
        self.recipe = recipe_of(model, options)
        if self.cluster.several_workers and self.recipe.kind.is_solved(self.recipe.settings):
            raise UserError(
                "This model is not trained from a loss, so it cannot use the workers of TF_CONFIG."
            )
        if data is None:
            raise UserError("Give --data: a file, a folder, or the name of a set.")
        self.examples, read = read_labelled(data, options.reading)
        self.valid: Examples | None = None
        if valid is not None or "validation" in splits_of(data):
            reading = dataclasses.replace(
                options.reading, preferred_text=read.text_column, preferred_label=read.label_column
            )
            self.valid = read_examples(data if valid is None else valid, reading, "validation")
        entry = CATALOGUE.get(data) if splits_of(data) else None
        name = data if entry else Path(data).name if isinstance(data, str | os.PathLike) else "data in memory"
        credit = entry.credit if entry else ""
        self.origin = Provenance(name, credit, read.text_column, read.label_column, read.label_separator)

    def lesson(self, examples: Examples) -> Lesson:
        targets, options = targets_of(examples), self.options
        metric = chosen_metric(targets, options.metric)
        weights = class_weights_of(targets, options.class_weights)
        if self.valid is None:
            return Lesson(*splits.hold_out(examples, options.split_seed), targets, metric, weights)
        targets.encode(self.valid)  # refuses validation data of another kind before any training
        return Lesson(examples, self.valid, targets, metric, weights)

    def fit(self, examples: Examples, seed: int, folder: Path | None) -> Any:
        options, lesson = self.options, self.lesson(examples)
        searching = catalogue.name_of(self.recipe.kind) == "auto"
        minutes = options.minutes or (auto.MINUTES if searching else math.inf)
        plan = Plan(
            seed, 60 * minutes, self.started, None, None, options.mixed_precision, options.checkpoint_seconds
        )
        if folder is not None:
            plan = dataclasses.replace(plan, work=folder / run_folder.WORK, board=folder / run_folder.BOARD)
        _log.info("Training on %d texts, validating on %d.", len(lesson.train), len(lesson.valid))
        model = (auto.search if searching else fit)(self.recipe, lesson, self.cluster, plan)
        model.provenance = dataclasses.replace(
            self.origin,
            texts=len(lesson.train),
            validation_texts=len(lesson.valid),
            validation=model.provenance.validation,
        )
        model.seen = splits.fingerprints(
            [*lesson.train.texts, *(lesson.valid.texts if searching or self.valid is None else [])]
        )
        self.started = time.monotonic()  # each further model has a budget of its own
        return model

    @contextmanager
    def folder(self, out: Any) -> Iterator[Path | None]:
        """The claimed run folder; None where nothing is to be written."""
        if out is None or not self.cluster.is_chief:
            yield None
            return
        options, recipe = self.options, self.recipe
        start = (
            [recipe.vectors.matrix]
            if recipe.vectors
            else [*recipe.earlier.arrays().values()]
            if recipe.earlier
            else []
        )
        identity = {
            "model": catalogue.name_of(recipe.kind),
            "settings": dataclasses.asdict(recipe.settings),
            "data_digest": _digest(self.examples),
            "validation_data_digest": self.valid and _digest(self.valid),
            "start_digest": hashlib.sha256(
                b"".join(hashlib.sha256(array.tobytes()).digest() for array in start)
            ).hexdigest(),
        }
        for name in ("seed", "split_seed", "minutes", "metric", "class_weights", "mixed_precision"):
            identity[name] = getattr(options, name)
        with run_folder.claimed(Path(out), identity):
            yield Path(out)


def _digest(examples: Examples) -> str:
    digest = hashlib.sha256(json.dumps([examples.labels, examples.aspects, examples.groups]).encode())
    digest.update(b"" if examples.ratings is None else np.nan_to_num(examples.ratings, nan=np.inf).tobytes())
    for text in examples.texts:
        digest.update(text.encode(errors="replace") + b"\xff")
    return digest.hexdigest()


def train(model: Any = None, data: Any = None, out: Any = None, valid: Any = None, **options: Any) -> Any:
    """Train a model, given by name, as `module:Class` or as a class, and return it.

    With `out`, export it to `out/export/1`; the same call again resumes. `options` are the flags of
    `wordzoo train`, and any other keyword is a setting of the model.
    """
    study = _Study(model, data, valid, TrainOptions.of(options))
    with study.folder(out) as folder:
        finished = folder is not None and newest_version(folder / run_folder.EXPORT) is not None
        if study.cluster.from_chief(np.array(float(finished))):
            _log.info("The run in %s has already finished.", out)
            return folder and load(folder)
        trained = study.fit(study.examples, study.options.seed, folder)
        if folder is not None:
            run_folder.save_fingerprints(folder, trained.seen)
            _log.info("Exported to %s.", publish(trained, folder / run_folder.EXPORT))
            shutil.rmtree(folder / run_folder.WORK, ignore_errors=True)
        return trained


def cross_validate(
    model: Any = None,
    data: Any = None,
    out: Any = None,
    valid: Any = None,
    folds: int | None = None,
    seeds: int = 1,
    **options: Any,
) -> dict[str, Any]:
    """The mean and spread of scores over `folds`, `seeds` or both. `out` only keeps them, so as to resume.

    A fold is scored by a model that was neither trained nor selected on it. Without folds, the scores are
    validation scores.
    """
    if seeds < 1:
        raise UserError("--seeds is a count, and must be at least 1.")
    study = _Study(model, data, valid, TrainOptions.of(options))
    if study.cluster.several_workers:
        raise UserError("--folds and --seeds run on one machine; unset TF_CONFIG.")
    runs = []
    with study.folder(out) as folder:
        parts: Any = [(study.examples, None)]
        if folds is not None:
            parts = splits.folds_of(study.examples, folds, study.options.split_seed)
        for fold, (rest, held) in enumerate(parts, 1):
            for seed in range(study.options.seed, study.options.seed + seeds):
                path = folder and folder / run_folder.SCORES / f"seed-{seed}-fold-{fold}-of-{folds or 1}.json"
                if path and path.exists():
                    runs.append(read_record(path, run_folder.FORMAT))
                    continue
                _log.info("Fold %d of %d, seed %d.", fold, folds or 1, seed)
                trained = study.fit(rest, seed, None)
                scores = trained.provenance.validation if held is None else trained.score(held)
                baseline = metrics.headline(scores["baseline"])
                runs.append({"fold": fold, "seed": seed, **metrics.headline(scores), "baseline": baseline})
                if path:
                    path.parent.mkdir(exist_ok=True)
                    write_record(path, run_folder.FORMAT, runs[-1])
    names = [name for name in metrics.headline(runs[0]) if all(name in run for run in runs)]
    return {
        "scored_on": "validation" if folds is None else f"{folds} folds",
        **{name: statistics.fmean(run[name] for run in runs) for name in names},
        "spread": {
            name: float(np.std([run[name] for run in runs], ddof=min(len(runs) - 1, 1))) for name in names
        },
        "baseline": {
            name: statistics.fmean(run["baseline"][name] for run in runs)
            for name in names
            if name in runs[0]["baseline"]
        },
        "runs": runs,
    }
