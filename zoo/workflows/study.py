"""One recipe and its data, from which one model or many are fitted. A task fills in the rest."""

import dataclasses
import hashlib
import logging
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from wordzoo import catalogue
from wordzoo.datasets import ReadOptions, read_corpus, splits_of
from wordzoo.errors import UserError
from wordzoo.model import Provenance
from wordzoo.text.tokenizer import UNKNOWN_WORD
from wordzoo.training.cluster import Cluster
from wordzoo.training.loop import Plan
from wordzoo.workflows import run_folder, splits
from wordzoo.workflows.fitting import Recipe
from wordzoo.workflows.options import TrainOptions
from wordzoo.workflows.sources import named_parts, origin_of

_log = logging.getLogger("wordzoo")


class Study:
    """`examples` are whatever the task's `read` gives."""

    default_minutes = math.inf
    most_held_out = 10_000
    learns_validation = False
    has_folds = True
    needs_data = True
    takes_links = False
    unused_options: tuple[str, ...] = ()
    vocabulary_settings: tuple[str, ...] = ()  # which fine-tuning cannot change

    def __init__(
        self, recipe: Recipe, data: Any, valid: Any, options: TrainOptions, cluster: Cluster
    ) -> None:
        self.recipe, self.options, self.cluster, self.started = recipe, options, cluster, time.monotonic()
        if cluster.several_workers and recipe.kind.is_solved(recipe.settings):
            raise UserError(
                "This model is not trained from a loss, so it cannot use the workers of TF_CONFIG."
            )
        for name in (
            name
            for name in (*self.unused_options, *["links"] * (not self.takes_links))
            if getattr(options, name) is not None
        ):
            raise UserError(f"{catalogue.name_of(recipe.kind)} has no use for --{name} here.")
        for name in self.vocabulary_settings if recipe.earlier is not None else ():
            if getattr(recipe.settings, name) != getattr(recipe.earlier.settings, name):
                raise UserError(
                    f"--init_from brings its own vocabulary, so the setting {name} cannot change."
                )
        self.check_options()
        self.examples, read = self.read(data, options.reading, "train")
        self.valid = None
        if (valid := self.validation_source(data, valid)) is not None:
            reading = dataclasses.replace(
                options.reading, preferred_text=read.text_column, preferred_label=read.label_column
            )
            self.valid = self.read(valid, reading, "validation")[0]
        self.origin = Provenance(*origin_of(data), read.text_column, read.label_column, read.label_separator)

    def check_options(self) -> None:
        """Refuse, before any data is read, the options that the task has no use for."""

    def validation_source(self, data: Any, valid: Any) -> Any:
        has_own = all("validation" in splits_of(own) for _, own in named_parts(data))
        return data if valid is None and has_own else valid

    @cached_property
    def unlabelled(self) -> Iterable[str]:
        """The texts of --unlabelled."""
        source, reading = self.options.unlabelled, self.options.reading
        preferred = dataclasses.replace(
            reading, text_column=(), label_column=(), preferred_text=reading.text_column
        )
        return () if source is None else read_corpus(source, preferred)

    def read(self, source: Any, options: ReadOptions, split: str) -> tuple[Any, ReadOptions]:
        raise NotImplementedError

    def notice_tokens(self, texts: Iterable[str]) -> None:
        """A corpus that spells out <unk> has its tokens and its vocabulary already."""
        recipe, given = self.recipe, self.options.set
        marked = any(UNKNOWN_WORD in text.split() for text in islice(texts, 1000))
        if marked and recipe.earlier is None and "tokens" not in given:
            _log.info("The text holds %s, so it is split at spaces only.", UNKNOWN_WORD)
            changes = {"tokens": "spaces", "min_count": given.get("min_count", 1)}
            self.recipe = dataclasses.replace(recipe, settings=recipe.settings.changed(changes))

    def contents(self, examples: Any) -> Iterable[str]:
        """All that tells these examples from others."""
        raise NotImplementedError

    def extra_contents(self) -> Iterable[str]:
        """Likewise for whatever the study reads besides its examples."""
        return self.unlabelled

    def fitted(self, whole: Any, train: Any, valid: Any, plan: Plan) -> Any:
        """A model with validation scores in its provenance. `whole` includes whatever was held out."""
        raise NotImplementedError

    def plan(self, seed: int, folder: Path | None) -> Plan:
        options, seconds = self.options, 60 * (self.options.minutes or self.default_minutes)
        work, board = (folder and folder / name for name in (run_folder.WORK, run_folder.BOARD))
        return Plan(
            seed, seconds, self.started, work, board, options.mixed_precision, options.checkpoint_seconds
        )

    def fit(self, examples: Any, seed: int, folder: Path | None) -> Any:
        options, plan = self.options, self.plan(seed, folder)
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
            "extra_data_digest": _digest(self.extra_contents()),
            "start_digest": _digest(hashlib.sha256(array.tobytes()).hexdigest() for array in start),
        }
        for name in ("seed", "split_seed", "minutes", "metric", "class_weights", "mixed_precision"):
            identity[name] = getattr(self.options, name)
        with run_folder.claimed(Path(out), identity):
            yield Path(out)


def _digest(texts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode(errors="replace") + b"\xff")
    return digest.hexdigest()
