"""Training texts, tokenised once and kept as flat ids."""

from collections.abc import Iterable

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.classification.neural import Batch, NeuralClassifier
from wordzoo.text.tokenizer import as_tensor, chunks


class Corpus:
    def __init__(self, model: NeuralClassifier, texts: Iterable[str]) -> None:
        encode = tf.function(
            lambda batch: model.encode(model.words_of(batch)),
            [tf.TensorSpec([None], tf.string)],
            autograph=False,
        )
        parts = [encode(as_tensor(chunk)) for chunk in chunks(texts)]
        self.whole: Batch = tf.nest.map_structure(lambda *column: np.concatenate(column), *parts)
        self._sentence_bounds = np.concatenate([[0], np.cumsum(self.whole.sentences)])
        self._word_bounds = np.concatenate([[0], np.cumsum(self.whole.lengths)])[self._sentence_bounds]
        self.sizes = np.diff(self._word_bounds)

    def take(self, rows: np.ndarray) -> Batch:
        ids, lengths, sentences, languages = self.whole
        return Batch(
            ids[segments.ranges(self._word_bounds, rows)],
            lengths[segments.ranges(self._sentence_bounds, rows)],
            sentences[rows],
            languages[rows] if len(languages) else (),
        )
