"""`--model=auto`: within a time budget, try classifiers on validation data and blend the useful ones.

Linear models go first, since they are quick and hard to beat. Neural ones get the time that is left. Choices
follow the validation loss, which is far steadier on a small set than accuracy is.
"""

import dataclasses
import logging
import math
from typing import Any

import numpy as np

from wordzoo import catalogue
from wordzoo.classification.blend import Blend
from wordzoo.classification.calibration import fit_mix
from wordzoo.classification.job import Lesson
from wordzoo.classification.nbsvm import NbSvm
from wordzoo.classification.neural import NeuralClassifier
from wordzoo.classification.targets import Ratings
from wordzoo.errors import UserError
from wordzoo.training.cluster import Cluster
from wordzoo.training.loop import Plan
from wordzoo.workflows.fitting import Recipe
from wordzoo.workflows.trials import Trial, Trials

MINUTES = 3.0

# name: (nbsvm's settings, cost for each character against word bigrams)
_LINEAR: dict[str, tuple[dict[str, Any], float]] = {
    "TF-IDF words": ({"weighting": "tfidf", "ngrams": 2, "cost": 1.0, "min_count": 1}, 1.0),
    "Naive Bayes words": ({}, 1.2),
    "TF-IDF characters": ({"weighting": "tfidf", "unit": "character", "ngrams": 5, "cost": 1.0}, 4.0),
}
_PROBE_WORK = 5e7  # characters × (labels + 8): a few seconds
_MOST_CHARACTERS = 8e7  # of word bigrams in memory at once, about 2 GB
_LONG_TEXT = 400  # characters, from which sentences matter
_NEURAL_CHARACTERS_A_SECOND = 2e6  # more text than this for each second could not even be read once
_PARAGRAPHS, _PARAGRAPH_CHARACTERS_A_SECOND = "paragraph_vectors", 5e5
_SHORTEST_NEURAL_SECONDS = 12
_PRIOR_TEXTS = 300  # a validation set of this size moves the mix halfway from equal weights

_log = logging.getLogger("wordzoo")


class _Search:
    def __init__(self, recipe: Recipe, lesson: Lesson, cluster: Cluster, plan: Plan) -> None:
        self.settings, self.vectors, self.lesson = recipe.settings, recipe.vectors, lesson
        self.trials, self.budget = (
            Trials(lesson, cluster, plan),
            plan.seconds - min(0.1 * plan.seconds, 40),
        )  # export
        self.characters = sum(map(len, lesson.train.texts)) + 1
        self.work = self.characters * (len(lesson.targets) + 8)
        self.seconds_a_unit = math.inf

    def left(self) -> float:
        """Seconds that are not promised to the final refit."""
        refits = sum(trial.seconds for trial in self.finalists() if self.refittable(trial))
        return self.budget - self.trials.elapsed() - 1.2 * refits

    def refittable(self, trial: Trial) -> bool:
        return self.settings.refit and trial.share == 1 and isinstance(trial.model, NbSvm)

    def finalists(self) -> list[Trial]:
        """The best trial of each name."""
        ranked = sorted(self.trials.done, key=lambda trial: -trial.loss)
        return list({trial.name: trial for trial in ranked}.values())

    def recipe(self, name: str, changes: dict[str, Any]) -> Recipe:
        kind = catalogue.model_class(name)
        settings = kind.settings_class().changed(changes)
        if self.vectors is not None and issubclass(kind, NeuralClassifier) and not kind.is_solved(settings):
            return Recipe(kind, kind.with_vectors(settings, self.vectors.matrix.shape[1]), self.vectors)
        return Recipe(kind, settings)

    def try_linear(self) -> None:
        """A small first fit measures the machine, and is a model to fall back on."""
        for number, (name, (changes, cost)) in enumerate(_LINEAR.items()):
            recipe = self.recipe("nbsvm", changes)
            if not number:
                probe = self.trials.run(name, recipe, math.inf, min(_PROBE_WORK / self.work, 1))
                self.seconds_a_unit = probe.seconds / probe.share
                if probe.share == 1:
                    continue
            affordable = 0.3 * self.left() / (self.seconds_a_unit * cost)
            share = min(affordable, _MOST_CHARACTERS / (self.characters * cost), 1)
            if share > 0.8 * max(trial.share for trial in self.trials.done):
                trial = self.trials.run(name, recipe, 0.6 * self.left(), share)
                self.seconds_a_unit = trial.seconds / (trial.share * cost)

    def tune_linear(self, seconds: float) -> None:
        """Move each SVM's cost up, or else down, for as long as that helps."""
        end = self.trials.elapsed() + seconds
        for first in sorted(self.finalists(), key=lambda trial: trial.loss):
            if self.climb(first, 3.0, end) is first:
                self.climb(first, 1 / 3, end)

    def climb(self, best: Trial, factor: float, end: float) -> Trial:
        while self.trials.elapsed() + 1.5 * best.seconds < end:
            settings = best.recipe.settings.changed({"cost": best.recipe.settings.cost * factor})
            trial = self.trials.run(best.name, Recipe(best.recipe.kind, settings), math.inf, best.share)
            if trial.loss > 0.995 * best.loss:
                break
            best = trial
        return best

    def neural_names(self) -> list[str]:
        """The candidates that suit this data, the most promising first."""
        long_texts = self.characters / len(self.lesson.train) > _LONG_TEXT
        order = ["han", "kim_cnn"] if long_texts else ["kim_cnn", "han"]
        if isinstance(self.lesson.targets, Ratings):
            order.insert(0, "weighted_mil")
        names = [name for name in self.settings.candidates if name != "nbsvm"]
        if self.settings.candidates == type(self.settings)().candidates:
            affordable = 10 + self.characters / _PARAGRAPH_CHARACTERS_A_SECOND < 0.07 * self.left()
            helps = self.lesson.unlabelled or (long_texts and affordable)
            return [_PARAGRAPHS] * bool(helps) + order
        return names

    def try_neural(self) -> None:
        """Each candidate once; then the one that weighs most in the blend again, with other seeds."""
        for name in self.neural_names():
            self.try_network(name, name)
        for repeat in range(2, self.settings.max_members + 1):
            members = [trial for trial, _ in self.mix() if isinstance(trial.model, NeuralClassifier)]
            if not members or self.left() < 0.7 * members[0].seconds:
                return
            name = catalogue.name_of(members[0].recipe.kind)
            self.try_network(f"{name}, seed {repeat}", name)

    def try_network(self, title: str, name: str) -> None:
        seconds = 0.92 * self.left() - 3  # its last validation and its calibration come after its budget
        if seconds > _SHORTEST_NEURAL_SECONDS or not self.trials.done:
            seconds /= 3 if name == _PARAGRAPHS else 1  # its texts' vectors are inferred afterwards
            share = min(max(seconds, 1) * _NEURAL_CHARACTERS_A_SECOND / self.characters, 1)
            epochs = {"epochs": self.settings.epochs, "min_steps": 0} if self.settings.epochs else {}
            self.trials.run(title, self.recipe(name, epochs), max(seconds, 1), share)

    def mix(self) -> list[tuple[Trial, float]]:
        """The members and their weights, the heaviest first."""
        members, encoded = self.finalists(), self.lesson.targets.encode(self.lesson.valid)
        if self.settings.max_members == 1:
            return [
                (max(members, key=lambda trial: self.lesson.merit(self.trials.scores(trial.logits))), 1.0)
            ]
        while members:
            weights, _ = fit_mix(
                self.lesson.targets, np.stack([trial.logits for trial in members]), encoded, True
            )
            if len(members) == 1 or (
                weights.min() > 0.03 * weights.sum() and len(members) <= self.settings.max_members
            ):
                doubt = _PRIOR_TEXTS / (_PRIOR_TEXTS + len(encoded))
                weights = (1 - doubt) * weights + doubt * weights.mean()
                return sorted(zip(members, weights.tolist(), strict=True), key=lambda pair: -pair[1])
            members.pop(int(weights.argmin()))
        return []

    def blend(self) -> Blend:
        """Scores and calibration come from before the refit, which sees the validation texts."""
        mix, lesson = self.mix(), self.lesson
        _log.info("Blending %s.", ", ".join(f"{trial.name} ({weight:.2f})" for trial, weight in mix))
        model = Blend([trial.model for trial, _ in mix], lesson.targets, self.settings)
        model.mix.assign([weight * float(trial.model.logit_scale) for trial, weight in mix])
        scores = model.calibrate(lesson.valid, shift=lesson.class_weights is None)
        whole, members = dataclasses.replace(lesson, train=lesson.train.joined(lesson.valid)), []
        for trial, _ in mix:
            refit = self.refittable(trial) and self.trials.elapsed() + trial.seconds < self.budget
            members.append(
                trial.recipe.kind.solve(whole, trial.recipe.settings, math.inf) if refit else trial.model
            )
        final = Blend(members, lesson.targets, self.settings)
        for name in ("mix", "logit_scale", "logit_shift"):
            getattr(final, name).assign(getattr(model, name))
        final.provenance.validation = scores
        return final


def search(recipe: Recipe, lesson: Lesson, cluster: Cluster, plan: Plan) -> Blend:
    if cluster.several_workers:
        raise UserError("auto runs on one machine; name a --model to train on the workers of TF_CONFIG.")
    known = [name for name, paper in catalogue.PAPERS.items() if paper.task == "classify" and name != "auto"]
    known.append(_PARAGRAPHS)
    if not set(recipe.settings.candidates) <= set(known):
        raise UserError(f"The candidates of auto must be among {', '.join(known)}.")
    state = _Search(recipe, lesson, cluster, plan)
    if "nbsvm" in recipe.settings.candidates and not isinstance(lesson.targets, Ratings):
        state.try_linear()
        state.tune_linear(0.25 * state.left())
    state.try_neural()
    if not state.trials.done:
        raise UserError("None of auto's candidates can learn several columns of ratings; add weighted_mil.")
    return state.blend()
