"""Klementiev, Titov and Bhattarai 2012, "Inducing Crosslingual Distributed Representations of Words"."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf
from sklearn.preprocessing import normalize

from wordzoo import segments
from wordzoo.crosslingual.aligned import Supervision
from wordzoo.crosslingual.bitext import Bitext
from wordzoo.crosslingual.joint import JointlyAligned, JointSettings, Side
from wordzoo.crosslingual.links import link_counts, strongest
from wordzoo.crosslingual.windows import WindowNetwork
from wordzoo.embeddings import losses
from wordzoo.layers import Packed


@dataclass(frozen=True)
class KlementievSettings(JointSettings):
    PAPER: ClassVar[dict[str, Any]] = {"dimensions": 40, "subsample": 0.0}
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("subsample",)

    window: int = 4  # words before, from which the language model predicts a word
    negatives: int = 5  # noise words for each prediction
    subsample: float = 0.001  # words above this share of their language are thinned out; 0 for none
    partners: int = 4  # the most often aligned words, which share a word's updates
    learning_rate: float = 0.01


class KlementievNetwork(WindowNetwork):
    """A neural language model for each language. Ω is in the update: ΔWᵢ += λ Σⱼ Aᵢⱼ ∂L/∂Wⱼ."""

    def add_layers(self, bitext: Bitext, given: Supervision) -> None:
        super().add_layers(bitext, given)
        own = self.settings
        self.places = self.add_weight((own.window, own.dimensions), "ones")  # each earlier word's say
        self.embedding.vectors.assign(
            self.embedding.vectors.numpy() / 10
        )  # so that shared updates outweigh the start
        shares = normalize(strongest(link_counts(given, bitext, own), own.partners), "l1")
        rows, columns = (
            np.repeat(np.arange(shares.shape[0]), np.diff(shares.indptr)),
            segments.spans(np.zeros(shares.shape[0], int), np.diff(shares.indptr)),
        )
        self._partners, self._shares = np.zeros((2, shares.shape[0], own.partners), np.float32)
        self._partners[rows, columns], self._shares[rows, columns] = (
            shares.indices,
            shares.data * own.bilingual_weight,
        )

    def encode(self, side: Side) -> Packed:
        ids, index = tf.unique(side.ids)
        partners = self.embedding(tf.gather(self._partners.astype(np.int32), ids))
        shared = tf.reduce_sum(partners * tf.gather(self._shares, ids)[..., None], 1)
        rows = self.embedding.rows(ids) + (shared - tf.stop_gradient(shared))
        return Packed(tf.ensure_shape(rows, [None, self.settings.dimensions]), side.lengths, index)

    def monolingual(self, side: Side, encoded: Any) -> tf.Tensor:
        words, targets, noise, owners = self.spans(side, encoded.values, encoded.segments)
        hidden = tf.zeros_like(words)
        for gap, say in enumerate(tf.unstack(self.places.value), 1):
            earlier = (
                tf.cast(tf.equal(owners[:, gap:], owners[:, :-gap]), tf.float32)[..., None] * words[:, :-gap]
            )
            hidden += tf.pad(earlier * say, [[0, 0], [gap, 0], [0, 0]])
        return losses.own_target_loss(
            hidden, targets, noise, tf.cast(owners > 0, tf.float32), self.settings.negatives
        )


class Klementiev(JointlyAligned):
    settings_class = KlementievSettings
    network = KlementievNetwork
    takes = ("unlabelled", "links")
