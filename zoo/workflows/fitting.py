"""From a lesson to one fitted, calibrated classifier."""

from dataclasses import dataclass
from typing import Any

import keras

from wordzoo.classification.classifier import Classifier
from wordzoo.classification.job import ClassificationJob, Lesson
from wordzoo.classification.neural import NeuralClassifier
from wordzoo.training.cluster import Cluster
from wordzoo.training.runner import Plan, Runner
from wordzoo.vectors import WordVectors
from wordzoo.workflows.starting import start


@dataclass(frozen=True)
class Recipe:
    """A model class and what it starts from."""

    kind: Any
    settings: Any
    vectors: WordVectors | None = None
    earlier: Any = None


def fit(recipe: Recipe, lesson: Lesson, cluster: Cluster, plan: Plan) -> Classifier:
    """The model is on one device, and its provenance holds its validation scores."""
    kind, settings = recipe.kind, recipe.settings
    if not issubclass(kind, NeuralClassifier):
        model = kind.solve(lesson, settings, plan.started + plan.seconds)
    else:
        keras.utils.set_random_seed(plan.seed)
        with cluster.scope():
            model = start(kind, settings, lesson, recipe.vectors, recipe.earlier)
        if kind.is_solved(settings):
            model.solve_weights(lesson)
        else:
            best = Runner(ClassificationJob(model, lesson), cluster, plan).run()
            if cluster.replicas > 1:
                model = kind.from_config(model.get_config())
            model.assign(best)
    # An offset would undo the class weights' effect on the threshold.
    model.provenance.validation = model.calibrate(lesson.valid, shift=lesson.class_weights is None)
    return model
