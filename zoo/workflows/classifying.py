"""Training a classifier, or searching for the best one."""

import json
from collections.abc import Iterable
from itertools import chain
from typing import Any

from wordzoo.classification.job import Lesson, chosen_metric, class_weights_of
from wordzoo.classification.targets import targets_of
from wordzoo.datasets import ReadOptions, read_labelled
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.training.runner import Plan
from wordzoo.workflows import auto
from wordzoo.workflows.fitting import fit
from wordzoo.workflows.study import Study


class ClassifierStudy(Study):
    def check_options(self) -> None:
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
        return Lesson(train, valid, targets, metric, class_weights_of(targets, options.class_weights))

    def fitted(self, whole: Examples, train: Examples, valid: Examples, plan: Plan) -> Any:
        return fit(self.recipe, self.lesson(whole, train, valid), self.cluster, plan)


class AutoStudy(ClassifierStudy):
    default_minutes = auto.MINUTES
    learns_validation = True

    def fitted(self, whole: Examples, train: Examples, valid: Examples, plan: Plan) -> Any:
        return auto.search(self.recipe, self.lesson(whole, train, valid), self.cluster, plan)
