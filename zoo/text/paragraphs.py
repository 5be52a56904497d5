"""Texts cut into sentences as they are written, and put together again."""

from typing import NamedTuple

import tensorflow as tf

from wordzoo import segments
from wordzoo.text.sentences import split_sentences
from wordzoo.text.tokenizer import tokenize_with_offsets


class Lines(NamedTuple):
    texts: tf.Tensor  # string [lines]
    counts: tf.Tensor  # int32 [texts]

    @classmethod
    def of(cls, texts: tf.Tensor) -> "Lines":
        """Only LF ends a line."""
        lines = tf.strings.split(texts, "\n")
        return cls(lines.flat_values, tf.cast(lines.row_lengths(), tf.int32))

    def joined(self, sentences: tf.Tensor, line_of_sentence: tf.Tensor) -> tf.Tensor:
        """Texts [texts, versions] from sentences [sentences, versions], with the line breaks they had."""
        spaced = sentences + tf.where(tf.strings.regex_full_match(sentences, ".*[。！？」]"), "", " ")
        lines = tf.strings.strip(
            tf.strings.unsorted_segment_join(spaced, line_of_sentence, tf.size(self.texts))
        )
        owners = segments.ids(self.counts)
        breaks = tf.where(segments.steps(self.counts, owners) > 0, "\n", "")[:, None]
        return tf.strings.unsorted_segment_join(breaks + lines, owners, tf.size(self.counts))


def sentences_of(lines: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The sentences of valid UTF-8 lines, and the line of each."""
    words, starts, _ = tokenize_with_offsets(lines)
    lengths, counts = split_sentences(words)
    characters = tf.raw_ops.UnicodeDecode(input=lines, input_encoding="UTF-8", Tsplits=tf.int32)
    owners = segments.ids(counts)
    cuts = tf.gather(characters.row_splits, owners) + tf.gather(starts, tf.cumsum(lengths, exclusive=True))
    cuts = tf.concat([cuts, characters.row_splits[-1:]], 0)
    parts = tf.raw_ops.UnicodeEncode(
        input_values=characters.char_values[cuts[0] :], input_splits=cuts - cuts[0], output_encoding="UTF-8"
    )
    opens = tf.not_equal(owners, tf.concat([[-1], owners], 0)[:-1]) | ~_continues(parts)
    sentence = tf.cumsum(tf.cast(opens, tf.int32)) - 1
    owners = tf.gather_nd(owners, tf.where(opens))
    return tf.strings.unsorted_segment_join(parts, sentence, tf.size(owners)), owners


def _continues(parts: tf.Tensor) -> tf.Tensor:
    """A wrong cut spoils a translation more than a missed one: `am 3. Mai`, `No. 5`, `"Stop!" he said`."""
    matches, before = tf.strings.regex_full_match, tf.concat([[""], parts], 0)[:-1]
    return (
        matches(before, r"(?s).*\b[0-9]{1,2}\.\s*")
        | matches(parts, r"(?s)[0-9].*")
        | (matches(parts, r"(?s)[\p{Ll},].*") & matches(before, r"(?s)\PL*\p{Lu}.*"))
    )
