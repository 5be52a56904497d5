"""Interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998).

An n-gram's key is (the number of its first n − 1 words) × vocabulary + its last word, and its number is
its place among the sorted keys. The last place of each order stands for every n-gram that was not seen.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from wordzoo.language.language_model import END, LanguageModel, LanguageSettings, Tokens, previous_ids
from wordzoo.settings import Settings

_USUAL_DISCOUNTS = np.array([0, 0.5, 1.0, 1.5])  # where the counts are too few to estimate them


@dataclass(frozen=True)
class NgramLmSettings(LanguageSettings):
    order: int = 5  # the longest run of words that is counted


def discounts_of(counts: np.ndarray) -> np.ndarray:
    """For counts of 0, 1, 2, and 3 or more: D(k) = k − (k + 1) Y n(k + 1) / n(k)."""
    seen, times = np.bincount(counts.clip(max=5), minlength=6)[1:5], np.arange(1, 4)
    if not seen.all():
        return _USUAL_DISCOUNTS
    discounts = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return np.append(0, discounts) if (discounts > 0).all() else _USUAL_DISCOUNTS


def _smoothed(counts: np.ndarray, contexts: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each n-gram's discounted share of its context, and what each context leaves to the order below."""
    taken = discounts_of(counts)[counts.clip(max=3)]
    totals = np.bincount(contexts, counts, size)
    left = np.divide(np.bincount(contexts, taken, size), totals, out=np.ones(size), where=totals > 0)
    return (counts - taken) / totals[contexts], left


class NgramLm(LanguageModel):
    """p(w | c) = share(c w) + backoff(c) p(w | c without its first word). No n-gram crosses a line's end."""

    settings_class = NgramLmSettings

    def __init__(
        self,
        words: Sequence[str],
        sizes: Sequence[int],
        settings: Settings | Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(words, settings, **kwargs)

        def column(size: int, dtype: str = "float32") -> Any:
            return self.add_weight((size,), "zeros", dtype, trainable=False)

        self.unigrams = column(len(self.vocabulary))
        self.keys = [column(size, "int64") for size in sizes]  # of orders 2 and up
        self.shares = [column(size) for size in sizes]
        self.backoffs = [column(size) for size in [len(self.vocabulary), *sizes][:-1]]
        self.built = True

    @classmethod
    def is_solved(cls, settings: Any) -> bool:
        return True

    @classmethod
    def start(cls, words: list[str], settings: Any, tokens: Tokens) -> "NgramLm":
        ids, size = tokens.ids.astype(np.int64), len(words) + 1
        context = np.roll(ids, 1)
        opens = context == END
        numbers, keys, counts = ids, [np.arange(size)], [np.bincount(ids, minlength=size)]
        for _ in range(1, settings.order):
            fits = np.flatnonzero(context >= 0)
            own, first, longer, raw = np.unique(context[fits] * size + ids[fits], True, True, True)
            # A lower order counts the words that come before an n-gram; one that opens a line has none.
            uses = np.concatenate([numbers[fits[first]], numbers[(context < 0) & (numbers >= 0)]])
            counts[-1] = np.bincount(uses, minlength=len(keys[-1]))
            keys.append(own)
            counts.append(raw)
            numbers = np.full(len(ids), -1)
            numbers[fits] = longer
            context = np.where(opens, -1, np.roll(numbers, 1))
        model = cls(words, [len(own) + 1 for own in keys[1:]], settings)
        shares, left = _smoothed(counts[0], keys[0] // size, 1)
        model.unigrams.assign(shares + left / size)
        for order, (own, count) in enumerate(zip(keys[1:], counts[1:], strict=True)):
            shares, left = _smoothed(count, own // size, model.backoffs[order].shape[0])
            model.keys[order].assign(np.append(own, np.iinfo(np.int64).max))
            model.shares[order].assign(np.append(shares, 0))
            model.backoffs[order].assign(left)
        return model

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "sizes": [keys.shape[0] for keys in self.keys]}

    def _number(self, order: int, contexts: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        keys = tf.convert_to_tensor(self.keys[order].value)
        wanted = contexts * len(self.vocabulary) + tf.cast(ids, tf.int64)
        places = tf.searchsorted(keys, wanted, out_type=tf.int64)
        return tf.where(tf.equal(tf.gather(keys, places), wanted), places, keys.shape[0] - 1)

    def contexts(self, tokens: Tokens) -> tf.Tensor:
        """The numbers of the last 1, 2, ... words."""
        columns = [tf.cast(previous_ids(tokens), tf.int64)]
        for order, keys in enumerate(self.keys[:-1]):
            before = tf.roll(self._number(order, columns[-1], tokens.ids), 1, 0)
            columns.append(
                tf.where(tf.equal(columns[0], END), tf.constant(keys.shape[0] - 1, tf.int64), before)
            )
        return tf.stack(columns, 1)

    def log_probs(self, contexts: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        def read(weight: Any, places: tf.Tensor) -> tf.Tensor:
            return tf.gather(tf.convert_to_tensor(weight.value), places)

        chances = read(self.unigrams, ids)
        for order, (shares, backoffs) in enumerate(zip(self.shares, self.backoffs, strict=True)):
            context = contexts[:, order]
            chances = read(shares, self._number(order, context, ids)) + read(backoffs, context) * chances
        return tf.math.log(chances)

    def distribution(self, contexts: tf.Tensor) -> tf.Tensor:
        size = len(self.vocabulary)
        ids = tf.tile(tf.range(size), tf.shape(contexts)[:1])
        return tf.reshape(self.log_probs(tf.repeat(contexts, size, 0), ids), [-1, size])
