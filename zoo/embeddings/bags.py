"""An owner's vector predicts each of its tokens: a text its words, or a word its contexts."""

from typing import Any

import numpy as np
import tensorflow as tf

from wordzoo.embeddings import losses, sampling
from wordzoo.embeddings.embedder import Material
from wordzoo.embeddings.lanes import Block, Lookup, Tensors
from wordzoo.embeddings.objective import Objective
from wordzoo.text.spool import Stream

_NOISE_WORDS = 128  # shared by a step


class BagObjective(Objective):
    """Its tables are `owners` and `outputs`. Up to `size` tokens share one use of their owner."""

    def __init__(self, model: Any, stream: Stream, material: Material, size: int) -> None:
        super().__init__(model, stream, material)
        self._size = size

    def block(self, entries: np.ndarray, random: np.random.Generator) -> Block:
        ids, owners = sampling.bags(entries, self._size, random)
        negatives, noise = self.settings.negatives, self.noise.draw((len(ids), 1, _NOISE_WORDS), random)
        lookups = {
            "owners": Lookup("owners", owners, self._size * (1 + negatives)),
            "members": Lookup("outputs", ids, 1),
            "noise": Lookup("outputs", noise, negatives * ids[0].size / _NOISE_WORDS),
        }
        return Block(lookups, {"present": ids > 0})

    def loss(self, rows: Tensors, extras: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        present, owners = tf.cast(extras["present"], tf.float32), rows["owners"]
        seen = losses.logistic(losses.dots(owners[:, None], rows["members"]), present)
        negatives = self.settings.negatives * tf.reduce_sum(present, 1)
        return seen + losses.noise_loss(owners[None], rows["noise"], negatives[None]), tf.reduce_sum(present)
