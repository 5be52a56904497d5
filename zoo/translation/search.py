"""Beam search and sampling, as one loop inside the graph.

A hypothesis that has ended stays in the beam and repeats END at no cost. A sentence leaves the loop once
all of its hypotheses have ended.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

from wordzoo.text.subwords import END, START, Pieces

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
    """The sentences still in the loop. A row is one hypothesis."""

    sentences: tf.Tensor  # int32 [live]
    log_probs: tf.Tensor  # [rows]
    history: tf.Tensor  # int32 [rows, step + 1], from START
    coverage: tf.Tensor  # [rows, positions], the attention so far
    state: Any  # tensors [rows, ...]
    memory: Any  # tensors [live, ...]


def _gathered(nest: Any, rows: tf.Tensor) -> Any:
    return tf.nest.map_structure(lambda tensor: tf.gather(tensor, rows), nest)


def _true_at(flags: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.reshape(tf.where(flags), [-1]), tf.int32)


def _never_blank(log_probs: tf.Tensor, previous: tf.Tensor, space: int) -> tf.Tensor:
    """END cannot open a sentence or follow a lone space, and a lone space cannot follow another."""
    rows, after_space = tf.range(tf.size(previous)), tf.equal(previous, space)
    places = [tf.stack([rows, tf.zeros_like(rows) + piece], 1) for piece in (END, space)]
    banned = tf.concat([after_space | tf.equal(previous, START), after_space], 0)
    return tf.tensor_scatter_nd_add(log_probs, tf.concat(places, 0), tf.where(banned, _IMPOSSIBLE, 0.0))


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


def search(model: Any, source: Pieces, options: Search, keys: tf.Tensor) -> Hypotheses:
    """Translate at least one sentence. `keys`, string [sentences], seed the sampling."""
    count, beam, limits = tf.size(source.lengths), options.beam, model.length_limits(source.lengths)
    longest, slots = tf.reduce_max(limits) + 1, tf.range(beam)
    choices, decoder = tf.minimum(beam, len(model.target_vocabulary)), model.decoder()

    def rows_of(sentences: tf.Tensor) -> tf.Tensor:
        return tf.reshape(sentences[:, None] * beam + slots, [-1])

    def extended(step: tf.Tensor, beams: _Beams) -> tuple[_Beams, tf.Tensor]:
        """The best extensions, with the states still in their old order, and the row that each extends."""
        previous, live = beams.history[:, -1], tf.size(beams.sentences)
        log_probs, state, attention = decoder(previous, beams.state, beams.memory, step)
        ended = tf.equal(previous, END)
        to_end = tf.where(ended, 0.0, log_probs[:, END])
        log_probs = _never_blank(log_probs, previous, model.target_vocabulary.space)
        values, pieces = tf.cond(
            options.temperature > 0,
            lambda: _drawn(
                log_probs, options.temperature, tf.gather(keys, beams.sentences) + tf.as_string(step)
            ),
            lambda: _likeliest(log_probs, choices),
        )
        at_limit = tf.gather(step >= tf.gather(limits, beams.sentences), tf.range(live * beam) // beam)
        closing = (ended | at_limit)[:, None]
        values = tf.where(closing, tf.where(tf.range(choices) > 0, _IMPOSSIBLE, to_end[:, None]), values)
        totals, best = tf.math.top_k(tf.reshape(beams.log_probs[:, None] + values, [live, -1]), beam)
        totals, best = (
            tf.reshape(totals, [-1]),
            tf.reshape(best + tf.range(live)[:, None] * beam * choices, [-1]),
        )
        pieces = tf.gather(tf.reshape(tf.where(closing, END, pieces), [-1]), best)
        pieces, parents = tf.where(totals < _IMPOSSIBLE / 2, END, pieces), best // choices
        coverage = beams.coverage
        if attention is not None:
            coverage += tf.where(ended[:, None], 0.0, attention)
        history = tf.concat([tf.gather(beams.history, parents), pieces[:, None]], 1)
        return _Beams(
            beams.sentences, totals, history, tf.gather(coverage, parents), state, beams.memory
        ), parents

    def advance(step: tf.Tensor, beams: _Beams, results: tuple[tf.Tensor, ...]) -> Any:
        beams, parents = extended(step, beams)
        done = tf.reduce_all(tf.reshape(tf.equal(beams.history[:, -1], END), [-1, beam]), 1)
        leaving, staying = _true_at(done), _true_at(~done)
        history, *rest = _gathered((beams.history, beams.log_probs, beams.coverage), rows_of(leaving))
        history = tf.pad(history[:, 1:], [[0, 0], [0, longest - step - 1]], constant_values=END)
        places, rows = rows_of(tf.gather(beams.sentences, leaving))[:, None], rows_of(staying)
        results = tuple(
            tf.tensor_scatter_nd_update(result, places, new)
            for result, new in zip(results, [history, *rest], strict=True)
        )
        remaining = _Beams(
            tf.gather(beams.sentences, staying),
            tf.gather(beams.log_probs, rows),
            tf.gather(beams.history, rows),
            tf.gather(beams.coverage, rows),
            _gathered(beams.state, tf.gather(parents, rows)),
            _gathered(beams.memory, staying),
        )
        return step + 1, remaining, results

    memory, state = model.begin(source)
    owners = tf.range(count * beam) // beam
    padding = 1 - tf.sequence_mask(source.lengths + 1, dtype=tf.float32)  # it counts as covered
    first = _Beams(
        tf.range(count),
        tf.tile(tf.where(slots > 0, _IMPOSSIBLE, 0.0), [count]),
        tf.fill([count * beam, 1], START),
        tf.gather(padding, owners),
        _gathered(state, owners),
        memory,
    )
    loop = (tf.constant(0), first, (tf.fill([count * beam, longest], END), first.log_probs, first.coverage))
    shapes = tf.nest.map_structure(lambda tensor: tf.TensorShape([None, *tensor.shape[1:]]), loop[1:])
    free = dict.fromkeys(("history", "coverage"), tf.TensorShape([None, None]))
    shapes = (tf.TensorShape([]), shapes[0]._replace(**free), shapes[1])
    _, _, (ids, log_probs, coverage) = tf.while_loop(
        lambda _, beams, __: tf.size(beams.sentences) > 0, advance, loop, shape_invariants=shapes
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
