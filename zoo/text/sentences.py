"""Words to sentences. Abbreviations and decimals are single tokens, so a lone full stop always ends one."""

from typing import NamedTuple

import tensorflow as tf

from wordzoo import segments
from wordzoo.text.tokenizer import BREAK, Words

MAX_WORDS = 64  # a longer sentence continues as a new one, which bounds the steps of a recurrent layer

_ENDINGS = [".", "!", "?", "...", "。", "؟", "۔", "।", "።", "։", "။", "។", BREAK]
_CLOSERS = [")", "]", "”", "»", "」", "』"]


class Sentences(NamedTuple):
    """How the words of a batch fall into sentences."""

    lengths: tf.Tensor  # int32 [sentences], words in each
    counts: tf.Tensor  # int32 [texts], sentences in each


def _is_one_of(hashes: tf.Tensor, marks: list[str]) -> tf.Tensor:
    return tf.cast(tf.reduce_any(tf.equal(_hashed(tf.constant(marks))[:, None], hashes), 0), tf.int32)


def _hashed(tokens: tf.Tensor) -> tf.Tensor:
    return tf.strings.to_hash_bucket_fast(tokens, 1 << 62)


def split_sentences(words: Words) -> Sentences:
    """Every word lands in exactly one sentence; a text without words has none."""
    text = segments.ids(words.lengths)
    step = segments.steps(words.lengths, text)
    hashes = _hashed(words.tokens)
    ending = _is_one_of(hashes, _ENDINGS)
    quote = _is_one_of(hashes, ['"'])
    earlier_quotes = tf.cumsum(quote, exclusive=True)
    earlier_quotes -= tf.gather(earlier_quotes, tf.range(tf.size(text)) - step)
    trailing = ending + _is_one_of(hashes, _CLOSERS) + quote * (earlier_quotes % 2)
    # Trailing marks join the word before them. A sentence starts after such a group if it holds an ending.
    leads = tf.equal(trailing, 0) | tf.equal(step, 0)
    group = tf.cumsum(tf.cast(leads, tf.int32))
    ended = tf.math.unsorted_segment_sum(ending, group, tf.size(text) + 1)
    lengths = segments.run_lengths(leads & ((tf.gather(ended, group - 1) > 0) | tf.equal(step, 0)))
    starts = tf.equal(segments.steps(lengths, segments.ids(lengths)) % MAX_WORDS, 0)
    counts = segments.total(tf.cast(starts, tf.int32), text, tf.size(words.lengths))
    return Sentences(segments.run_lengths(starts), counts)
