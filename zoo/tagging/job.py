"""Tagging as the runner sees it."""

import math

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.annotated import Tagged
from wordzoo.tagging.tagger import SHAPES, Features, Tagger


class TaggingJob:
    """Implements `wordzoo.training.job.Job`."""

    lanes = 1  # the two directions already run side by side

    def __init__(self, model: Tagger, train: Tagged, valid: Tagged, language: str | None) -> None:
        self.model, self._valid, self._language = model, valid, language
        self._features, numbers = (
            model.features_of(train, language),
            {tag: at for at, tag in enumerate(model.tags)},
        )
        self._truth = np.array([numbers[tag] for tags in train.tags for tag in tags], np.int32)
        self._bounds = np.append(0, np.cumsum(self._features.lengths))
        counts = np.zeros((len(model.vocabulary), len(model.tags)))
        np.add.at(counts, (self._features.ids, self._truth), 1)
        model.usual_tags.assign((counts + counts.sum(0) / (counts.sum() + 1)).argmax(1))
        flat = tf.TensorSpec([None], tf.int32)
        self.batch_spec = (
            Features(flat, tf.TensorSpec([None, 3], tf.int32), tf.TensorSpec([None, SHAPES]), flat),
            flat,
        )

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        count = len(self._features.lengths)
        return np.array_split(random.permutation(count), math.ceil(count / self.model.settings.batch_size))

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        return [rows]

    def batch(self, rows: np.ndarray) -> tuple[Features, np.ndarray]:
        places, (ids, suffixes, shapes, lengths) = segments.ranges(self._bounds, rows), self._features
        return Features(ids[places], suffixes[places], shapes[places], lengths[rows]), self._truth[places]

    def units(self, rows: np.ndarray) -> int:
        return int(self._features.lengths[rows].sum())

    def loss(self, batch: tuple[Features, tf.Tensor]) -> tf.Tensor:
        logits = self.model.logits(batch[0], training=True)
        return tf.reduce_sum(tf.nn.sparse_softmax_cross_entropy_with_logits(batch[1], logits))

    def validate(self) -> tuple[tuple[float, float], dict[str, float]]:
        scores = self.model.score(self._valid, self._language)
        del scores["baseline"]
        return (next(iter(scores.values())), scores["accuracy"]), scores
