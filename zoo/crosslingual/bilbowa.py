"""Gouws et al. 2015, "BilBOWA: Fast Bilingual Distributed Representations without Word Alignments"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import tensorflow as tf

from wordzoo.crosslingual.joint import JointlyAligned, JointSettings, Side, sums
from wordzoo.crosslingual.windows import WindowNetwork
from wordzoo.embeddings import losses


@dataclass(frozen=True)
class BilbowaSettings(JointSettings):
    PAPER: ClassVar[dict[str, Any]] = {"dimensions": 40}
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("subsample",)

    # margin: a window should outscore a corrupted one
    objective: Literal["skip_gram", "margin"] = "skip_gram"
    window: int = 5  # words on either side
    negatives: int = 5  # noise words for each pair that is seen
    subsample: float = 0.001  # words above this share of their language are thinned out; 0 for none
    bilingual_weight: float = 100.0


class BilbowaNetwork(WindowNetwork):
    """Ω = |mean(a) − mean(b)|², over the words of each side."""

    def monolingual(self, side: Side, encoded: Any) -> tf.Tensor:
        words, targets, noise, owners = self.spans(side, encoded.values, encoded.segments)
        pairs = losses.band(owners, self.settings.window)
        if self.settings.objective == "skip_gram":
            return losses.skip_gram_loss(words, targets, noise, pairs, self.settings.negatives)
        # max(0, 1 − s + s_c), where s is a word's product with the mean of its window, and s_c a noise word's
        sizes = tf.reduce_sum(pairs, 2, keepdims=True)
        means = tf.math.divide_no_nan(pairs, sizes) @ words
        gaps = tf.matmul(means, noise, transpose_b=True) - losses.dots(means, targets)[..., None]
        return tf.reduce_sum(sizes * tf.nn.relu(1 + gaps)) * self.settings.negatives / noise.shape[1]

    def bilingual(self, sides: tuple[Side, Side], encoded: tuple[Any, Any]) -> tf.Tensor:
        sizes = [tf.cast(side.lengths, tf.float32)[:, None] for side in sides]
        left, right = (sums(words) / tf.maximum(size, 1) for words, size in zip(encoded, sizes, strict=True))
        return tf.reduce_sum(tf.square(left - right) * tf.sign(sizes[0] * sizes[1]))


class Bilbowa(JointlyAligned):
    settings_class = BilbowaSettings
    network = BilbowaNetwork
