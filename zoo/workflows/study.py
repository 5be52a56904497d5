"""One recipe and its data, from which one model or many are fitted. A task fills in the rest."""

import dataclasses
import hashlib
import logging
import math
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordzoo import catalogue
from wordzoo.datasets import ReadOptions, entry_of, splits_of
from wordzoo.errors import UserError
from wordzoo.model import Provenance
from wordzoo.training.cluster import Cluster
from wordzoo.training.runner import Plan
from wordzoo.workflows import run_folder, splits
from wordzoo.workflows.fitting import Recipe
from wordzoo.workflows.options import TrainOptions

_log = logging.getLogger("wordzoo")


class Study:
    """`examples` are whatever the task's `read` gives."""

    default_minutes = math.inf
    most_held_out = 10_000
    learns_validation = False

    def __init__(
        self, recipe: Recipe, data: Any, valid: Any, options: TrainOptions, cluster: Cluster
    ) -> None:
        self.recipe, self.options, self.cluster, self.started = recipe, options, cluster, time.monotonic()
        if cluster.several_workers and recipe.kind.is_solved(recipe.settings):
            raise UserError(
                "This model is not trained from a loss, so it cannot use the workers of TF_CONFIG."
            )
        self.check_options()
        self.examples, read = self.read(data, options.reading, "train")
        self.valid = None
        if valid is not None or "validation" in splits_of(data):
            reading = dataclasses.replace(
                options.reading, preferred_text=read.text_column, preferred_label=read.label_column
            )
            self.valid = self.read(data if valid is None else valid, reading, "validation")[0]
        entry = entry_of(data) if splits_of(data) else None
        name, credit = (data, entry.credit) if entry else (_file_names(data), "")
        self.origin = Provenance(name, credit, read.text_column, read.label_column, read.label_separator)

    def check_options(self) -> None:
        """Refuse, before any data is read, the options that the task has no use for."""

    def read(self, source: Any, options: ReadOptions, split: str) -> tuple[Any, ReadOptions]:
        raise NotImplementedError

    def contents(self, examples: Any) -> Iterable[str]:
        """All that tells these examples from others."""
        raise NotImplementedError

    def fitted(self, whole: Any, train: Any, valid: Any, plan: Plan) -> Any:
        """A model with validation scores in its provenance. `whole` includes whatever was held out."""
        raise NotImplementedError

    def fit(self, examples: Any, seed: int, folder: Path | None) -> Any:
        options, seconds = self.options, 60 * (self.options.minutes or self.default_minutes)
        plan = Plan(
            seed, seconds, self.started, None, None, options.mixed_precision, options.checkpoint_seconds
        )
        if folder is not None:
            plan = dataclasses.replace(plan, work=folder / run_folder.WORK, board=folder / run_folder.BOARD)
        train, valid = examples, self.valid
        if valid is None:
            self.check_examples(examples)
            train, valid = splits.hold_out(examples, options.split_seed, self.most_held_out)
        _log.info("Training on %d texts, validating on %d.", len(train), len(valid))
        model = self.fitted(examples, train, valid, plan)
        model.provenance = dataclasses.replace(
            self.origin, texts=len(train), validation_texts=len(valid), validation=model.provenance.validation
        )
        model.seen = splits.fingerprints(
            [*train.texts, *(valid.texts if self.learns_validation or self.valid is None else [])]
        )
        self.started = time.monotonic()  # each further model has a budget of its own
        return model

    def check_examples(self, examples: Any) -> None:
        """Name what is wrong with the data, before the failure to split it hides the cause."""

    @contextmanager
    def folder(self, out: Any) -> Iterator[Path | None]:
        """The claimed run folder; None where nothing is to be written."""
        if out is None or not self.cluster.is_chief:
            yield None
            return
        recipe = self.recipe
        start = [recipe.vectors.matrix] if recipe.vectors else []
        start += [] if recipe.earlier is None else recipe.earlier.arrays().values()
        identity = {
            "model": catalogue.name_of(recipe.kind),
            "settings": dataclasses.asdict(recipe.settings),
            "data_digest": _digest(self.contents(self.examples)),
            "validation_data_digest": self.valid and _digest(self.contents(self.valid)),
            "start_digest": _digest(hashlib.sha256(array.tobytes()).hexdigest() for array in start),
        }
        for name in ("seed", "split_seed", "minutes", "metric", "class_weights", "mixed_precision"):
            identity[name] = getattr(self.options, name)
        with run_folder.claimed(Path(out), identity):
            yield Path(out)


def _file_names(data: Any) -> str:
    """Without their folders, which are no business of whoever gets the model."""
    if not isinstance(data, str | os.PathLike):
        return "data in memory"
    paths = [data] if Path(data).exists() else str(data).split(",")
    return ",".join(Path(path).name for path in paths)


def _digest(texts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode(errors="replace") + b"\xff")
    return digest.hexdigest()
