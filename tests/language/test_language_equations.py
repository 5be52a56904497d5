from collections import Counter

import keras
import made_up
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, log_softmax

import wordzoo
from wordzoo import catalogue
from wordzoo.language.language_model import END, Tokens, tokens_of_all
from wordzoo.language.ngram_lm import discounts_of
from wordzoo.layers import TreeSoftmax
from wordzoo.layers.trees import clustered_paths, huffman_paths
from wordzoo.text.tokenizer import as_tensor
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner

CORPUS = made_up.themed(40)


def untrained(name, **changes):
    kind = catalogue.model_class(name)
    settings = kind.settings_class().changed(made_up.tiny(name, **changes)["set"])
    words = kind.words_of(CORPUS, settings)
    tokens = tokens_of_all(kind, CORPUS, words, settings)
    model, random = kind.start(words, settings, tokens), np.random.default_rng(0)
    for weight in model.trainable_weights:
        weight.assign(random.uniform(-0.5, 0.5, weight.shape))
    return model, tokens


def ids_of(model, text):
    return model.tokens_of(as_tensor([text]), model.vocabulary, model.settings).ids.numpy()


def tree_log_prob(softmax, hidden, word):
    nodes, path = softmax.nodes.vectors.numpy(), softmax.paths.numpy()[word]
    return sum(
        np.log(expit(np.sign(node) * (nodes[abs(node)] @ np.append(hidden, 1)))) for node in path if node
    )


@given(st.lists(st.integers(0, 1000), min_size=2, max_size=40), st.booleans())
def test_any_tree_gives_each_word_a_leaf_of_its_own(counts, clustered):
    counts = np.array(counts)
    vectors = np.random.default_rng(0).integers(2, size=(len(counts), 2)).astype(np.float32)
    paths = clustered_paths(vectors, counts) if clustered else huffman_paths(counts)
    assert np.sum(0.5 ** np.count_nonzero(paths, 1)) == 1 and len(np.unique(paths[:, 0])) == len(counts)


@pytest.mark.parametrize("clustered", [False, True])
def test_tree_probabilities_sum_to_one_and_gradients_match_autodiff(clustered):
    random = np.random.default_rng(0)
    counts = random.integers(1, 500, 37)
    paths = clustered_paths(random.normal(size=(37, 4)), counts) if clustered else huffman_paths(counts)
    softmax, hidden, ids = (
        TreeSoftmax(*paths.shape, 6),
        tf.constant(random.normal(size=(9, 6)), tf.float32),
        random.integers(37, size=9),
    )
    softmax.start(paths, counts)
    np.testing.assert_allclose(np.exp(softmax.distribution(hidden)[0]), counts / counts.sum(), atol=2e-4)
    softmax.nodes.vectors.assign(random.normal(size=(37, 7)))
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(hidden)
        every, own = softmax.distribution(hidden), softmax(hidden, tf.constant(ids))
        picked = tf.gather(every, ids, batch_dims=1)
    np.testing.assert_allclose(np.exp(every).sum(1), 1, rtol=1e-5)
    np.testing.assert_allclose(
        own, [tree_log_prob(softmax, *pair) for pair in zip(hidden.numpy(), ids, strict=True)], rtol=1e-4
    )
    for source in (hidden, softmax.nodes.vectors.value):
        np.testing.assert_allclose(
            tf.convert_to_tensor(tape.gradient(own, source)), tape.gradient(picked, source), atol=1e-5
        )


def kneser_ney(lines, order, size):
    """Chen and Goodman's recursion, on dictionaries."""
    raw = Counter(
        tuple(line[end - length : end])
        for line in (["<s>", *line, END] for line in lines)
        for end in range(2, len(line) + 1)
        for length in range(1, min(order, end) + 1)
    )
    continuations = Counter(gram[1:] for gram in raw)
    counts = {
        gram: count if len(gram) == order or gram[0] == "<s>" else continuations[gram]
        for gram, count in raw.items()
    }

    def chance(gram):
        if not gram:
            return 1 / size
        discounts = discounts_of(
            np.array([count for other, count in counts.items() if len(other) == len(gram)])
        )
        seen = [count for other, count in counts.items() if other[:-1] == gram[:-1]]
        if not seen:
            return chance(gram[1:])
        own, left = counts.get(gram, 0), sum(discounts[min(count, 3)] for count in seen)
        return (own - discounts[min(own, 3)] + left * chance(gram[1:])) / sum(seen)

    return chance


@pytest.mark.parametrize("order", [1, 2, 4])
def test_ngram_lm_is_modified_kneser_ney(order):
    model = wordzoo.train("ngram_lm", CORPUS, valid=CORPUS[:2], order=order)
    chance = kneser_ney([ids_of(model, text)[:-1].tolist() for text in CORPUS], order, len(model.vocabulary))
    for text in (CORPUS[0], "cat cat zzz rain snow snow", ""):
        ids = ["<s>", *ids_of(model, text).tolist()]
        expected = sum(
            np.log(chance(tuple(ids[max(end - order, 0) : end]))) for end in range(2, len(ids) + 1)
        )
        assert model.log_prob(text)[0] == pytest.approx(expected, rel=1e-5)


def test_discounts_follow_the_counts_of_counts():
    y = 10 / (10 + 2 * 5)
    expected = [0, 1 - 2 * y * 5 / 10, 2 - 3 * y * 3 / 5, 3 - 4 * y * 2 / 3]
    np.testing.assert_allclose(discounts_of(np.repeat([0, 1, 2, 3, 4, 90], [7, 10, 5, 3, 2, 4])), expected)


@pytest.mark.parametrize(("cell", "tied"), [("lstm", True), ("gru", False), ("rnn", True)])
def test_rnn_lm_matches_keras_layers_in_value_and_in_gradient_from_a_carried_state(cell, tied):
    model, _ = untrained("rnn_lm", cell=cell, depth=2, tied=tied)
    ids, layers = ids_of(model, "cat dog\nrain"), [level.directions[0] for level in model.levels]
    inputs = np.append(END, ids[:-1]).astype(np.int32)

    def with_keras(state):
        values = tf.gather(model.embedding.vectors.value, inputs)[None]
        for layer, own in zip(layers, tf.split(state, 2, 1), strict=True):
            values = layer(values, initial_state=tf.split(own, own.shape[1] // 24, 1))
        return values[0] @ model.projection.value if tied else values[0]

    vectors = (model.embedding.vectors if tied else model.kernel).numpy()
    log_probs = log_softmax(with_keras(tf.zeros([1, model.state_width])) @ vectors.T + model.bias.numpy(), 1)
    assert model.log_prob("cat dog\nrain")[0] == pytest.approx(log_probs[range(5), ids].sum(), rel=1e-5)
    state = keras.random.normal([1, model.state_width], seed=0)
    with tf.GradientTape(persistent=True) as tape:
        outputs = with_keras(state), model.advance(Tokens(tf.constant(inputs), tf.constant([5])), state)[0]
    kernel = layers[0].cell.recurrent_kernel.value
    np.testing.assert_allclose(*(tape.gradient(output, kernel) for output in outputs), atol=1e-4)


def test_each_stream_hands_its_own_state_to_its_next_window():
    model, tokens = untrained("rnn_lm", batch_size=3, accumulate=2)
    job = model.job(tokens, CORPUS)
    step = Runner(job, make_cluster(), Plan()).step
    starts = np.array([20, 100, 300])
    for number in range(2):
        step((starts + 12 * number) * 3 + np.arange(3), number + 1, 0.0)
    whole = Tokens(tf.constant(tokens.ids[starts[:, None] + np.arange(24)].ravel()), tf.constant([24] * 3))
    np.testing.assert_allclose(job.carried, model.advance(whole, tf.zeros_like(job.carried))[1], atol=1e-5)


def test_docnade_sums_the_words_so_far():
    model, _ = untrained("docnade", activation="sigmoid", normalize=False)
    ids, rows = ids_of(model, "cat, dog rain rain bus"), model.embedding.vectors.numpy()
    hidden = [expit(model.bias.numpy() + rows[ids[:at]].sum(0)) for at in range(6)]
    expected = sum(tree_log_prob(model.softmax, hidden[at], word) for at, word in enumerate(ids))
    assert model.log_prob("cat, dog rain rain bus")[0] == pytest.approx(expected, rel=1e-5)
    np.testing.assert_allclose(model.embed("bus rain cat rain dog")[0], hidden[5], rtol=1e-5)


def test_docnade_leaves_out_the_words_of_most_documents():
    kind = catalogue.model_class("docnade")
    words = kind.words_of([f"The {text} 1984 ." for text in CORPUS], kind.settings_class())
    assert set(words) == {word for theme in made_up.THEMES for word in theme}


def test_nade_lm_adds_the_earlier_sentences_to_an_ngram_model():
    model, _ = untrained("nade_lm", order=3, sentences=1, activation="tanh")
    text = "cat dog\nrain\nbus tram cat"
    ids, expected = ids_of(model, text), 0
    for at, first in enumerate([0] * 5 + [3] * 4):
        recent = model.embedding.vectors.numpy()[
            [ids[at - gap] if at - gap >= first else END for gap in (1, 2)]
        ]
        document = model.document.vectors.numpy()[ids[first:at]].sum(0) / np.sqrt(at - first + 1)
        hidden = np.tanh(model.bias.numpy() + document + recent.ravel() @ model.kernel.numpy())
        expected += tree_log_prob(model.softmax, hidden, ids[at])
    assert model.log_prob(text)[0] == pytest.approx(expected, rel=1e-5)


def test_a_corpus_with_unk_keeps_its_tokens_and_its_rare_words(tmp_path):
    (tmp_path / "train.txt").write_text("\n".join([*CORPUS, " N <unk> n't "]))
    model = wordzoo.train("ngram_lm", tmp_path / "train.txt", valid=CORPUS[:1])
    assert {"N", "n't"} < set(model.vocabulary.words) and model.predict("N <unk>")[0]["unknown"] == 1
