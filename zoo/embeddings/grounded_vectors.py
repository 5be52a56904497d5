"""Lazaridou, Pham and Baroni 2015, "Combining Language and Vision with a Multimodal Skip-gram Model"."""

import logging
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import tensorflow as tf

from wordzoo.embeddings import losses
from wordzoo.embeddings.embedder import Embedder, Material
from wordzoo.embeddings.lanes import Block, Lookup, Tensors
from wordzoo.embeddings.objective import Objective, read_words
from wordzoo.embeddings.settings import DescentSettings, WindowSettings
from wordzoo.embeddings.word2vec import NegativeSampling
from wordzoo.errors import UserError
from wordzoo.text.spool import Stream
from wordzoo.vectors.word_vectors import unit_rows

_WORDS_A_STEP = 8  # they stand for all the step's words that have images


@dataclass(frozen=True)
class GroundedSettings(WindowSettings, DescentSettings):
    PAPER: ClassVar[dict[str, Any]] = {"dimensions": 300, "image_weight": 1.0}

    variant: Literal["direct", "mapped"] = "mapped"  # the paper's A, or B, which learns a map to the images
    margin: float = 0.5  # by which a word's own image should be nearer than another
    image_negatives: int = 5  # other images for each occurrence
    image_weight: float = 1.0  # of that loss against skip-gram's


def _image_vectors(features: np.ndarray, dimensions: int) -> np.ndarray:
    """The leading principal components, at length 1."""
    directions, strengths, _ = np.linalg.svd(features - features.mean(0), full_matrices=False)
    components = (directions * strengths)[:, :dimensions]
    return unit_rows(np.pad(components, [(0, 0), (0, dimensions - components.shape[1])])).astype(np.float32)


def margin_loss(vectors: tf.Tensor, images: tf.Tensor, margin: float) -> tf.Tensor:
    """Σ max(0, γ − cos(u, v) + cos(u, v′)) for u [words, width] and images [words, 1 + others, width]."""
    cosines = losses.dots(tf.math.l2_normalize(vectors, 1, 1e-2)[:, None], images)
    return tf.reduce_sum(tf.nn.relu(margin - cosines[:, :1] + cosines[:, 1:]))


class Grounding(NegativeSampling):
    def __init__(self, model: Any, stream: Stream, material: Material) -> None:
        super().__init__(model, stream, material)
        features, width = material.image_features, self.settings.dimensions
        assert features is not None
        rows = np.array([-1, *map(features.find, model.vocabulary.words)])
        self._has_image = rows >= 0
        if self._has_image.sum() < 2:
            raise UserError("Fewer than two words of the corpus have features in --image_features.")
        logging.getLogger("wordzoo").info("%d words have image features.", self._has_image.sum())
        self._images = _image_vectors(features.matrix[rows[self._has_image]], width)
        self._image_of = np.cumsum(self._has_image) - 1
        if self.settings.variant == "mapped":
            self.tables["map"] = tf.Variable(tf.eye(width))

    def block(self, entries: np.ndarray, random: np.random.Generator) -> Block:
        lookups, extras = super().block(entries, random)
        steps, seen = len(extras["owners"]), entries[self._has_image[entries[:, 0]], 0]
        ids = random.choice(seen if len(seen) else [0], (steps, _WORDS_A_STEP)).astype(np.int32)
        own = self._image_of[ids][..., None]
        others = own + random.integers(1, len(self._images), (*ids.shape, self.settings.image_negatives))
        weight = self.settings.image_weight * len(seen) / ids.size
        lookups["grounded"] = Lookup("vectors", ids, weight * self.settings.image_negatives)
        if "map" in self.tables:
            rows = np.tile(np.arange(self.settings.dimensions, dtype=np.int32), (steps, 1))
            lookups["map"] = Lookup("map", rows, weight * _WORDS_A_STEP * self.settings.image_negatives)
        images = (np.concatenate([own, others], 2) % len(self._images)).astype(np.int32)
        return Block(lookups, extras | {"images": images, "weight": np.full(steps, weight, np.float32)})

    def loss(self, rows: Tensors, extras: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        loss, terms = super().loss(rows, extras)
        vectors = rows["grounded"] @ rows["map"] if "map" in rows else rows["grounded"]
        images = tf.gather(self._images, extras["images"])
        return loss + extras["weight"] * margin_loss(vectors, images, self.settings.margin), terms


class GroundedVectors(Embedder):
    settings_class = GroundedSettings
    needs_images = True

    @classmethod
    def learn(cls, material: Material, settings: Any) -> Objective:
        return Grounding(*read_words(cls, material, settings), material)
