"""Phrases as tokens (Mikolov et al. 2013): `new york` becomes `new_york`."""

import unicodedata
from collections.abc import Iterable, Sequence

import tensorflow as tf

from wordzoo import segments
from wordzoo.text.counting import count_words
from wordzoo.text.ngrams import with_spelled_ngrams
from wordzoo.text.tokenizer import Splitter, Words
from wordzoo.text.vocabulary import Vocabulary


class Phrases:
    """A splitter that joins pairs of tokens. Each of `passes` lists its pairs as `a b`."""

    def __init__(self, split: Splitter, passes: Sequence[Sequence[str]] = ()) -> None:
        self._split, self.passes = split, [Vocabulary(pairs) for pairs in passes]

    def __call__(self, texts: tf.Tensor) -> Words:
        words = self._split(texts)
        for pairs in self.passes:
            words = _joined(words, pairs)
        return words


def _joined(words: Words, pairs: Vocabulary) -> Words:
    """From the left, so that `a b c` with both pairs known gives `a_b c`."""
    text = segments.ids(words.lengths)
    following = tf.roll(words.tokens, -1, 0)
    inside = segments.steps(words.lengths, text) + 1 < tf.gather(words.lengths, text)
    known = inside & (pairs.table.lookup(tf.strings.join([words.tokens, following], " ")) > 0)
    runs = segments.run_lengths(~tf.roll(known, 1, 0))  # the last token is never known
    opens = known & tf.equal(segments.steps(runs, segments.ids(runs)) % 2, 0)
    kept = tf.where(~tf.roll(opens, 1, 0))[:, 0]
    tokens = tf.where(opens, tf.strings.join([words.tokens, following], "_"), words.tokens)
    return Words(tf.gather(tokens, kept), segments.counts(tf.gather(text, kept), tf.size(words.lengths)))


def _is_word(token: str) -> bool:
    return unicodedata.category(token[0])[0] in "LN"


def find_phrases(texts: Iterable[str], split: Splitter, min_count: int, threshold: float) -> list[str]:
    """The pairs of words with (count(a b) − δ) N / (count(a) count(b)) above the threshold."""
    counts = count_words(texts, lambda batch: with_spelled_ngrams(split(batch), 2)[0])
    total = sum(count for token, count in counts.items() if " " not in token)
    candidates = (pair.split(" ") for pair, count in counts.items() if count > min_count and " " in pair)
    return sorted(
        f"{left} {right}"
        for left, right in candidates
        if _is_word(left)
        and _is_word(right)
        and (counts[f"{left} {right}"] - min_count) * total > threshold * counts[left] * counts[right]
    )
