"""The largest input that any model takes. Python and the SavedModel refuse by the same graph."""

import tensorflow as tf

from wordzoo.refusals import checked

TEXT_BYTES = 4_000_000
EXPLAINED_BYTES = 1_000_000  # gradients need several times the memory of a prediction
TOKEN_BYTES = 100_000  # of letters and digits in a row
BATCH_TEXTS = 100_000  # in one request; Python and the commands cut larger input into batches
BATCH_BYTES = 64_000_000
PADDED_CELLS = 20_000_000  # texts × the longest one's size, in an output that is padded

# Ideographs and their like need no spaces, so only ASCII and the two-byte alphabets can make a long token.
_ENDS_TOKEN = r"[^0-9A-Za-z\x{c0}-\x{7ff}]+"


def _long(texts: tf.Tensor) -> tf.Tensor:
    return tf.gather_nd(texts, tf.where(tf.strings.length(texts) > TOKEN_BYTES))


def _pieces(texts: tf.Tensor) -> tf.Tensor:
    """Splitting at spaces first leaves the slow pattern nothing to do on ordinary text."""
    return tf.raw_ops.StringSplit(input=texts, delimiter=" ").values


def within_limits(texts: tf.Tensor) -> tf.Tensor:
    sizes = tf.strings.length(texts)
    request = (tf.size(sizes) <= BATCH_TEXTS) & (tf.reduce_sum(tf.cast(sizes, tf.int64)) <= BATCH_BYTES)
    message = f"A request can have at most {BATCH_TEXTS:,} texts and {BATCH_BYTES:,} bytes; divide it."
    texts = checked(texts, request, message)
    texts = checked(texts, sizes <= TEXT_BYTES, f"A text can have at most {TEXT_BYTES:,} bytes; divide it.")
    tokens = _pieces(tf.strings.regex_replace(_long(_pieces(_long(texts))), _ENDS_TOKEN, " "))
    message = f"A word can have at most {TOKEN_BYTES:,} bytes; this is not text."
    return checked(texts, tf.strings.length(tokens) <= TOKEN_BYTES, message)


def paddable(sizes: tf.Tensor) -> tf.Tensor:
    """`sizes` [texts], unless padding every row to the largest would make a huge output."""
    cells = tf.cast(sizes, tf.int64) * tf.size(sizes, tf.int64)
    message = (
        f"Padded to its longest text, the result would pass {PADDED_CELLS:,} cells; send that one alone."
    )
    return checked(sizes, cells <= PADDED_CELLS, message)
