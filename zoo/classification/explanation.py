"""Sentence and word weights, with offsets into the original text."""

from typing import Any, NamedTuple

import tensorflow as tf

from wordzoo import segments
from wordzoo.classification.targets import Outputs, Ratings
from wordzoo.errors import UserError
from wordzoo.refusals import checked
from wordzoo.text.limits import EXPLAINED_BYTES, paddable
from wordzoo.text.sentences import split_sentences
from wordzoo.text.tokenizer import Words, tokenize_with_offsets

_FIELDS = ("start", "end", "weight", "evidence")


class Attribution(NamedTuple):
    """Flat [words] and [sentences]. Evidence is signed; what a model leaves out is derived from it."""

    word_evidence: tf.Tensor
    sentence_evidence: tf.Tensor | None = None
    word_attention: tf.Tensor | None = None  # sums to 1 in each sentence
    sentence_attention: tf.Tensor | None = None  # sums to 1 in each text


def outputs(model: Any, texts: tf.Tensor, labels: tf.Tensor) -> Outputs:
    """Dense, batch-first tensors. An empty label means the predicted one, or all aspects together."""
    targets = model.targets
    texts, languages = model.unmarked(texts)
    too_long = f"A text to explain can have at most {EXPLAINED_BYTES:,} bytes; divide it."
    texts = checked(texts, tf.strings.length(texts) <= EXPLAINED_BYTES, too_long)
    words, starts, ends = tokenize_with_offsets(texts)
    words = Words(words.tokens, paddable(words.lengths), languages)
    logits = model.calibrated(model.logits(words))
    named, unnamed = tf.equal(labels[:, None], tf.constant(targets.names)), tf.equal(labels, "")
    message = f"Unknown label; the model has {', '.join(targets.names)}."
    named = checked(named, tf.reduce_any(named, 1) | unnamed, message)
    chosen = tf.where(unnamed, tf.argmax(logits, 1), tf.argmax(tf.cast(named, tf.int32), 1))
    direction, explained = targets.direction(logits, chosen), tf.gather(tf.constant(targets.names), chosen)
    if isinstance(targets, Ratings):
        direction = tf.where(unnamed[:, None], 1 / len(targets), direction) * targets.spread
        explained = labels
    found = model.attribute(words, direction * model.logit_scale.value)

    lengths, counts = split_sentences(words)
    sentence_of_word, text_of_sentence = segments.ids(lengths), segments.ids(counts)
    _, evidence, word_share, sentence_weight = found
    if evidence is None:
        evidence = tf.math.segment_sum(found.word_evidence, sentence_of_word)
    if word_share is None:
        word_share = segments.shares(tf.abs(found.word_evidence), sentence_of_word)
    if sentence_weight is None:
        sentence_weight = segments.shares(tf.abs(evidence), text_of_sentence)
    word_weight = word_share * tf.gather(sentence_weight, sentence_of_word)
    bounds = tf.gather(starts, tf.cumsum(lengths, exclusive=True)), tf.gather(ends, tf.cumsum(lengths) - 1)
    return {
        **targets.outputs(logits),
        "explained": explained,
        **_dense("word", words.lengths, starts, ends, word_weight, found.word_evidence),
        **_dense("sentence", counts, *bounds, sentence_weight, evidence),
    }


def _dense(unit: str, counts: tf.Tensor, *columns: tf.Tensor) -> Outputs:
    text = segments.ids(counts)
    cells = tf.stack([text, segments.steps(counts, text)], 1)
    shape = [tf.size(counts), tf.reduce_max(tf.concat([counts, [1]], 0))]
    padded = (tf.ensure_shape(tf.scatter_nd(cells, column, shape), [None, None]) for column in columns)
    return {f"{unit}_count": counts} | {
        f"{unit}_{field}": value for field, value in zip(_FIELDS, padded, strict=True)
    }


def records(texts: list[str], arrays: Outputs, predictions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """`outputs` as one plain dictionary a text."""

    def spans(unit: str, row: int) -> list[dict[str, Any]]:
        columns = (
            arrays[f"{unit}_{field}"][row, : arrays[f"{unit}_count"][row]].tolist() for field in _FIELDS
        )
        return [
            {"text": texts[row][values[0] : values[1]], **dict(zip(_FIELDS, values, strict=True))}
            for values in zip(*columns, strict=True)
        ]

    return [
        {
            "text": texts[row],
            **prediction,
            "explained": arrays["explained"][row].decode(),
            "sentences": spans("sentence", row),
            "words": spans("word", row),
        }
        for row, prediction in enumerate(predictions)
    ]


def summary(explained: dict[str, Any], share: float, count: int | None) -> str:
    """An extractive summary, as in Denil et al. 2014."""
    if not 0 < share <= 1 or (count is not None and count < 1):
        raise UserError("A summary takes a share above 0 and at most 1, or a count of at least 1.")
    sentences = explained["sentences"]
    kept = sorted(sentences, key=lambda sentence: -sentence["weight"])[
        : count or max(1, int(share * len(sentences) + 1e-9))
    ]
    return " ".join(sentence["text"] for sentence in sorted(kept, key=lambda sentence: sentence["start"]))
