import made_up
import numpy as np
import oracles
import pytest
from scipy.special import softmax


def level(inputs, encoder, pooling, kind):
    states = oracles.bigru(inputs, encoder.levels[0])
    if kind != "attention":
        return (states.mean(0) if kind == "average" else states.max(0)), None
    kernel, bias, context = pooling.get_weights()
    weights = softmax(np.tanh(states @ kernel + bias) @ context[:, 0])
    return weights @ states, weights


@pytest.mark.parametrize("kind", ["attention", "average", "max"])
def test_equations(kind):
    model = made_up.untrained("han", pooling=kind)
    lower = [
        level(oracles.vectors(model, words), model.word_encoder, model.word_pooling, kind)
        for words in oracles.SENTENCES
    ]
    document, weights = level(
        np.array([vector for vector, _ in lower]), model.sentence_encoder, model.sentence_pooling, kind
    )
    oracles.assert_predicts(model, document)
    if kind == "attention":
        (explained,) = model.explain(oracles.TEXT)
        np.testing.assert_allclose([span["weight"] for span in explained["sentences"]], weights, atol=1e-5)
        of_words = np.concatenate([weight * own for weight, (_, own) in zip(weights, lower, strict=True)])
        np.testing.assert_allclose([span["weight"] for span in explained["words"]], of_words, atol=1e-5)


def test_the_end_of_a_very_long_document_is_read():
    model, start = made_up.untrained("han"), "The film was a story. " * 3000
    (explained,) = model.explain(start + "Not good.")
    assert explained["sentences"][-1]["text"] == "Not good." and explained["words"][-2]["evidence"] != 0
