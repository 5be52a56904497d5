"""Words to ids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import tensorflow as tf

from wordzoo.text.tokenizer import as_tensor, chunks, traced_tokenize

UNKNOWN = 0


class Vocabulary:
    """Word i of `words` has id i + 1; every other word is `UNKNOWN`."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = tuple(words)

    def __len__(self) -> int:
        return len(self.words) + 1

    @cached_property
    def table(self) -> tf.lookup.StaticHashTable:
        with tf.init_scope():
            keys = tf.constant(["", *self.words])  # no token is empty, and a table cannot be
            entries = tf.lookup.KeyValueTensorInitializer(keys, tf.range(len(self)))
            return tf.lookup.StaticHashTable(entries, UNKNOWN, experimental_is_anonymous=False)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: position + 1 for position, word in enumerate(self.words)}


def count_words(texts: Iterable[str]) -> Counter[str]:
    """How often each token occurs."""
    counts: Counter[bytes] = Counter()
    for chunk in chunks(texts):
        tokens, _, occurrences = tf.unique_with_counts(traced_tokenize()(as_tensor(chunk)).tokens)
        counts.update(dict(zip(tokens.numpy().tolist(), occurrences.numpy().tolist(), strict=True)))
    return Counter({token.decode(errors="replace"): count for token, count in counts.items()})
