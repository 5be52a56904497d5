"""From a recipe to one fitted model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import keras

from wordzoo.classification.classifier import Classifier
from wordzoo.classification.job import ClassificationJob, Lesson
from wordzoo.classification.neural import NeuralClassifier
from wordzoo.classification.probe import Probe
from wordzoo.datasets import Corpus
from wordzoo.embeddings.embedder import Embedder, Material
from wordzoo.errors import UserError
from wordzoo.training.cluster import Cluster
from wordzoo.training.job import Job
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner
from wordzoo.training.updates import UpdateRunner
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


def learnt(recipe: Recipe, material: Material, cluster: Cluster, plan: Plan) -> Embedder:
    """Vectors, with any training loss in their provenance."""
    job, scores = recipe.kind.learn(material, recipe.settings), {"scored_on": "training"}
    if isinstance(job, Embedder):
        job.provenance.validation = scores
        return job
    job.model.provenance.validation = scores | {"loss": UpdateRunner(job, cluster, plan).run()}
    return job.model


def continued(model: Any, earlier: Any) -> Any:
    """`model` with the weights of `earlier`."""
    shapes = [
        {name: weight.shape for name, weight in one.named_weights().items()} for one in (model, earlier)
    ]
    if shapes[0] != shapes[1]:
        raise UserError("The settings change the shape of the model, so --init_from cannot start it.")
    model.assign(earlier.arrays())
    return model


def resumed(earlier: Any, settings: Any) -> Any:
    """`earlier` again, with other settings."""
    return continued(type(earlier).from_config(earlier.get_config() | {"settings": settings}), earlier)


def fit(recipe: Recipe, lesson: Lesson, cluster: Cluster, plan: Plan) -> Classifier:
    """A calibrated classifier, whose provenance holds its validation scores."""
    kind, settings = recipe.kind, recipe.settings
    started = partial(start, kind, settings, lesson, recipe.vectors, recipe.earlier)
    if issubclass(kind, Embedder):
        texts = Corpus("", lambda: chain(lesson.train.texts, lesson.unlabelled))
        material = Material(texts, recipe.vectors, seed=plan.seed)
        model: Any = Probe.fitted(learnt(recipe, material, cluster, plan), lesson)
    elif not issubclass(kind, NeuralClassifier):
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
