"""What a translator reads: the direction that a text asks for, and its sources as pieces."""

from collections.abc import Sequence
from typing import NamedTuple

import tensorflow as tf

from wordzoo import segments
from wordzoo.pairs import BETWEEN_SOURCES, Direction
from wordzoo.refusals import checked
from wordzoo.text.subwords import END, Pieces, Subwords


class Asked(NamedTuple):
    """string [texts]. A language can be blank where the other one settles the direction."""

    language: tf.Tensor
    target_language: tf.Tensor


class Source(NamedTuple):
    """`Pieces`, with the piece that closes each sentence: END, or the tag of the language to write."""

    ids: tf.Tensor
    lengths: tf.Tensor
    ends: tf.Tensor  # int32 [sentences]

    def take(self, rows: tf.Tensor) -> "Source":
        return Source(*Pieces(self.ids, self.lengths).take(rows), tf.gather(self.ends, rows))

    def ended(self) -> Pieces:
        ids, lengths = Pieces(self.ids, self.lengths).ended()
        return Pieces(tf.tensor_scatter_nd_update(ids, tf.cumsum(lengths)[:, None] - 1, self.ends), lengths)


def tag_of(language: str) -> str:
    """As in Johnson et al. 2017. No text is ever spelt with it."""
    return f"<2{language}>"


def routes_of(asked: Asked, directions: Sequence[Direction], ways: Sequence[int]) -> tf.Tensor:
    """int32 [texts]: the one of `ways`, a number for each direction, that fits what a text asks for."""
    fitting = tf.ones([tf.size(asked.language), len(directions)], tf.bool)
    for given, codes in zip(asked, zip(*directions, strict=True), strict=True):
        given = tf.strings.regex_replace(tf.strings.lower(tf.strings.strip(given)), "_", "-")[:, None]
        exact = tf.equal(given, list(codes))
        plain = tf.equal(tf.strings.regex_replace(given, "-.*", ""), list(codes))  # fr-ca is fr
        fitting &= tf.where(tf.reduce_any(exact, 1, keepdims=True), exact, plain) | tf.equal(given, "")
    lowest, highest = (
        reduce(tf.where(fitting, list(ways), none), 1)
        for reduce, none in ((tf.reduce_min, tf.int32.max), (tf.reduce_max, -1))
    )
    known = ", ".join(" to ".join(direction) for direction in directions)
    message = f"Give a language and a target_language that the model has: it translates {known}."
    return checked(lowest, tf.equal(lowest, highest), message)


def pieces_of(vocabulary: Subwords, texts: tf.Tensor, sources: int) -> Pieces:
    """Several sources, with tabs between them, become one sequence with END between them."""
    if sources == 1:
        return vocabulary.encode(texts)
    blank = tf.strings.regex_full_match(texts, r"\s*")
    parts = tf.strings.split(tf.where(blank, BETWEEN_SOURCES * (sources - 1), texts), BETWEEN_SOURCES)
    message = f"The model reads {sources} sources: give each text as {sources}, with a tab between them."
    pieces = vocabulary.encode(checked(parts.flat_values, tf.equal(parts.row_lengths(), sources), message))
    lengths = tf.reduce_sum(tf.reshape(pieces.lengths + 1, [-1, sources]), 1) - 1
    part = segments.ids(pieces.lengths)
    places = tf.range(tf.size(part)) + part - part // sources
    ids = tf.scatter_nd(places[:, None], pieces.ids - END, [tf.reduce_sum(lengths)]) + END
    return Pieces(ids, lengths)
