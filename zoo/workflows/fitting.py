"""From a recipe to one fitted model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import keras

from wordzoo.classification.classifier import Classifier
from wordzoo.classification.job import ClassificationJob, Lesson
from wordzoo.classification.neural import NeuralClassifier
from wordzoo.training.cluster import Cluster
from wordzoo.training.job import Job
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


def trained(make_job: Callable[[], Job], cluster: Cluster, plan: Plan) -> Any:
    """The job's model with its best weights, on one device."""
    keras.utils.set_random_seed(plan.seed)
    with cluster.scope():
        job = make_job()
    best, model = Runner(job, cluster, plan).run(), job.model
    if cluster.replicas > 1:
        model = type(model).from_config(model.get_config())
    model.assign(best)
    return model


def fit(recipe: Recipe, lesson: Lesson, cluster: Cluster, plan: Plan) -> Classifier:
    """A calibrated classifier, whose provenance holds its validation scores."""
    kind, settings = recipe.kind, recipe.settings
    started = partial(start, kind, settings, lesson, recipe.vectors, recipe.earlier)
    if not issubclass(kind, NeuralClassifier):
        model = kind.solve(lesson, settings, plan.started + plan.seconds)
    elif kind.is_solved(settings):
        keras.utils.set_random_seed(plan.seed)
        model = started()
        model.solve_weights(lesson)
    else:
        model = trained(lambda: ClassificationJob(started(), lesson), cluster, plan)
    # An offset would undo the class weights' effect on the threshold.
    model.provenance.validation = model.calibrate(lesson.valid, shift=lesson.class_weights is None)
    return model
