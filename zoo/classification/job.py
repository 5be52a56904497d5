"""Classification as the runner sees it: batches, a loss and a validation score."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from wordzoo.classification import metrics
from wordzoo.classification.corpus import Corpus
from wordzoo.classification.neural import Batch, NeuralClassifier
from wordzoo.classification.targets import Ratings, Targets
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.layers import execution
from wordzoo.scores import headline


@dataclass(frozen=True)
class Lesson:
    """What a classifier is fitted to and judged by."""

    train: Examples
    valid: Examples
    targets: Targets
    metric: str
    class_weights: np.ndarray | None = None  # [targets]
    unlabelled: Iterable[str] = ()  # more text, for the models that can learn from it

    def merit(self, scores: dict[str, Any]) -> tuple[float, float]:
        return metrics.merit(scores, self.metric)


def chosen_metric(targets: Targets, metric: str | None) -> str:
    if metric is not None and metric not in targets.metrics:
        raise UserError(
            f"The metric '{metric}' does not fit this data; choose from {', '.join(targets.metrics)}."
        )
    return metric or targets.metrics[0]


def class_weights_of(targets: Targets, given: str | Mapping[str, float] | None) -> np.ndarray | None:
    """From "balanced", a mapping, or "label=weight,..."; labels that are not named weigh 1."""
    if not given:
        return None
    if isinstance(targets, Ratings):
        raise UserError("Class weights need labels, but the data holds ratings.")
    if given == "balanced":
        return (np.mean(targets.priors) / np.array(targets.priors)).astype(np.float32)
    pairs = (
        [part.rpartition("=")[::2] for part in given.split(",")] if isinstance(given, str) else given.items()
    )
    weights = np.ones(len(targets), np.float32)
    try:
        for name, weight in pairs:
            weights[targets.names.index(str(name))] = float(weight)
    except ValueError:
        weights[:] = np.nan
    if not (np.isfinite(weights) & (weights > 0)).all():
        raise UserError(
            f"Class weights are 'balanced' or label=number above 0, for {', '.join(targets.names)}."
        )
    return weights


class ClassificationJob:
    """Implements `wordzoo.training.job.Job`."""

    def __init__(self, model: NeuralClassifier, lesson: Lesson) -> None:
        self.model, self._lesson = model, lesson
        self._corpus = Corpus(model, lesson.train.texts)
        self._encoded = model.targets.encode(lesson.train)
        model.adapt(self._corpus.whole)
        self._rows = np.arange(len(self._encoded)).repeat(model.passes(self._corpus.whole))
        self.lanes = 1 if execution.on_gpu() else model.lanes
        self.batch_spec = (
            tf.nest.map_structure(lambda _: tf.TensorSpec([None], tf.int32), self._corpus.whole),
            tf.TensorSpec([None, *self._encoded.shape[1:]], tf.float32),
        )

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        order, size = random.permutation(self._rows), self.model.settings.batch_size
        return [order[start : start + size] for start in range(0, len(order), size)]

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        """Dealt by length, so that the lanes take equally long."""
        if self.lanes > 1:
            rows = rows[np.argsort(self._corpus.sizes[rows], kind="stable")]
        turn = np.arange(len(rows)) % (2 * self.lanes)
        return [rows[np.minimum(turn, 2 * self.lanes - 1 - turn) == lane] for lane in range(self.lanes)]

    def batch(self, rows: np.ndarray) -> tuple[Batch, np.ndarray]:
        return self._corpus.take(rows), self._encoded[rows]

    def units(self, rows: np.ndarray) -> int:
        return len(rows)

    def loss(self, batch: tuple[Batch, tf.Tensor]) -> tf.Tensor:
        logits = self.model.batch_logits(batch[0], training=True)
        return tf.reduce_sum(self.model.targets.losses(logits, batch[1], self._lesson.class_weights))

    def validate(self) -> tuple[tuple[float, float], dict[str, float]]:
        scores = self.model.score(self._lesson.valid)
        return self._lesson.merit(scores), {self._lesson.metric: scores[self._lesson.metric]} | headline(
            scores
        )
