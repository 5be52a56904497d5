"""GNMT's second stage (Wu et al. 2016): α × likelihood + the expected GLEU of sampled translations."""

import zlib

import numpy as np
import tensorflow as tf

from wordzoo.text.subwords import Pieces
from wordzoo.text.tokenizer import as_tensor
from wordzoo.translation import metrics
from wordzoo.translation.frame import EncoderDecoder
from wordzoo.translation.job import SOURCE_SPEC, Batch, Lesson, TranslationJob
from wordzoo.translation.search import Search, search
from wordzoo.translation.sources import Source


class RefinementJob(TranslationJob):
    """A sample joins the batch as one more pair, weighted by its reward less its source's mean reward."""

    def __init__(self, model: EncoderDecoder, lesson: Lesson) -> None:
        super().__init__(model, lesson)

        def draw(source: Source, keys: tf.Tensor) -> Pieces:
            sampling = Search(tf.constant(1), 0.0, 0.0, tf.constant(1.0))
            drawn = search(model, model.decoder(), source, sampling, keys)
            return Pieces.from_padded(drawn.ids[:, 0], drawn.lengths[:, 0])

        self._draw = tf.function(draw, [SOURCE_SPEC, tf.TensorSpec([None], tf.string)], autograph=False)

    def batch(self, rows: np.ndarray) -> Batch:
        given, settings = super().batch(rows), self.model.settings
        repeated = np.repeat(rows, settings.samples)
        # The weights stand in for the step's number, so a resumed run draws the same samples.
        seed = zlib.crc32(self.model.output_bias.numpy().tobytes())
        keys = as_tensor(f"{seed}/{row}/{number % settings.samples}/" for number, row in enumerate(repeated))
        drawn = Pieces(*(part.numpy() for part in self._draw(self._source.take(repeated), keys)))
        wanted, found = (
            [metrics.ngrams(ids.tolist()) for ids in np.split(pieces.ids, np.cumsum(pieces.lengths)[:-1])]
            for pieces in (given.target, drawn)
        )
        rewards = [metrics.gleu(own, wanted[number // settings.samples]) for number, own in enumerate(found)]
        by_source = np.reshape(rewards, (len(rows), -1))
        gains = (by_source - by_source.mean(1, keepdims=True)).ravel() / settings.samples
        weights = [settings.likelihood_weight * given.weights, np.stack([gains, np.zeros_like(gains)], 1)]
        return Batch(
            self._source.take(np.concatenate([rows, repeated])),
            Pieces(*map(np.concatenate, zip(given.target, drawn, strict=True))),
            np.concatenate(weights, dtype=np.float32),
        )
