"""Training a classifier, or searching for the best one."""

import json
from collections.abc import Iterable
from itertools import chain
from typing import Any

from wordzoo.classification.job import Lesson, chosen_metric, class_weights_of
from wordzoo.classification.targets import targets_of
from wordzoo.datasets import Corpus, ReadOptions, read_labelled
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.training.loop import Plan
from wordzoo.workflows import auto
from wordzoo.workflows.fitting import fit
from wordzoo.workflows.splits import fingerprints
from wordzoo.workflows.study import Study


class ClassifierStudy(Study):
    unused_options = ("image_features",)

    def check_options(self) -> None:
        is_embedder = self.recipe.kind.task == "embed"
        if self.options.unlabelled is not None and not (is_embedder or isinstance(self, AutoStudy)):
            raise UserError("Of the classifiers, only paragraph_vectors and auto learn from --unlabelled.")
        if is_embedder and self.recipe.settings.tokens != "words":
            raise UserError("A classifier splits its texts into words, so the setting tokens cannot change.")
        if self.options.reading.language or self.options.reading.target_language:
            raise UserError(
                "--language and --target_language are for translation; name a translation --model."
            )

    def read(self, source: Any, options: ReadOptions, split: str) -> tuple[Examples, ReadOptions]:
        return read_labelled(source, options, split)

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
        return fit(self.recipe, self.lesson(whole, train, valid), self.cluster, plan)


class AutoStudy(ClassifierStudy):
    default_minutes = auto.MINUTES
    learns_validation = True

    def fitted(self, whole: Examples, train: Examples, valid: Examples, plan: Plan) -> Any:
        return auto.search(self.recipe, self.lesson(whole, train, valid), self.cluster, plan)
