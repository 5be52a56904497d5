"""What every language model must do. A new paper is covered without a line here."""

import json

import commands
import contracts
import keras
import made_up
import numpy as np
import pytest
import tensorflow as tf

import wordzoo
from wordzoo.language.language_model import END
from wordzoo.text.tokenizer import as_tensor

CORPUS = made_up.themed(600)
TEXTS = [*made_up.themed(4, seed=5), "cat dog\n\nrain, snow\r\nbus\n", *made_up.ODD_TEXTS]

each_model = pytest.mark.parametrize("name", made_up.LANGUAGE_MODELS)


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    return contracts.trained_and_moved(tmp_path_factory, CORPUS)


@pytest.fixture(scope="module")
def served(zoo, tmp_path_factory):
    calls = {"serving_default": {"text": TEXTS}}
    return contracts.served(
        tmp_path_factory, {name: (zoo(name)[1], calls) for name in made_up.LANGUAGE_MODELS}
    )


@each_model
def test_it_learns_that_a_text_keeps_its_theme(zoo, name):
    assert 5 < zoo(name)[0].perplexity(made_up.themed(100, seed=1)) < 11  # single words give 24


@each_model
def test_the_next_word_has_a_distribution_which_the_score_follows(zoo, name):
    model = zoo(name)[0]
    ids = model.tokens_of(
        as_tensor(["cat dog zzz\nrain cat cat cat"]), model.vocabulary, model.settings
    ).ids.numpy()
    total, state = 0, None
    for step, word in enumerate(ids):
        log_probs, state = model.following(ids[None, :step], state)
        assert np.exp(log_probs).sum() == pytest.approx(1, abs=1e-3)
        total += log_probs[0, word]
    assert model.log_prob("cat dog zzz\nrain cat cat cat")[0] == pytest.approx(total, rel=1e-4)
    assert np.sum(ids == END) == 2 or not model.reads_lines


@each_model
def test_a_text_gets_one_result_alone_in_any_batch_and_again(zoo, name):
    model = zoo(name)[0]
    together = model.log_prob(TEXTS)
    assert np.isfinite(together).all() and (together <= 0).all()
    np.testing.assert_allclose([model.log_prob(text)[0] for text in TEXTS], together, rtol=1e-4)
    np.testing.assert_allclose(model.log_prob(TEXTS * 100), np.tile(together, 100), rtol=1e-4)
    np.testing.assert_array_equal(model.log_prob(TEXTS), together)
    assert model.predict([]) == []


@each_model
def test_samples_follow_the_prompt_and_the_seed(zoo, name):
    model = zoo(name)[0]
    samples = model.sample("rain snow wind", count=70, max_words=4, temperature=0.7)
    words = " ".join(samples).split()
    assert len(samples) == 70 and np.isin(words, made_up.THEMES[1]).mean() > 0.9 and len(words) <= 280
    assert (
        samples
        == model.sample("rain snow wind", 70, 4, 0.7)
        != model.sample("rain snow wind", 70, 4, 0.7, seed=1)
    )
    assert len(set(model.sample(count=3, temperature=0))) == 1


@each_model
def test_the_export_alone_gives_the_live_results(zoo, served, name):
    log_probs = served[name]["serving_default"]["log_prob"]
    np.testing.assert_allclose(log_probs[:-1], zoo(name)[0].log_prob(TEXTS), rtol=1e-4)
    assert np.isfinite(log_probs[-1])
    contracts.assert_holds_weights_once_and_no_row(*zoo(name), CORPUS[:20])


@each_model
def test_round_trips_keep_results_and_evaluation_changes_no_weight(zoo, name, tmp_path):
    model, folder = zoo(name)
    before, expected = model.arrays(), model(tf.constant(TEXTS))
    wordzoo.evaluate(model, CORPUS[:9])
    for other in contracts.round_trips(model, folder, tmp_path):
        np.testing.assert_allclose(other(tf.constant(TEXTS)), expected, rtol=1e-5)
    np.testing.assert_equal(model.arrays(), before)


@each_model
def test_fine_tuning_and_keras_fit_adapt_it(zoo, name):
    model, mixed = wordzoo.load(zoo(name)[1]), [f"{text} cat rain bread train" * 2 for text in CORPUS[:32]]
    if model.is_solved(model.settings):
        with pytest.raises(wordzoo.UserError, match="takes no --init_from"):
            wordzoo.train(data=mixed, init_from=model)
        return
    before = model.perplexity(mixed)
    assert wordzoo.train(data=mixed, init_from=model, min_steps=30).perplexity(mixed) < before
    model.compile(keras.optimizers.Adam(0.02), lambda _, log_probs: -log_probs)
    model.fit(tf.constant(mixed), np.zeros(32), epochs=5, verbose=0)
    assert model.perplexity(mixed) < before


def test_the_commands(zoo, tmp_path):
    model, folder = zoo("nade_lm")
    lines = commands.call("score", f"--model={folder}", stdin=b"cat dog zzz\n\n")[1].splitlines()
    assert list(map(json.loads, lines)) == model.predict(["cat dog zzz", ""])
    assert json.loads(lines[0])["tokens"] == 4 and json.loads(lines[0])["unknown"] == 1
    (tmp_path / "test.txt").write_text("cat dog\ncat\n\nrain\n")
    scores = json.loads(
        commands.call("evaluate", f"--model={folder}", f"--data={tmp_path}/test.txt", "--json")[1]
    )
    assert scores["perplexity"] == pytest.approx(np.exp(-model.log_prob(["cat dog\ncat", "rain"]).sum() / 7))
    assert "perplexity" in commands.call("evaluate", f"--model={folder}", f"--data={tmp_path}/test.txt")[1]
    assert commands.call("sample", f"--model={folder}", "--prompt=cat", "--count=2")[
        1
    ].splitlines() == model.sample("cat", 2)
    assert "has no topics" in commands.call("topics", f"--model={folder}")[2]


def test_docnade_gives_topics_and_document_vectors(zoo):
    model, folder = zoo("docnade")
    lines = commands.call("topics", f"--model={folder}", "--top_k=3", "--json")[1].splitlines()
    pure = [any(set(json.loads(line)["words"]) < set(theme) for theme in made_up.THEMES) for line in lines]
    assert len(pure) == 24 and np.mean(pure) > 0.5
    vectors = model.embed(made_up.themed(8, seed=2))
    assert np.linalg.norm(vectors[:4, None] - vectors[4:], axis=2).argmin(1).tolist() == [0, 1, 2, 3]
    served = tf.saved_model.load(str(folder))
    np.testing.assert_allclose(
        served.signatures["embed"](text=tf.constant(TEXTS))["embedding"], model.embed(TEXTS), atol=1e-5
    )


@each_model
def test_a_long_text_scores_the_same_in_pieces(zoo, name):
    model, line = zoo(name)[0], " ".join(CORPUS)
    texts = tf.constant(["cat dog", f"{line}\n{' '.join([line] * 5)}\ncat", "", line])
    tokens = model.tokens_of(texts, model.vocabulary, model.settings)
    whole = model.log_probs(tf.function(model.contexts, autograph=False)(tokens), tokens.ids)
    np.testing.assert_allclose(tf.function(model.token_log_probs, autograph=False)(tokens), whole, 2e-4, 1e-4)
