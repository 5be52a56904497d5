"""Wang and Manning 2012, "Baselines and Bigrams": a linear SVM on n-grams scaled by Naive Bayes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.classification.classifier import Classifier
from wordzoo.classification.explanation import Attribution
from wordzoo.classification.job import Lesson
from wordzoo.classification.linear import count_ngrams, one_against_rest, tf_idf
from wordzoo.classification.targets import Targets
from wordzoo.settings import Settings
from wordzoo.text.ngrams import Ngrams, character_ngrams, spread, word_ngrams
from wordzoo.text.tokenizer import Words


@dataclass(frozen=True)
class NbSvmSettings(Settings):
    PAPER: ClassVar[dict[str, Any]] = {"ngrams": 2, "min_count": 1, "cost": 1.0, "interpolation": 0.25}

    ngrams: int = 3  # the longest run of units that is a feature
    unit: Literal["word", "character"] = "word"  # characters run inside words, from 2 up
    weighting: Literal["nb", "tfidf"] = "nb"  # tfidf gives the usual TF-IDF + linear SVM
    min_count: int = 2  # texts that an n-gram must occur in
    max_weights: int = 16000000  # features times labels; past it the rarest n-grams are left out
    cost: float = 0.03  # the SVM's C
    interpolation: float = 0.75  # the SVM's share against Naive Bayes (the paper's beta)
    smoothing: float = 1.0  # added to every count (the paper's alpha)


class NbSvm(Classifier):
    """r = log((p / |p|) / (q / |q|));  w' = (1 − β) w̄ + β w;  y = (w' ∘ r)·x + b. The kernel holds w' ∘ r."""

    settings_class = NbSvmSettings

    def __init__(
        self,
        features: int,
        targets: Targets | dict[str, Any],
        settings: Settings | Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(targets, settings, **kwargs)
        self.keys = self.add_weight((features,), "zeros", "int64", trainable=False, name="keys")  # sorted
        self.kernel = self.add_weight((features, len(self.targets)), "zeros", name="kernel")
        self.bias = self.add_weight((len(self.targets),), "zeros", name="bias")
        if self.settings.weighting == "tfidf":
            self.idf = self.add_weight((features,), "ones", trainable=False, name="idf")
        self.built = True

    @classmethod
    def is_solved(cls, settings: Any) -> bool:
        return True

    @classmethod
    def solve(cls, lesson: Lesson, settings: NbSvmSettings, deadline: float) -> "NbSvm":
        limit = max(settings.max_weights // len(lesson.targets), 1)
        keys, counts = count_ngrams(
            lesson.train.texts, lambda words: _ngrams(words, settings), settings.min_count, limit
        )
        model = cls(len(keys), lesson.targets, settings)
        model.keys.assign(keys)
        if settings.weighting == "tfidf":
            features, idf = tf_idf(counts)
            model.idf.assign(idf)
            kernel, bias = one_against_rest(features, lesson, settings.cost, deadline)
        else:
            present = counts.sign()
            frequencies = np.bincount(present.indices, minlength=len(keys))

            def ratios(positive: np.ndarray) -> np.ndarray:
                within = np.bincount(present[positive].indices, minlength=len(keys))
                p, q = within + settings.smoothing, frequencies - within + settings.smoothing
                return np.log(p / p.sum()) - np.log(q / q.sum())

            kernel, bias = one_against_rest(
                present, lesson, settings.cost, deadline, ratios, settings.interpolation
            )
        model.kernel.assign(kernel)
        model.bias.assign(bias)
        return model

    def _matches(self, words: Words) -> tuple[Ngrams, tf.Tensor, tf.Tensor, tf.Tensor, tf.Tensor]:
        """The known n-grams, the (text, feature) pair of each, and the pairs' texts, values and weights."""
        found, keys = _ngrams(words, self.settings), tf.convert_to_tensor(self.keys.value)
        feature = tf.minimum(tf.searchsorted(keys, found.keys, out_type=tf.int64), keys.shape[0] - 1)
        known = tf.where(tf.equal(tf.gather(keys, feature), found.keys))[:, 0]
        found, feature = Ngrams(*(tf.gather(column, known) for column in found)), tf.gather(feature, known)
        text = tf.cast(tf.gather(segments.ids(words.lengths), found.first), tf.int64)
        pairs, pair, counts = tf.unique_with_counts(text * keys.shape[0] + feature)
        text, feature = pairs // keys.shape[0], pairs % keys.shape[0]
        values = tf.ones_like(counts, tf.float32)
        if self.settings.weighting == "tfidf":
            values = (1 + tf.math.log(tf.cast(counts, tf.float32))) * tf.gather(
                tf.convert_to_tensor(self.idf.value), feature
            )
            values *= tf.math.rsqrt(
                tf.gather(tf.math.unsorted_segment_sum(values**2, text, tf.size(words.lengths)), text)
            )
        # Keras's optimisers mistake repeated rows in a sparse gradient, so each is read once.
        distinct, row = tf.unique(feature)
        return (
            found,
            pair,
            text,
            counts,
            tf.gather(tf.gather(self.kernel.value, distinct), row) * values[:, None],
        )

    def logits(self, words: Words, training: bool = False) -> tf.Tensor:
        _, _, text, _, terms = self._matches(words)
        return tf.math.unsorted_segment_sum(terms, text, tf.size(words.lengths)) + self.bias.value

    def attribute(self, words: Words, direction: tf.Tensor) -> Attribution:
        """Exact: each feature's term is shared evenly among the words of its occurrences."""
        found, pair, text, counts, terms = self._matches(words)
        of_occurrence = tf.reduce_sum(terms * tf.gather(direction, text), 1) / tf.cast(counts, tf.float32)
        return Attribution(spread(tf.gather(of_occurrence, pair), found.first, found.size, words))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "features": self.keys.shape[0]}


def _ngrams(words: Words, settings: NbSvmSettings) -> Ngrams:
    if settings.unit == "character":
        return character_ngrams(words, max(settings.ngrams, 2))
    return word_ngrams(words, settings.ngrams)
