"""Word and character n-grams: as integer keys, which is quick, or spelled out, for a vocabulary."""

from typing import NamedTuple

import tensorflow as tf

from wordzoo import segments
from wordzoo.text.tokenizer import Words

KEY_BITS = 39  # among five million n-grams, some twenty pairs share a key

_ROTATION = 7
_MIXER = 0x1D3A6F4B9E7  # odd and 41 bits long: times a 21-bit code point it fits in an int64


class Ngrams(NamedTuple):
    """Every occurrence of an n-gram in a batch."""

    keys: tf.Tensor  # int64 [occurrences]
    first: tf.Tensor  # int32 [occurrences], flat position of the first word
    size: tf.Tensor  # int32 [occurrences], words covered


def _rolled(units: tf.Tensor, lengths: tf.Tensor, shortest: int, longest: int) -> Ngrams:
    """A cyclic-polynomial hash of every run of `units` that stays inside its sequence."""
    sequence = segments.ids(lengths)
    remaining = tf.gather(lengths, sequence) - segments.steps(lengths, sequence)
    keys, found = units, []
    for size in range(1, longest + 1):
        if size > 1:
            low = tf.bitwise.bitwise_and(keys[:-1], (1 << (KEY_BITS - _ROTATION)) - 1)
            rotated = low * (1 << _ROTATION) + tf.bitwise.right_shift(keys[:-1], KEY_BITS - _ROTATION)
            keys = tf.bitwise.bitwise_xor(rotated, units[size - 1 :])
        if size >= shortest:
            first = tf.cast(tf.where(remaining >= size)[:, 0], tf.int32)
            found.append(Ngrams(tf.gather(keys, first), first, tf.fill(tf.shape(first), size)))
    return Ngrams(*(tf.concat(parts, 0) for parts in zip(*found, strict=True)))


def word_ngrams(words: Words, longest: int) -> Ngrams:
    """Runs of 1 to `longest` words."""
    return _rolled(tf.strings.to_hash_bucket_fast(words.tokens, 1 << KEY_BITS), words.lengths, 1, longest)


def character_ngrams(words: Words, longest: int) -> Ngrams:
    """Runs of 2 to `longest` characters inside each word, with a space on either side of it."""
    spaced = tf.strings.join([" ", words.tokens, " "])
    characters = tf.raw_ops.UnicodeDecode(input=spaced, input_encoding="UTF-8", Tsplits=tf.int32)
    lengths = characters.row_splits[1:] - characters.row_splits[:-1]
    mixed = tf.cast(characters.char_values + 1, tf.int64) * _MIXER
    units = tf.bitwise.bitwise_and(tf.bitwise.bitwise_xor(mixed, mixed // (1 << 17)), (1 << KEY_BITS) - 1)
    runs = _rolled(units, lengths, 2, longest)
    return Ngrams(runs.keys, tf.gather(segments.ids(lengths), runs.first), tf.ones_like(runs.first))


def with_spelled_ngrams(words: Words, longest: int) -> tuple[Words, tf.Tensor, tf.Tensor]:
    """Each word, followed by the runs up to `longest` that it opens, as in `a b`; and `first` and `size`."""
    text = segments.ids(words.lengths)
    if longest == 1:
        return words, tf.range(tf.size(text)), tf.ones_like(text)
    opened = tf.minimum(tf.gather(words.lengths, text) - segments.steps(words.lengths, text), longest)
    runs = [words.tokens]
    for size in range(1, longest):
        runs.append(tf.strings.join([runs[-1][:-1], words.tokens[size:]], " "))
    first = segments.ids(opened)
    extra = segments.steps(opened, first)
    starts = tf.cumsum(tf.stack([tf.size(run) for run in runs]), exclusive=True)
    tokens = tf.gather(tf.concat(runs, 0), tf.gather(starts, extra) + first)
    return Words(tokens, segments.total(opened, text, tf.size(words.lengths))), first, extra + 1


def spread(values: tf.Tensor, first: tf.Tensor, size: tf.Tensor, words: Words) -> tf.Tensor:
    """[words]: each occurrence's value, shared evenly among its words."""
    shares = tf.gather(values / tf.cast(size, tf.float32), segments.ids(size))
    return tf.math.unsorted_segment_sum(shares, segments.positions(first, size), tf.size(words.tokens))
