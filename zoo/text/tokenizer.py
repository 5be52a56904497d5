"""Raw text to case-folded words.

Patterns put spaces around everything that is not a plain word, and the text is then split at spaces.
RE2 skips plain words at no cost this way; matching every token instead is ten times slower.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import tensorflow as tf
import tensorflow_text

from wordzoo import segments
from wordzoo.errors import UserError
from wordzoo.text import limits

BREAK = "¶"  # the token for <br /> or a blank line
UNKNOWN_WORD = "<unk>"  # as tokenised corpora and samples spell it

_BREAK_PATTERN = r"(?i:<br ?/?>)|\n[ \t\r]*\n"
_ABBREVIATIONS = "mrs|mr|ms|dr|prof|st|jr|sr|vs|mt|lt|col|gen|sgt|capt|inc|ltd|corp|approx|nr|bzw|ca|mme|mlle"
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_TOKEN_PATTERN = "|".join(
    [
        rf"\b(?:(?i:{_ABBREVIATIONS})\.|(?:[A-Za-z]\.){{2,}}|[A-HJ-Z]\.)",  # Dr.  e.g.  J.
        r"[0-9]+(?:[.,][0-9]+)+",
        r"['’](?i:s|t|re|ve|ll|d|m)\b",
        rf"[\pP\pS{UNSPACED_SCRIPTS}]\pM*",
        # Control characters and the spaces that are not ASCII, which folding removes or turns into a space.
        r"[\x00-\x08\x0e-\x1f\x7f-\xa0\x{1680}\x{2000}-\x{200b}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}]",
    ]
)
_CUT, _STAND_IN = "\x1f", "\x1e"
CHUNK_CHARACTERS = 1 << 20


class Words(NamedTuple):
    """The words of a batch of texts, flat."""

    tokens: tf.Tensor  # string [words]
    lengths: tf.Tensor  # int32 [texts]
    languages: tf.Tensor | None = None  # string [texts], for the models that know several


Splitter = Callable[[tf.Tensor], Words]


def folded(texts: tf.Tensor) -> tf.Tensor:
    return tensorflow_text.case_fold_utf8(tf.strings.regex_replace(texts, "’", "'"))  # NFKC as well


def fold(words: Iterable[str]) -> list[str]:
    """Words as the tokenizer would spell them."""
    return [word.decode() for word in folded(as_tensor(words)).numpy().tolist()]


def split_at_spaces(texts: tf.Tensor) -> Words:
    """For texts that are tokenised already. Letter case stays."""
    return split_at(texts, " \t\n\r\f\v")


def _fold_and_split(spaced: tf.Tensor) -> Words:
    return split_at_spaces(folded(spaced))


def split_at(texts: tf.Tensor, delimiters: str) -> Words:
    pieces = tf.raw_ops.StringSplit(input=texts, delimiter=delimiters, skip_empty=True)
    return Words(pieces.values, segments.counts(tf.cast(pieces.indices[:, 0], tf.int32), tf.size(texts)))


def _mark_breaks(texts: tf.Tensor) -> tf.Tensor:
    return tf.strings.regex_replace(texts, _BREAK_PATTERN, f" {BREAK} ")


def tokenize(texts: tf.Tensor) -> Words:
    """Split string [texts]. Scripts written without spaces give one token a character."""
    return _fold_and_split(tf.strings.regex_replace(_mark_breaks(texts), _TOKEN_PATTERN, r" \0 "))


def tokenize_with_offsets(texts: tf.Tensor) -> tuple[Words, tf.Tensor, tf.Tensor]:
    """The same words, with the start and end of each in its original text, counted in characters."""
    marked = tf.strings.regex_replace(
        tf.strings.regex_replace(texts, _CUT, _STAND_IN),
        rf"{_BREAK_PATTERN}|{_TOKEN_PATTERN}|[ \t\n\r\f\v]",
        rf"{_CUT}\0{_CUT}",
    )
    pieces = split_at(marked, _CUT)
    text_of_piece = segments.ids(pieces.lengths)
    sizes = tf.strings.length(pieces.tokens, unit="UTF8_CHAR")
    text_starts = tf.cumsum(segments.total(sizes, text_of_piece, tf.size(texts)), exclusive=True)
    ends = tf.cumsum(sizes) - tf.gather(text_starts, text_of_piece)
    # Folding leaves nothing of a space, and can make several words of one character.
    words = _fold_and_split(_mark_breaks(pieces.tokens))
    piece_of_word = segments.ids(words.lengths)
    return (
        Words(words.tokens, segments.total(words.lengths, text_of_piece, tf.size(texts))),
        tf.gather(ends - sizes, piece_of_word),
        tf.gather(ends, piece_of_word),
    )


SPLITTERS: dict[str, Splitter] = {"words": tokenize, "spaces": split_at_spaces}


@lru_cache(4)
def traced(split: Splitter) -> tf.types.experimental.ConcreteFunction:
    """A splitter as a graph, for use from Python."""
    graph = tf.function(lambda texts: split(texts), autograph=False)
    return graph.get_concrete_function(tf.TensorSpec([None], tf.string))


def as_tensor(texts: Iterable[str | bytes]) -> tf.Tensor:
    """Python strings as a string tensor; a lone surrogate becomes one question mark."""
    encoded = [text.encode(errors="replace") if isinstance(text, str) else text for text in texts]
    return tf.constant(encoded, tf.string)


def chunks(
    texts: Iterable[str], characters: int = CHUNK_CHARACTERS, padded: bool = False
) -> Iterator[list[str]]:
    """Consecutive lists of texts of about the given size, so that memory does not follow the input's.

    If their results are `padded`, each counts as the longest. A text past the limits is refused.
    """
    chunk: list[str] = []
    size = longest = 0
    for number, text in enumerate(texts, 1):
        if 4 * len(text) > limits.TOKEN_BYTES:
            try:
                limits.within_limits(as_tensor([text]))
            except UserError as error:
                raise UserError(f"Text {number:,} is refused. {error}") from None
        if padded:
            if chunk and len(chunk) * max(longest, len(text)) > characters:
                yield chunk
                chunk, size = [], 0
            longest = max(longest if chunk else 0, len(text))
        chunk.append(text)
        size += len(text) + 32
        if size >= characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
