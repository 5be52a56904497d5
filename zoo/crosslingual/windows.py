"""For the monolingual terms that predict words from their neighbours, against noise words."""

import numpy as np
import tensorflow as tf

from wordzoo.crosslingual.aligned import Supervision
from wordzoo.crosslingual.bitext import Bitext
from wordzoo.crosslingual.joint import Joint, Side

_SPAN, _DRAWS = 32, 16


class WindowNetwork(Joint):
    """Its settings have `subsample`."""

    def add_layers(self, bitext: Bitext, given: Supervision) -> None:
        self.targets = self.table(self.settings.dimensions)

    def side(self, language: str, ids: np.ndarray, lengths: np.ndarray, random: np.random.Generator) -> Side:
        ids, lengths = self.thinned(ids, lengths, random)
        return Side(ids, lengths, self.noise_words(language, (len(ids) // _SPAN + 1) * _DRAWS, random))

    def spans(self, side: Side, inputs: tf.Tensor, texts: tf.Tensor) -> tuple[tf.Tensor, ...]:
        """Inputs, targets, noise and owners, as `wordzoo.embeddings.losses` takes them."""
        width, padding = self.settings.dimensions, [0, _SPAN - tf.size(side.ids) % _SPAN]
        outputs = self.targets(
            tf.concat(
                [tf.reshape(tf.pad(side.ids, [padding]), [-1, _SPAN]), tf.reshape(side.noise, [-1, _DRAWS])],
                1,
            )
        )
        targets, noise = tf.split(tf.ensure_shape(outputs, [None, _SPAN + _DRAWS, width]), [_SPAN, _DRAWS], 1)
        inputs = tf.reshape(tf.pad(inputs, [padding, [0, 0]]), [-1, _SPAN, width])
        return inputs, targets, noise, tf.reshape(tf.pad(texts + 1, [padding]), [-1, _SPAN])
