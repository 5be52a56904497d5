"""Words to ids."""

from collections.abc import Sequence
from functools import cached_property

import tensorflow as tf

from wordzoo import segments
from wordzoo.text.tokenizer import Words, as_tensor, fold

UNKNOWN = 0


class Vocabulary:
    """Word i of `words` has id i + 1; every other word is `UNKNOWN`.

    With `folds`, a token finds the first word that the tokenizer would spell that way.
    """

    def __init__(self, words: Sequence[str], folds: bool = False) -> None:
        self.words, self._folds = tuple(words), folds

    def __len__(self) -> int:
        return len(self.words) + 1

    @cached_property
    def table(self) -> tf.lookup.StaticHashTable:
        with tf.init_scope():
            ids = (
                dict(zip(fold(self.words)[::-1], range(len(self.words), 0, -1), strict=True))
                if self._folds
                else {}
            )
            ids = {"": UNKNOWN} | self.ids | ids  # no token is empty, and a table cannot be
            entries = tf.lookup.KeyValueTensorInitializer(as_tensor(ids), tf.constant(list(ids.values())))
            return tf.lookup.StaticHashTable(entries, UNKNOWN, experimental_is_anonymous=False)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: position + 1 for position, word in enumerate(self.words)}

    def lookup(self, words: Words) -> tf.Tensor:
        return self.table.lookup(words.tokens)

    def known(self, words: Words) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """The ids of the known words, their texts, and their positions among `words`."""
        ids = self.lookup(words)
        places = tf.cast(tf.where(ids > UNKNOWN)[:, 0], tf.int32)
        return tf.gather(ids, places), tf.gather(segments.ids(words.lengths), places), places
