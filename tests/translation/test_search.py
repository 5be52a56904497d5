"""The search on a toy model, whose probabilities are a random table over whole prefixes."""

from collections import Counter
from itertools import pairwise, product

import made_up
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax, softmax

from wordzoo.text.subwords import END, START, Pieces
from wordzoo.translation.search import GROUP, Search, search

SPACE, LETTERS, PIECES, LIMIT = 3, (4, 70), 2 * GROUP, 4
PREFIXES = 1009  # rows of the table, which a hash of source and prefix picks from


class Vocabulary:
    space = SPACE

    def __len__(self):
        return PIECES


class Toy:
    target_vocabulary, has_attention = Vocabulary(), True

    def __init__(self, end_bias=0.0):
        random, logits = np.random.default_rng(0), np.full((PREFIXES, PIECES), -1e9)
        logits[:, [END, SPACE, *LETTERS]] = random.normal(size=(PREFIXES, 4)) + np.array([end_bias, 0, 0, 0])
        self.table = log_softmax(logits, 1).astype(np.float32)
        self.attention = softmax(3 * random.normal(size=(PREFIXES, 2)), 1).astype(np.float32)

    def length_limits(self, lengths):
        return tf.zeros_like(lengths) + LIMIT

    def begin(self, source):
        return (), source.ids

    def decoder(self):
        def advance(previous, state, memory, step):
            state = (state * 31 + previous) % PREFIXES
            return tf.gather(self.table, state), state, tf.gather(self.attention, state)

        return advance

    def states(self, source, pieces):
        states = [source]
        for piece in (START, *pieces):
            states.append((states[-1] * 31 + piece) % PREFIXES)
        return states[1:]

    def log_prob(self, source, pieces):
        return self.table[self.states(source, pieces), [*pieces, END]].sum()


def searched(model, sources, beam, alpha=0.0, beta=0.0, temperature=0.0):
    """For each source, its (pieces, log p, truncated)."""
    source, keys = (
        Pieces(tf.constant(sources), tf.ones(len(sources), tf.int32)),
        tf.as_string(tf.range(len(sources))),
    )
    options = Search(*map(tf.constant, (beam, alpha, beta, temperature)))
    found = tf.function(
        lambda: search(model, model.decoder(), source, options, keys + "/"), autograph=False
    )()
    return [
        [
            (tuple(ids[:length]), log_prob, cut)
            for ids, length, log_prob, real, cut in zip(*own, strict=True)
            if real
        ]
        for own in zip(*(part.numpy().tolist() for part in found), strict=True)
    ]


def is_allowed(pieces):
    return (SPACE, SPACE) not in pairwise(pieces) and (pieces[-1] != SPACE or len(pieces) == LIMIT)


def test_a_beam_of_one_is_greedy():
    model = Toy()
    for source, ((found, log_prob, _),) in enumerate(searched(model, list(range(50)), 1)):
        pieces = ()
        while len(pieces) < LIMIT:
            row = model.table[model.states(source, pieces)[-1]].copy()
            row[[END] if not pieces else [END, SPACE] if pieces[-1] == SPACE else []] = -np.inf
            if row.argmax() == END:
                break
            pieces += (row.argmax(),)
        assert (found, log_prob) == (pieces, pytest.approx(model.log_prob(source, pieces), abs=1e-5))


@pytest.mark.parametrize(("alpha", "beta"), [(0.0, 0.0), (1.0, 0.0), (0.6, 0.4)])
def test_a_wide_beam_is_brute_force(alpha, beta):
    model = Toy()
    every = [pieces for size in range(1, LIMIT + 1) for pieces in product((SPACE, *LETTERS), repeat=size)]

    def merit(source, pieces):
        coverage = np.log(np.minimum(model.attention[model.states(source, pieces)].sum(0), 1)).sum()
        return len(pieces) < LIMIT, model.log_prob(source, pieces) / (
            (5 + len(pieces) + 1) / 6
        ) ** alpha + beta * coverage

    for source, found in enumerate(searched(model, [0, 1, 2], 128, alpha, beta)):
        expected = sorted(filter(is_allowed, every), key=lambda pieces: merit(source, pieces), reverse=True)
        assert [pieces for pieces, _, _ in found] == expected


def test_a_hypothesis_that_never_ends_is_returned_at_the_limit_and_flagged():
    for found in searched(Toy(end_bias=-50), [0, 1], 3):
        assert [(len(pieces), cut) for pieces, _, cut in found] == [(LIMIT, True)] * 3


def test_samples_follow_the_model():
    model = Toy()
    drawn = Counter(found[0][0][0] for found in searched(model, [5] * 4000, 1, temperature=1.0))
    expected = softmax(model.table[model.states(5, ())[0], [SPACE, *LETTERS]])
    np.testing.assert_allclose([drawn[piece] / 4000 for piece in (SPACE, *LETTERS)], expected, atol=0.025)


def test_a_model_that_wants_to_stop_or_write_control_pieces_still_writes_one_line_of_text(caplog):
    model = made_up.untrained("luong")
    vocabulary, bias = model.target_vocabulary, model.output_bias.numpy()
    bias[vocabulary.unwritable()] += 90
    bias[[END, vocabulary.space]] += [60, 40]
    model.output_bias.assign(bias)
    for beam in (1, 4):
        for text in model.translate(["big dog.", "x", "😀"], beam=beam):
            assert text.strip() and text.isprintable() and "<s>" not in text and "⁇" not in text
    bias[END] -= 200
    model.output_bias.assign(bias)
    assert model.predict(["big dog."])[0]["truncated"] and model.translate(["big dog."])[0]
    assert "reached the length limit" in caplog.text


TOY = Toy()


@tf.function(
    input_signature=[tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.int32), tf.TensorSpec([])],
    autograph=False,
)
def toy_search(sources, beam, alpha):
    options, source = Search(beam, alpha, 0.0, tf.constant(0.0)), Pieces(sources, tf.ones_like(sources))
    return search(TOY, TOY.decoder(), source, options, tf.as_string(sources))


@settings(max_examples=40)
@given(
    st.lists(st.integers(0, PREFIXES - 1), min_size=1, max_size=6),
    st.integers(1, 12),
    st.sampled_from([0.0, 1.0]),
)
def test_any_batch_and_beam_give_distinct_ranked_hypotheses_with_their_own_scores(sources, beam, alpha):
    together = [part.numpy() for part in toy_search(sources, beam, alpha)]
    for row, source in enumerate(sources):
        ids, lengths, log_probs, found, cut = (part[row] for part in together)
        pieces = [tuple(own[:length]) for own, length in zip(ids[found], lengths[found], strict=True)]
        assert len(set(pieces)) == len(pieces) > 0
        np.testing.assert_allclose(log_probs[found], [TOY.log_prob(source, own) for own in pieces], atol=1e-4)
        merits = (log_probs / ((6 + lengths) / 6) ** alpha)[found & ~cut]
        assert (np.diff(merits) <= 1e-6).all()
        np.testing.assert_array_equal(toy_search([source], beam, alpha).log_probs[0][found], log_probs[found])
