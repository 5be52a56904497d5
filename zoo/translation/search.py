"""Beam search and sampling, inside the graph.

A hypothesis that has ended stays in the beam and repeats END at no cost. A sentence leaves the loop once
all of its hypotheses have ended.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

from wordzoo.text.subwords import END, START, Subwords

# (previous pieces, state, memory, step) to (log p [rows, pieces], next state, attention or None)
Decoder = Callable[[tf.Tensor, Any, Any, tf.Tensor], tuple[Any, Any, Any]]

GROUP = 64  # a decoder pads its pieces to a multiple of this

_IMPOSSIBLE = -1e9
_LEAST_COVERAGE = 1e-4
_LEAST_DRAWN = math.log(1e-3)  # against the likeliest piece; below lies the noise of label smoothing
_DRAWS = 1 << 24  # different random numbers


class Search(NamedTuple):
    """Scalar tensors, so that one graph serves every kind of search."""

    beam: Any
    length_penalty: Any
    coverage_penalty: Any
    temperature: Any  # above 0, with a beam of 1: sample


class Hypotheses(NamedTuple):
    """For each sentence, the best first."""

    ids: tf.Tensor  # int32 [sentences, beam, steps], filled with END
    lengths: tf.Tensor  # int32 [sentences, beam], without END
    log_probs: tf.Tensor  # [sentences, beam], with END
    found: tf.Tensor  # bool [sentences, beam]: false where there are fewer translations than the beam holds
    truncated: tf.Tensor  # bool [sentences, beam]: ended by the length limit


class _Beams(NamedTuple):
    """The hypotheses still in the loop, a row each."""

    log_probs: tf.Tensor  # [rows]
    history: tf.Tensor  # int32 [rows, step + 1], from START
    coverage: tf.Tensor  # [rows, positions], the attention so far
    state: Any  # tensors [rows, ...]


class _Sources(NamedTuple):
    """The sentences still in the loop."""

    numbers: tf.Tensor  # int32 [live]
    limits: tf.Tensor  # int32 [live]
    keys: tf.Tensor  # string [live]
    memory: Any  # tensors [live, ...]


def _gathered(nest: Any, rows: tf.Tensor) -> Any:
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, rows), nest)


def _true_at(flags: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.reshape(tf.where(flags), [-1]), tf.int32)


def any_rows(nest: Any) -> Any:
    """A loop's shape invariants: the rows can change, and so can the width of a history."""
    shapes = tf.nest.map_structure(lambda tensor: tf.TensorShape([None, *tensor.shape[1:]]), nest)
    return shapes._replace(history=tf.TensorShape([None, None])) if isinstance(nest, _Beams) else shapes


def _likeliest(log_probs: tf.Tensor, count: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """`top_k`, which is slow on long rows, within only the groups of pieces that have the highest maxima."""
    groups, rows = log_probs.shape[1] // GROUP, tf.shape(log_probs)[0]
    grouped = tf.reshape(log_probs, [-1, GROUP])
    best = tf.math.top_k(
        tf.reshape(tf.reduce_max(grouped, 1), [-1, groups]), tf.minimum(count, groups)
    ).indices
    values, places = tf.math.top_k(
        tf.reshape(tf.gather(grouped, best + tf.range(rows)[:, None] * groups), [rows, -1]), count
    )
    return values, tf.gather(best, places // GROUP, batch_dims=1) * GROUP + places % GROUP


def _drawn(log_probs: tf.Tensor, temperature: tf.Tensor, keys: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """One piece a row. The chance comes from a hash of the row's key, so the batch has no part in it."""
    chances = (tf.cast(tf.strings.to_hash_bucket_fast(keys, _DRAWS), tf.float32) + 1) / _DRAWS
    relative = log_probs - tf.reduce_max(log_probs, 1, keepdims=True)
    cumulative = tf.cumsum(tf.where(relative < _LEAST_DRAWN, 0.0, tf.exp(relative / temperature)), 1)
    pieces = tf.searchsorted(cumulative, chances[:, None] * cumulative[:, -1:])
    return tf.gather(log_probs, pieces, batch_dims=1), pieces


def _advanced(
    decoder: Decoder, vocabulary: Subwords, options: Search, sources: _Sources, step: tf.Tensor, beams: _Beams
) -> tuple[tf.Tensor, _Beams]:
    """Steps until a sentence is done. What is the same at each of them is computed before the loop."""
    beam, live = options.beam, tf.size(sources.numbers)
    choices, rows = tf.minimum(beam, len(vocabulary)), tf.range(live * beam)
    limits, firsts = tf.gather(sources.limits, rows // beam)[:, None], rows // beam * beam * choices
    only_one = tf.where(tf.range(choices) > 0, _IMPOSSIBLE, 0.0)
    # No translation is blank: END cannot follow START or a lone space, nor a lone space another.
    banned, after = [END, END, vocabulary.space], [START, vocabulary.space, vocabulary.space]
    places = tf.stack([tf.tile(rows[:, None], [1, 3]), tf.zeros_like(rows)[:, None] + banned], 2)
    sampling, by_sentence = options.temperature > 0, tf.stack([live, -1])

    def extend(step: tf.Tensor, beams: _Beams, pieces: tf.Tensor) -> Any:
        log_probs, state, attention = decoder(pieces, beams.state, sources.memory, step)
        previous = pieces[:, None]
        ended = tf.equal(previous, END)
        to_end = tf.where(ended, 0.0, log_probs[:, END : END + 1])
        with tf.control_dependencies([to_end]):  # so that the bans are added in place
            log_probs = tf.tensor_scatter_nd_add(
                log_probs, places, tf.where(tf.equal(previous, after), _IMPOSSIBLE, 0.0)
            )
        values, pieces = tf.cond(
            sampling,
            lambda: _drawn(log_probs, options.temperature, sources.keys + tf.as_string(step)),
            lambda: _likeliest(log_probs, choices),
        )
        closing = ended | (step >= limits)
        totals = beams.log_probs[:, None] + tf.where(closing, to_end + only_one, values)
        totals, best = tf.math.top_k(tf.reshape(totals, by_sentence), beam)
        totals, best = tf.reshape(totals, [-1]), tf.reshape(best, [-1]) + firsts
        pieces = tf.gather(tf.reshape(tf.where(closing, END, pieces), [-1]), best)
        pieces = tf.where(totals < _IMPOSSIBLE / 2, END, pieces)
        coverage = beams.coverage if attention is None else beams.coverage + tf.where(ended, 0.0, attention)
        history, coverage, state = _gathered((beams.history, coverage, state), best // choices)
        return step + 1, _Beams(totals, tf.concat([history, pieces[:, None]], 1), coverage, state), pieces

    return tf.while_loop(
        lambda _, __, pieces: ~tf.reduce_any(_done(pieces, by_sentence)),
        extend,
        (step, beams, beams.history[:, -1]),
        shape_invariants=(step.shape, any_rows(beams), tf.TensorShape([None])),
    )[:2]


def _done(pieces: tf.Tensor, by_sentence: Any) -> tf.Tensor:
    return tf.reduce_all(tf.reshape(tf.equal(pieces, END), by_sentence), 1)


def search(model: Any, decoder: Decoder, source: Any, options: Search, keys: tf.Tensor) -> Hypotheses:
    """Translate at least one sentence with `model.decoder()`. `keys`, a string each, seed the sampling."""
    count, beam, limits = tf.size(source.lengths), options.beam, model.length_limits(source.lengths)
    longest, slots = tf.reduce_max(limits) + 1, tf.range(beam)

    def rows_of(sentences: tf.Tensor) -> tf.Tensor:
        return tf.reshape(sentences[:, None] * beam + slots, [-1])

    def retire_next(step: tf.Tensor, sources: _Sources, beams: _Beams, results: tuple[tf.Tensor, ...]) -> Any:
        step, beams = _advanced(decoder, model.target_vocabulary, options, sources, step, beams)
        done = _done(beams.history[:, -1], [-1, beam])
        leaving, staying = _true_at(done), _true_at(~done)
        history, *rest = _gathered((beams.history, beams.log_probs, beams.coverage), rows_of(leaving))
        history = tf.pad(history[:, 1:], [[0, 0], [0, longest - step]], constant_values=END)
        places = rows_of(tf.gather(sources.numbers, leaving))[:, None]
        results = tuple(
            tf.tensor_scatter_nd_update(result, places, new)
            for result, new in zip(results, [history, *rest], strict=True)
        )
        return step, _gathered(sources, staying), _gathered(beams, rows_of(staying)), results

    memory, state = model.begin(source)
    padding = 1 - tf.sequence_mask(source.lengths + 1, dtype=tf.float32)  # it counts as covered
    first = _Beams(
        tf.tile(tf.where(slots > 0, _IMPOSSIBLE, 0.0), [count]),
        tf.fill([count * beam, 1], START),
        *_gathered((padding, state), tf.range(count * beam) // beam),
    )
    results = (tf.fill([count * beam, longest], END), first.log_probs, first.coverage)
    loop = (_Sources(tf.range(count), limits, keys, memory), first, results)
    *_, (ids, log_probs, coverage) = tf.while_loop(
        lambda _, sources, *__: tf.size(sources.numbers) > 0,
        retire_next,
        (tf.constant(0), *loop),
        shape_invariants=(tf.TensorShape([]), *map(any_rows, loop)),
    )
    return _ranked(ids, log_probs, coverage, limits, options, model.has_attention)


def _ranked(
    ids: tf.Tensor,
    log_probs: tf.Tensor,
    coverage: tf.Tensor,
    limits: tf.Tensor,
    options: Search,
    has_attention: bool,
) -> Hypotheses:
    """By Wu et al.'s equation 14. One that the limit ended comes after all that ended by themselves."""
    count = tf.size(limits)
    lengths = tf.reduce_sum(tf.cast(tf.not_equal(ids, END), tf.int32), 1)
    merits = log_probs / ((6 + tf.cast(lengths, tf.float32)) / 6) ** options.length_penalty
    if has_attention:
        covered = tf.math.log(tf.clip_by_value(coverage, _LEAST_COVERAGE, 1))
        merits += options.coverage_penalty * tf.reduce_sum(covered, 1)
    found = log_probs > _IMPOSSIBLE / 2
    truncated = lengths >= tf.gather(limits, tf.range(tf.size(lengths)) // options.beam)
    merits = tf.cast(merits, tf.float64) + tf.cast(tf.where(truncated, _IMPOSSIBLE, 0.0), tf.float64)
    merits = tf.where(found, merits, tf.float64.min)
    order = tf.math.top_k(tf.reshape(merits, [count, -1]), options.beam).indices
    rows = order + tf.range(count)[:, None] * options.beam
    return _gathered(Hypotheses(ids, lengths, log_probs, found, truncated), rows)
