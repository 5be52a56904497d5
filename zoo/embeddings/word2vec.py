"""Mikolov et al. 2013, "Distributed Representations of Words and Phrases and their Compositionality"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import tensorflow as tf

from wordzoo.embeddings import losses, sampling
from wordzoo.embeddings.embedder import Embedder, Material
from wordzoo.embeddings.lanes import Block, Lookup, Tensors
from wordzoo.embeddings.objective import Objective, read_words
from wordzoo.embeddings.settings import DescentSettings, WindowSettings
from wordzoo.layers import TreeSoftmax
from wordzoo.layers.trees import huffman_paths
from wordzoo.text.spool import Stream


@dataclass(frozen=True)
class Word2VecSettings(WindowSettings, DescentSettings):
    PAPER: ClassVar[dict[str, Any]] = {"dimensions": 300, "negatives": 15, "subsample": 0.00001}

    architecture: Literal["skip_gram", "cbow"] = "skip_gram"  # cbow predicts a word from its window's mean
    output: Literal["negative_sampling", "tree"] = "negative_sampling"  # tree: a softmax over a Huffman tree


class NegativeSampling(Objective):
    """−log σ(v·c) − k E log σ(−v·c′) for each pair of a word and its context."""

    def __init__(self, model: Any, stream: Stream, material: Material) -> None:
        super().__init__(model, stream, material)
        self.is_cbow = getattr(self.settings, "architecture", None) == "cbow"
        self.tables = {
            "vectors": self.start_at_random(model.vectors.value, material),
            "outputs": self.outputs(),
        }

    def outputs(self) -> tf.Variable:
        return tf.Variable(tf.zeros(self.model.vectors.shape))

    def block(self, entries: np.ndarray, random: np.random.Generator) -> Block:
        ids, owners = sampling.spans(entries, self.settings.window, random)
        pairs, negatives = 1 if self.is_cbow else self.settings.window + 1, self.settings.negatives
        noise = sampling.noise_for(ids, self.noise, random)
        lookups = {
            "words": Lookup("vectors", ids, pairs * (1 + negatives)),
            "targets": Lookup("outputs", ids, pairs),
            "noise": Lookup("outputs", noise, pairs * negatives / sampling.NOISE_SHARE),
        }
        return Block(lookups, {"owners": owners})

    def loss(self, rows: Tensors, extras: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        pairs = losses.band(extras["owners"], self.settings.window)
        outputs, negatives = (rows["targets"], rows["noise"]), self.settings.negatives
        if not self.is_cbow:
            return losses.skip_gram_loss(rows["words"], *outputs, pairs, negatives), tf.reduce_sum(pairs)
        hidden, weights = _window_means(rows["words"], pairs)
        return losses.own_target_loss(hidden, *outputs, weights, negatives), tf.reduce_sum(weights)


class Tree(NegativeSampling):
    """−log p(word | v) under the tree softmax."""

    def outputs(self) -> tf.Variable:
        self._paths = huffman_paths(self.stream.counts).astype(np.int32)
        self.softmax = TreeSoftmax(len(self._paths), self._paths.shape[1], self.settings.dimensions)
        self.softmax.start(self._paths, self.stream.counts)
        return self.softmax.nodes.vectors.value

    def block(self, entries: np.ndarray, random: np.random.Generator) -> Block:
        ids, owners = sampling.spans(entries, self.settings.window, random)
        paths, pairs = self._paths.take(ids, 0), 1 if self.is_cbow else self.settings.window + 1
        lookups = {
            "words": Lookup("vectors", ids, pairs * paths.shape[-1] / 2),
            "nodes": Lookup("outputs", np.abs(paths), 4 * pairs),  # a node's choices are close to even
        }
        return Block(lookups, {"owners": owners, "turns": np.sign(paths).astype(np.int8)})

    def loss(self, rows: Tensors, extras: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        pairs = losses.band(extras["owners"], self.settings.window)
        if self.is_cbow:
            hidden, weights = (part[:, :, None] for part in _window_means(rows["words"], pairs))
        else:
            places, reach = np.arange(pairs.shape[1])[:, None], self.settings.window
            near = (places + np.delete(np.arange(-reach, reach + 1), reach)) % len(places)
            hidden = tf.einsum("pnq,sqd->spnd", tf.one_hot(near, len(places)), rows["words"])
            weights = tf.reduce_sum(pairs[:, :, None] * tf.one_hot(near, len(places)), 3)
        log_probs = self.softmax.along(hidden, rows["nodes"], extras["turns"])
        return -tf.reduce_sum(weights * log_probs), tf.reduce_sum(weights)


def _window_means(words: tf.Tensor, pairs: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The mean around each position, and whether there is one."""
    sizes = tf.reduce_sum(pairs, 2, keepdims=True)
    means = tf.math.divide_no_nan(pairs, sizes) @ words
    return losses.with_gradient_times(means, sizes), tf.sign(sizes[..., 0])


class Word2Vec(Embedder):
    settings_class = Word2VecSettings

    @classmethod
    def learn(cls, material: Material, settings: Any) -> Objective:
        objective = Tree if settings.output == "tree" else NegativeSampling
        return objective(*read_words(cls, material, settings), material)
