"""The main job: from a user's data to an exported model."""

import logging
import shutil
from collections.abc import Iterator
from typing import Any

import numpy as np

from wordzoo import catalogue
from wordzoo.crosslingual.aligned import Aligned
from wordzoo.datasets import has_labels
from wordzoo.errors import UserError
from wordzoo.export import newest_version, publish
from wordzoo.scores import headline, means
from wordzoo.storage import read_record, write_record
from wordzoo.training.cluster import make_cluster
from wordzoo.workflows import run_folder, splits
from wordzoo.workflows.aligning import AligningStudy
from wordzoo.workflows.classifying import AutoStudy, ClassifierStudy
from wordzoo.workflows.embedding import EmbeddingStudy
from wordzoo.workflows.loading import load
from wordzoo.workflows.modelling import LanguageStudy
from wordzoo.workflows.options import TrainOptions
from wordzoo.workflows.recipes import recipe_of
from wordzoo.workflows.study import Study
from wordzoo.workflows.tagging import TaggingStudy
from wordzoo.workflows.translating import TranslatorStudy

_STUDIES = {
    "classify": ClassifierStudy,
    "translate": TranslatorStudy,
    "embed": EmbeddingStudy,
    "model language": LanguageStudy,
    "tag": TaggingStudy,
}

_log = logging.getLogger("wordzoo")


def _study(model: Any, data: Any, valid: Any, keywords: dict[str, Any]) -> Study:
    options = TrainOptions.of(keywords)
    cluster = make_cluster(options.strategy, options.devices)
    recipe = recipe_of(model, data, options)
    name, study = catalogue.name_of(recipe.kind), _STUDIES[recipe.kind.task]
    if issubclass(recipe.kind, Aligned):
        study = AligningStudy
    if data is None and study.needs_data:
        raise UserError("Give --data: a file, a folder, or the name of a set.")
    if name == "auto":
        study = AutoStudy
    elif name == "paragraph_vectors":
        data = list(data) if isinstance(data, Iterator) else data
        study = ClassifierStudy if has_labels(data, options.reading) else study
    return study(recipe, data, valid, options, cluster)


def train(model: Any = None, data: Any = None, out: Any = None, valid: Any = None, **options: Any) -> Any:
    """Train a model, given by name, as `module:Class` or as a class, and return it.

    With `out`, export it to `out/export/1`; the same call again resumes. `options` are the flags of
    `wordzoo train`, and any other keyword is a setting of the model.
    """
    study = _study(model, data, valid, options)
    with study.folder(out) as folder:
        finished = folder is not None and newest_version(folder / run_folder.EXPORT) is not None
        if study.cluster.from_chief(np.array(float(finished))):
            _log.info("The run in %s has already finished.", out)
            return folder and load(folder)
        trained = study.fit(study.examples, study.options.seed, folder)
        if folder is not None:
            if trained.seen is not None:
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
    study = _study(model, data, valid, options)
    if not study.has_folds:
        raise UserError("--folds and --seeds are for classifiers and translators.")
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
                baseline = headline(scores["baseline"])
                runs.append({"fold": fold, "seed": seed, **headline(scores), "baseline": baseline})
                if path:
                    path.parent.mkdir(exist_ok=True)
                    write_record(path, run_folder.FORMAT, runs[-1])
    found = means(runs)
    return {
        "scored_on": "validation" if folds is None else f"{folds} folds",
        **found,
        "spread": {
            name: float(np.std([run[name] for run in runs], ddof=min(len(runs) - 1, 1))) for name in found
        },
        "baseline": {
            name: mean for name, mean in means([run["baseline"] for run in runs]).items() if name in found
        },
        "runs": runs,
    }
