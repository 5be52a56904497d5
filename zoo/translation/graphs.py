"""Text in, text out: the graphs behind both the Python methods and the SavedModel's signatures."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from wordzoo import segments
from wordzoo.parts import in_parts
from wordzoo.refusals import checked
from wordzoo.text.limits import paddable
from wordzoo.text.paragraphs import Lines, sentences_of
from wordzoo.text.subwords import Pieces, Subwords
from wordzoo.translation.search import Search, search
from wordzoo.translation.sources import Asked, Source

Outputs = dict[str, tf.Tensor]

MAX_PIECES = 1024  # a longer sentence continues as a new one; a longer text cannot be scored or aligned
TOO_LONG = f"A text to score, align or read from several sources can have at most {MAX_PIECES} pieces."

_PART_PIECES = 2000  # times the beam, computed together


def _by_cost(
    costs: tf.Tensor, compute: Callable[[tf.Tensor], list[tf.Tensor]], specs: list[tf.TensorSpec]
) -> list[tf.Tensor]:
    """`compute(rows)` on groups of like cost, side by side. Memory does not follow the size of the batch."""
    order = tf.argsort(costs, stable=True)
    parts = tf.cumsum(tf.cast(tf.gather(costs, order), tf.int64)) // _PART_PIECES

    def all_parts() -> list[tf.Tensor]:
        sizes, dtypes = tf.unique_with_counts(parts).count, [spec.dtype for spec in specs]
        joined = in_parts(sizes, lambda rows: compute(order[rows]), dtypes)
        back = tf.math.invert_permutation(order)
        return [tf.gather(tensor, back) for tensor in joined]

    joined = tf.cond(
        tf.size(costs) > 0,
        all_parts,
        lambda: [tf.zeros([0, *[1] * (spec.shape.rank - 1)], spec.dtype) for spec in specs],
    )
    return [tf.ensure_shape(tensor, spec.shape) for tensor, spec in zip(joined, specs, strict=True)]


def _pair_costs(source: Source, target: Pieces) -> tf.Tensor:
    return 2 * tf.maximum(source.lengths, target.lengths) + 2


def log_probs(model: Any, source: Source, target: Pieces) -> tf.Tensor:
    """log p(target, END | source) for each pair."""

    def compute(rows: tf.Tensor) -> list[tf.Tensor]:
        own = target.take(rows)
        return [tf.math.segment_sum(model.forced(source.take(rows), own)[0], segments.ids(own.lengths + 1))]

    return _by_cost(_pair_costs(source, target), compute, [tf.TensorSpec([None])])[0]


def _sentences(model: Any, texts: tf.Tensor, asked: Asked) -> tuple[Lines, Source, tf.Tensor, tf.Tensor]:
    """The lines; and the pieces, text and line of each sentence that has any pieces."""
    if model.sources > 1:  # nothing says which of their sentences belong together
        source = model.source_of(texts, asked)
        source = checked(source, source.lengths <= MAX_PIECES, TOO_LONG)
        kept = tf.cast(tf.where(source.lengths >= model.sources)[:, 0], tf.int32)
        return Lines(texts, tf.ones_like(source.lengths)), source.take(kept), tf.gather(texts, kept), kept
    lines = Lines.of(texts)
    sentences, owners = sentences_of(lines.texts)
    pieces = model.source_vocabulary.encode(sentences)
    sentence = segments.ids(pieces.lengths)
    starts = tf.equal(segments.steps(pieces.lengths, sentence) % MAX_PIECES, 0)
    kept = tf.gather_nd(sentence, tf.where(starts))
    line = tf.gather(owners, kept)
    ends = tf.gather(model.ends_for(asked), tf.gather(segments.ids(lines.counts), line))
    return lines, Source(pieces.ids, segments.run_lengths(starts), ends), tf.gather(sentences, kept), line


def _best(model: Any, source: Source, options: Search, keys: tf.Tensor, ranks: tf.Tensor) -> list[tf.Tensor]:
    """The first `ranks` translations: text, log p, truncated, found, and spelt as `encode` would."""
    vocabulary, decoder = model.target_vocabulary, model.decoder()

    def compute(rows: tf.Tensor) -> list[tf.Tensor]:
        found = search(model, decoder, source.take(rows), options, tf.gather(keys, rows))
        found = tf.nest.map_structure(lambda tensor: tensor[:, :ranks], found)
        ids = tf.reshape(found.ids, [-1, tf.shape(found.ids)[2]])
        pieces = Pieces.from_padded(ids, tf.reshape(found.lengths, [-1]))
        texts = vocabulary.decode(pieces)
        again = vocabulary.encode(texts)
        steps = tf.maximum(tf.reduce_max(again.lengths), tf.shape(ids)[1])
        usual = tf.reduce_all(tf.equal(again.padded(steps), pieces.padded(steps)), 1)
        texts, usual = (tf.reshape(flat, [-1, ranks]) for flat in (texts, usual))
        return [texts, found.log_probs, found.truncated, found.found, usual]

    specs = [
        tf.TensorSpec([None, None], dtype) for dtype in (tf.string, tf.float32, tf.bool, tf.bool, tf.bool)
    ]
    results = _by_cost((source.lengths + 1) * options.beam, compute, specs)
    return [tf.reshape(result, [-1, ranks]) for result in results]


def translate(
    model: Any, asked: Asked, texts: tf.Tensor, seeds: tf.Tensor, options: Search, ranks: tf.Tensor
) -> Outputs:
    """Up to `ranks` distinct translations of each text. The k-th joins each sentence's k-th, or its first."""
    valid = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8")
    lines, source, sentences, line = _sentences(model, valid, asked)
    text, count = tf.gather(segments.ids(lines.counts), line), tf.size(texts)
    place = segments.steps(segments.counts(text, count), text)
    sentence_keys = tf.as_string(tf.strings.to_hash_bucket_fast(sentences, 1 << 62))
    keys = tf.strings.join([tf.gather(seeds, text), tf.as_string(place), sentence_keys, ""], "/")
    translations, scores, truncated, found, usual = _best(model, source, options, keys, ranks)

    # The search may spell a text in other pieces than `encode` does. Its score is always that of the text.
    odd = tf.cast(tf.where(found & ~usual), tf.int32)
    respelt = model.target_vocabulary.encode(tf.gather_nd(translations, odd))
    scores = tf.tensor_scatter_nd_update(scores, odd, log_probs(model, source.take(odd[:, 0]), respelt))
    rank = tf.range(ranks)
    repeats = tf.equal(translations[:, :, None], translations[:, None]) & (rank[:, None] > rank)
    distinct = tf.cast(found & ~tf.reduce_any(repeats, 2), tf.int32)
    counts = tf.reduce_sum(distinct, 1)
    order = tf.where(rank < counts[:, None], tf.math.top_k(distinct, ranks).indices, 0)
    translations, scores, truncated = (
        tf.gather(tensor, order, batch_dims=1) for tensor in (translations, scores, truncated)
    )

    counts = tf.maximum(tf.math.unsorted_segment_max(counts, text, count), 1)
    filled = rank < counts[:, None]
    outputs = {
        "translations": tf.where(filled, lines.joined(translations, line), ""),
        "scores": tf.where(filled, tf.math.unsorted_segment_sum(scores, text, count), 0.0),
        "truncated": filled & (tf.math.unsorted_segment_sum(tf.cast(truncated, tf.int32), text, count) > 0),
    }
    outputs = {name: tf.ensure_shape(tensor, [None, None]) for name, tensor in outputs.items()}
    return outputs | {"count": tf.ensure_shape(counts, [None])}


def _checked_pieces(
    model: Any, asked: Asked, texts: tf.Tensor, translations: tf.Tensor
) -> tuple[Any, Pieces]:
    source, target = model.source_of(texts, asked), model.target_vocabulary.encode(translations)
    return checked((source, target), tf.maximum(source.lengths, target.lengths) <= MAX_PIECES, TOO_LONG)


def score(model: Any, asked: Asked, texts: tf.Tensor, translations: tf.Tensor) -> Outputs:
    """Each pair as one sentence. `length` counts the target's pieces, END included."""
    source, target = _checked_pieces(model, asked, texts, translations)
    return {"score": log_probs(model, source, target), "length": tf.ensure_shape(target.lengths + 1, [None])}


def _words(vocabulary: Subwords, pieces: Pieces) -> tuple[tf.Tensor, tf.Tensor, Pieces]:
    """The words [texts, words], their count, and in place of each piece's id the number of its word."""
    starts, owners = vocabulary.word_starts(pieces), segments.ids(pieces.lengths)
    flags = tf.cast(starts, tf.int32)
    counts = segments.total(flags, owners, tf.size(pieces.lengths))
    words = vocabulary.decode(Pieces(pieces.ids, segments.run_lengths(starts)))
    numbers = tf.cumsum(flags) - 1 - tf.gather(tf.cumsum(counts, exclusive=True), owners)
    grid = tf.RaggedTensor.from_row_lengths(words, counts, validate=False).to_tensor("")
    return tf.ensure_shape(grid, [None, None]), counts, Pieces(numbers, pieces.lengths)


def align(model: Any, asked: Asked, texts: tf.Tensor, translations: tf.Tensor) -> Outputs:
    """Attention [texts, target words, source words]: the mean over target pieces, the sum over source's."""
    source, target = _checked_pieces(model, asked, texts, translations)
    with tf.control_dependencies(
        [paddable(source.lengths * tf.reduce_max(tf.pad(target.lengths, [[0, 1]])))]
    ):
        source = tf.nest.map_structure(tf.identity, source)
    source_words, source_count, source_numbers = _words(model.source_vocabulary, Pieces(*source[:2]))
    target_words, target_count, target_numbers = _words(model.target_vocabulary, target)

    def membership(numbers: Pieces, words: tf.Tensor) -> tf.Tensor:
        """[texts, pieces and END, words]"""
        steps = tf.reduce_max(numbers.lengths) + 1
        real = tf.sequence_mask(numbers.lengths, steps)
        return tf.one_hot(tf.where(real, numbers.padded(steps), -1), tf.shape(words)[1])

    def compute(rows: tf.Tensor) -> list[tf.Tensor]:
        attention = model.forced(source.take(rows), target.take(rows))[1]
        averaging = membership(target_numbers.take(rows), target_words)
        averaging = tf.math.divide_no_nan(averaging, tf.reduce_sum(averaging, 1, keepdims=True))
        summing = membership(source_numbers.take(rows), source_words)
        return [tf.matmul(averaging, attention @ summing, transpose_a=True)]

    costs = _pair_costs(source, target)
    return {
        "source_words": source_words,
        "source_count": source_count,
        "target_words": target_words,
        "target_count": target_count,
        "alignment": _by_cost(costs, compute, [tf.TensorSpec([None, None, None])])[0],
    }
