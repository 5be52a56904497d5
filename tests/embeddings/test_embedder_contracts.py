"""What every model of vectors must do. A new paper is covered without a line here."""

import contracts
import made_up
import numpy as np
import pytest
import tensorflow as tf

import wordzoo
from wordzoo import catalogue
from wordzoo.word_tests import Similarities

CORPUS = made_up.themed(400)
WORDS = [word for theme in made_up.THEMES for word in theme]
TEXTS = [*made_up.themed(8, seed=5), "Cat", "dog, and RAIN.", *made_up.ODD_TEXTS]

each_model = pytest.mark.parametrize("name", made_up.EMBEDDERS)


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    def data(name):
        kind = catalogue.model_class(name)
        if kind.reads == "lexicon":
            lexicon = {word: theme for theme in made_up.THEMES for word in theme}
            return {"data": lexicon, "vectors": made_up.random_vectors(WORDS)}
        if kind.reads == "treebank":
            return {"data": made_up.write_conllu(tmp_path_factory.mktemp("trees") / "a.conllu", CORPUS)}
        return {
            "data": CORPUS,
            "image_features": made_up.random_vectors(WORDS[:4]) if kind.needs_images else None,
        }

    return contracts.trained_and_moved(tmp_path_factory, data)


@pytest.fixture(scope="module")
def served(zoo, tmp_path_factory):
    calls = {"serving_default": {"text": TEXTS}}
    return contracts.served(tmp_path_factory, {name: (zoo(name)[1], calls) for name in made_up.EMBEDDERS})


@each_model
def test_words_and_texts_of_one_theme_come_together(zoo, name):
    model = zoo(name)[0]
    assert made_up.theme_gap(model.word_vectors()) > 0.3
    vectors = model.embed(TEXTS[:8])
    distances = np.linalg.norm(vectors[:4, None] - vectors[4:], axis=2)
    assert distances.argmin(1).tolist() == [0, 1, 2, 3]


@each_model
def test_a_text_gets_one_vector_alone_in_any_batch_and_again(zoo, name):
    model = zoo(name)[0]
    together = model.embed(TEXTS)
    assert np.isfinite(together).all() and together.shape == (len(TEXTS), 16)
    np.testing.assert_allclose([model.embed(text)[0] for text in TEXTS], together, atol=1e-4)
    np.testing.assert_allclose(model.embed(TEXTS * 200), np.tile(together, (200, 1)), atol=1e-4)
    np.testing.assert_array_equal(model.embed(TEXTS), together)
    assert not model.embed(["", "zzz qqq"]).any() and model.embed([]).shape == (0, 16)


@each_model
def test_the_export_alone_gives_the_live_results(zoo, served, name):
    vectors = served[name]["serving_default"]["embedding"]
    np.testing.assert_allclose(vectors[:-1], zoo(name)[0].embed(TEXTS), atol=1e-4)
    assert np.isfinite(vectors[-1]).all()
    contracts.assert_holds_weights_once_and_no_row(*zoo(name), CORPUS[:20])


@each_model
def test_round_trips_keep_results_and_evaluation_changes_no_weight(zoo, name, tmp_path):
    model, folder = zoo(name)
    before, expected = model.arrays(), model(tf.constant(TEXTS))
    test = Similarities("pairs", [("cat", "dog"), ("cat", "bus"), ("cat", "zzz"), ("x", "y")], [9, 1, 5, 5])
    assert model.score([test])["sets"]["pairs"] == {"spearman": pytest.approx(1), "coverage": 0.5}
    for other in contracts.round_trips(model, folder, tmp_path):
        np.testing.assert_allclose(other(tf.constant(TEXTS)), expected, atol=1e-5)
    np.testing.assert_equal(model.arrays(), before)


@each_model
def test_a_classifier_starts_from_its_vectors(zoo, name):
    texts = made_up.themed(80)
    rows = [(text, str(row % 4)) for row, text in enumerate(texts)]
    settings = made_up.tiny("kim_cnn", min_steps=0, word_learning_rate=1e-9)
    classifier = wordzoo.train("kim_cnn", rows, vectors=zoo(name)[1], **settings)
    assert made_up.theme_gap(classifier.word_vectors()) > 0.3


@each_model
def test_it_refuses_a_strategy(name):
    with pytest.raises(wordzoo.UserError, match="takes no --strategy"):
        wordzoo.train(name, CORPUS, strategy="mirrored")
