import contracts
import made_up
import numpy as np
import oracles
import pytest
import tensorflow as tf
from scipy.special import expit, softmax

import wordzoo
from wordzoo.classification.mhan import Mhan
from wordzoo.classification.targets import SeveralLabels
from wordzoo.examples import Examples
from wordzoo.text.languages import marked

WORDS = [word for theme in made_up.THEMES for word in theme]
LABELS = {"en": ["animals", "weather", "food", "travel"], "fr": ["nature", "nature", "ville", "ville"]}


def news(language, count, seed=0):
    texts = [text if language == "en" else made_up.foreign(text) for text in made_up.themed(count, seed, 4)]
    return Examples(texts, [(LABELS[language][row % 4],) for row in range(count)], multi_label=True)


@pytest.mark.parametrize("sharing", ["both", "encoders", "attention"])
def test_each_language_of_a_mixed_batch_takes_its_own_layers_and_labels(sharing):
    words, targets = ["en:a", "en:b", "fr:a", "fr:c"], SeveralLabels(("x", "y", "z"), (0.3,) * 3)
    own = {"languages": ["en", "fr"], "label_sets": {"en": ["x", "y"], "fr": ["y", "z"]}}
    model = Mhan(words, targets, {"sharing": sharing, "units": 3, "dimensions": 4}, **own)
    assert (len(model.encoders), len(model.poolings)) == {
        "both": (1, 1),
        "encoders": (1, 2),
        "attention": (2, 1),
    }[sharing]

    def level(inputs, number, height):
        states = oracles.bigru(inputs, model.encoders[number % len(model.encoders)][height].levels[0])
        kernel, bias, context = model.poolings[number % len(model.poolings)][height].get_weights()
        return softmax(np.tanh(states @ kernel + bias) @ context[:, 0]) @ states

    table = model.embedding.vectors.numpy() * 20
    model.embedding.vectors.assign(table)
    texts = [(1, [[3, 4, 0], [4]]), (0, [[1, 0], [2, 2, 1]]), (1, [[4]])]
    found = model(tf.constant(marked(["a c! c", "a! b b a", "c"], ["fr", "en", "fr"], model.languages)))
    for (number, sentences), row in zip(texts, found, strict=True):
        document = level(np.array([level(table[ids], number, 0) for ids in sentences]), number, 1)
        kernel, bias = model.head[number].get_weights()
        np.testing.assert_allclose(
            row, expit(document @ kernel + bias) * [[1, 1, 0], [0, 1, 1]][number], atol=1e-5
        )


@pytest.mark.slow
def test_it_learns_unlike_label_sets_and_serves_them_in_one_batch(tmp_path, tmp_path_factory):
    vectors = made_up.aligned_vectors(WORDS)
    data = {"en": news("en", 200), "fr": news("fr", 40)}
    model = wordzoo.train(
        "mhan", data, tmp_path, vectors=vectors, **made_up.tiny("mhan", sharing="attention")
    )
    assert model.languages == ("en", "fr")  # German has vectors, but no labels
    scores = wordzoo.evaluate(tmp_path, {code: news(code, 40, seed=1) for code in LABELS})
    assert min(scores["by"][code]["micro_f1"] for code in LABELS) > 0.85
    inputs = {
        "text": ["bread soup rice", made_up.foreign("bread soup rice"), ""],
        "language": ["en", "", "fr"],
    }
    calls = {"serving_default": inputs, "explain": inputs}
    served = contracts.served(tmp_path_factory, {"mhan": (tmp_path / "export/1", calls)})["mhan"]
    assert served["serving_default"]["label"][:2] == served["explain"]["label"][:2] == ["food", "ville"]
    with pytest.raises(wordzoo.UserError, match="no language 'de'; it has en, fr"):
        model.predict(["x"], language="de")
    with pytest.raises(wordzoo.UserError, match="each text's language"):
        wordzoo.train("mhan", news("en", 40), vectors=vectors)


def test_a_small_language_keeps_its_own_spelling_of_a_label():
    english, french = news("en", 80), news("fr", 16)
    french = Examples(french.texts, [("Food",), ("ville",)] * 7 + [("Food",), ("Ville",)])
    settings = made_up.tiny("mhan", epochs=1, min_steps=0)
    model = wordzoo.train(
        "mhan", {"en": english, "fr": french}, vectors=made_up.aligned_vectors(WORDS), **settings
    )
    assert model.get_config()["label_sets"] == {"en": sorted(LABELS["en"]), "fr": ["Food", "ville"]}
