"""PV-DM: a text's vector and a window of words together predict a word."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.embeddings import losses, sampling
from wordzoo.embeddings.embedder import Material
from wordzoo.embeddings.inference import Solver, Terms
from wordzoo.embeddings.lanes import Block, Lookup, Tensors
from wordzoo.embeddings.objective import Objective
from wordzoo.layers.embedding import gather_rows
from wordzoo.text.spool import Stream

_GROUPS, _DRAWS = 16, 64  # at inference, position i meets the noise words of group i mod 16


def _before(vectors: tf.Tensor, texts: tf.Tensor, window: int) -> tf.Tensor:
    return tf.concat([segments.shifted(vectors, texts, gap) for gap in range(1, window + 1)], 1)


class Memory(keras.layers.Layer):
    """h = the mean of d and the window, or d followed by the words before. Zeros pad the text."""

    def __init__(self, words: int, settings: Any) -> None:
        super().__init__(dtype="float32")
        self.settings, width = settings, settings.dimensions
        self.concatenates = settings.combine == "concatenate"
        self.parts = 1 + settings.window if self.concatenates else 1
        self.mean_size = 1 if self.concatenates else settings.window + 2
        self.vectors = self.add_weight((words, width), "zeros", trainable=False)
        self.outputs = self.add_weight((words, self.parts * width), "zeros", trainable=False)
        self.noise = self.add_weight((_GROUPS, _DRAWS), "zeros", "int64", trainable=False)
        self.solver = Solver(width, settings.iterations, settings.prior)
        self.built = True

    def terms(self, ids: tf.Tensor, texts: tf.Tensor, count: tf.Tensor) -> Terms:
        """For d / `mean_size`. A noise word has one offset a text, which gives its mean error at d = 0."""
        window, width, vectors = (
            self.settings.window,
            self.settings.dimensions,
            gather_rows(self.vectors, ids),
        )
        outputs, noise = (
            gather_rows(self.outputs, rows) for rows in (ids, tf.reshape(self.noise.value, [-1]))
        )
        if self.concatenates:
            words = tf.concat([tf.zeros_like(vectors), _before(vectors, texts, window)], 1)
        else:
            words = losses.window_sums(vectors, texts, window) / self.mean_size
        groups = segments.steps(segments.counts(texts, count), texts) % _GROUPS
        members, owners = (tf.dynamic_partition(column, groups, _GROUPS) for column in (words, texts))
        errors, sizes = [], []
        for own, owner, rows in zip(members, owners, tf.split(noise, _GROUPS), strict=True):
            errors.append(segments.total(tf.sigmoid(tf.matmul(own, rows, transpose_b=True)), owner, count))
            sizes.append(tf.tile(tf.cast(segments.counts(owner, count), tf.float32)[:, None], [1, _DRAWS]))
        size = tf.concat(sizes, 1)
        mean = tf.clip_by_value(tf.concat(errors, 1) / tf.maximum(size, 1), 1e-6, 1 - 1e-6)
        return Terms(
            texts,
            outputs[:, :width],
            tf.ones_like(texts, tf.float32),
            losses.dots(words, outputs),
            noise[:, :width],
            size * self.settings.negatives / _DRAWS,
            tf.math.log(mean / (1 - mean)),
        )


class MemoryObjective(Objective):
    def __init__(self, model: Any, stream: Stream, material: Material, texts: tf.Variable) -> None:
        super().__init__(model, stream, material)
        self._memory, self._words = model.memory, model.memory.vectors.shape[0]
        self.noise = sampling.Noise(stream.counts[: self._words], self.settings.smoothing)
        self.tables = {
            "vectors": self.start_at_random(self._memory.vectors.value, material),
            "outputs": self._memory.outputs.value,
            "texts": self.start_at_random(texts),
        }

    def block(self, entries: np.ndarray, random: np.random.Generator) -> Block:
        own, words = self.settings, entries.compress(entries[:, 0] < self._words, 0)  # without n-grams
        ids, owners = sampling.spans(words, own.window, random)
        lookups = {
            "texts": Lookup("texts", owners, 1 + own.negatives),
            "words": Lookup("vectors", ids, 1 + own.negatives),
            "targets": Lookup("outputs", ids, self._memory.parts),
            "noise": Lookup(
                "outputs",
                sampling.noise_for(ids, self.noise, random),
                self._memory.parts * own.negatives / sampling.NOISE_SHARE,
            ),
        }
        return Block(lookups, {"owners": owners})

    def loss(self, rows: Tensors, extras: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        memory, window, owners = self._memory, self.settings.window, extras["owners"]
        if memory.concatenates:
            words = tf.reshape(rows["words"], [-1, self.settings.dimensions])
            before = _before(words, tf.reshape(owners, [-1]), window)
            hidden = tf.concat([rows["texts"], tf.reshape(before, [*owners.shape, -1])], 2)
        else:
            mean = (rows["texts"] + losses.band(owners, window) @ rows["words"]) / memory.mean_size
            hidden = losses.with_gradient_times(mean, memory.mean_size)
        weights = tf.cast(owners > 0, tf.float32)
        loss = losses.own_target_loss(
            hidden, rows["targets"], rows["noise"], weights, self.settings.negatives
        )
        return loss, tf.reduce_sum(weights)

    def finish(self) -> None:
        """Noise words of like frequency are dealt to different groups."""
        self._memory.noise.assign(self.noise.evenly(_GROUPS * _DRAWS).reshape(_DRAWS, _GROUPS).T)
        rows = self._memory.outputs.numpy()[:, : self.settings.dimensions]
        self._memory.solver.adapt(rows, self.settings.negatives * self.noise.chances)
