"""Training a classifier, or searching for the best one."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress
from typing import Any

import numpy as np

from wordzoo.classification.job import Lesson, chosen_metric, class_weights_of
from wordzoo.classification.neural import NeuralClassifier
from wordzoo.classification.targets import targets_of
from wordzoo.datasets import Corpus, ReadOptions, read_corpus, splits_of
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.text.languages import marked
from wordzoo.training.loop import Plan
from wordzoo.workflows import auto
from wordzoo.workflows.fitting import fit
from wordzoo.workflows.sources import by_language, labelled_parts
from wordzoo.workflows.spelling import counted_labels, spelled_as, without_slips, without_slips_by_language
from wordzoo.workflows.splits import fingerprints
from wordzoo.workflows.study import Study
from wordzoo.workflows.transferring import transfer


class ClassifierStudy(Study):
    unused_options = ("image_features",)

    def check_options(self) -> None:
        recipe, is_embedder = self.recipe, self.recipe.kind.task == "embed"
        self.languages = next(
            (own.languages for own in (recipe.vectors, recipe.earlier) if own is not None), ()
        )
        self.transfers = bool(self.languages) and recipe.earlier is None
        if self.options.unlabelled is not None and not (
            is_embedder or self.transfers or isinstance(self, AutoStudy)
        ):
            raise UserError(
                "Of the classifiers, only paragraph_vectors and auto learn from --unlabelled, "
                "and those over vectors of several languages."
            )
        if self.transfers and (
            not issubclass(recipe.kind, NeuralClassifier) or recipe.kind.is_solved(recipe.settings)
        ):
            raise UserError(
                "Vectors of several languages need a neural classifier, such as dan, kim_cnn or han."
            )
        if is_embedder and self.recipe.settings.tokens != "words":
            raise UserError("A classifier splits its texts into words, so the setting tokens cannot change.")
        if self.options.reading.target_language or (self.options.reading.language and not self.languages):
            raise UserError(
                "--language and --target_language are for translation, or for --vectors of several languages."
            )

    def read(self, source: Any, options: ReadOptions, split: str) -> tuple[Examples, ReadOptions]:
        options = replace(options, keeps_unlabelled=self.transfers)
        examples, read = labelled_parts(source, options, split, self.languages)
        if split != "train":
            return spelled_as(counted_labels(self.examples), examples), read
        apart = self.languages and self.recipe.kind.labels_by_language
        return (without_slips_by_language if apart else without_slips)(examples), read

    @cached_property
    def unlabelled(self) -> Iterable[str]:
        if not self.transfers:
            return super().unlabelled
        reading, rows = self.options.reading, self.examples.unlabelled
        texts = list(rows.texts) if rows else []
        plain = ReadOptions(
            encoding=reading.encoding, manual_dir=reading.manual_dir, preferred_text=reading.text_column
        )
        for language, sources in by_language(self.options.unlabelled, "--unlabelled", "").items():
            own = [text for source in sources for text in read_corpus(source, plain) if text.strip()]
            # A named set can repeat test texts among its training texts.
            tests = (read_corpus(source, plain, "test") for source in sources if "test" in splits_of(source))
            unseen = ~np.isin(fingerprints(own), fingerprints(chain(*tests)))
            texts += marked(list(compress(own, unseen)), language, self.languages)
        return texts

    def contents(self, examples: Examples) -> Iterable[str]:
        ratings = None if examples.ratings is None else examples.ratings.tolist()
        return chain(
            [json.dumps([examples.labels, examples.aspects, examples.groups, ratings])], examples.texts
        )

    def check_examples(self, examples: Examples) -> None:
        targets_of(examples)

    def lesson(self, whole: Examples, train: Examples, valid: Examples) -> Lesson:
        targets, options = targets_of(whole), self.options
        targets.encode(valid)  # refuses validation data of another kind before any training
        metric = chosen_metric(targets, options.metric)
        weights = class_weights_of(targets, options.class_weights)
        return Lesson(train, valid, targets, metric, weights, self.unlabelled and self.others(valid))

    def others(self, valid: Examples) -> Corpus:
        """The unlabelled texts that are not labelled too, so that validation texts stay unseen."""
        labelled = set(fingerprints([*self.examples.texts, *valid.texts]).tolist())
        return Corpus(
            "", lambda: (text for text in self.unlabelled if fingerprints([text])[0] not in labelled)
        )

    def fitted(self, whole: Examples, train: Examples, valid: Examples, plan: Plan) -> Any:
        return (transfer if self.transfers else fit)(
            self.recipe, self.lesson(whole, train, valid), self.cluster, plan
        )


class AutoStudy(ClassifierStudy):
    default_minutes = auto.MINUTES
    learns_validation = True

    def fitted(self, whole: Examples, train: Examples, valid: Examples, plan: Plan) -> Any:
        return auto.search(self.recipe, self.lesson(whole, train, valid), self.cluster, plan)
