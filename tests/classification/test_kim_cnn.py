import made_up
import numpy as np
import oracles
import pytest
import tensorflow as tf

import wordzoo

WORDS = [word for sentence in oracles.SENTENCES for word in sentence]


@pytest.mark.parametrize("variant", ["rand", "multichannel"])
def test_equations(variant):
    model = made_up.untrained("kim_cnn", variant=variant)
    channels = [weight.numpy()[oracles.ids(model, WORDS)] for weight in model.embedding.weights]
    bias = np.split(model.convolution.bias.numpy(), 3)
    maps = [
        sum(oracles.convolve(channel, model.convolution, number) - bias[number] for channel in channels)
        + bias[number]
        for number in range(3)
    ]
    assert len(channels) == 1 + (variant == "multichannel")
    oracles.assert_predicts(model, np.maximum(np.hstack(maps), 0).max(0))


@pytest.mark.parametrize(
    ("variant", "tuned"), [("static", False), ("non-static", True), ("multichannel", True)]
)
def test_variants_start_from_the_vectors_and_keep_the_static_channel(variant, tuned, tmp_path):
    words = ["Good", "good", "bad", "not", "very", "new york", "splendid"]
    matrix = np.random.default_rng(0).normal(size=(len(words), 12)).astype(np.float32)
    matrix[-1] = matrix[0]
    path = tmp_path / "vectors.txt"
    path.write_text(
        "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, matrix, strict=True))
    )
    model = wordzoo.train(
        "kim_cnn", made_up.reviews(300), vectors=path, **made_up.tiny("kim_cnn", variant=variant)
    )
    row = model.vocabulary.ids["good"]
    used = matrix[[0, 2, 3, 4, 6]]  # `good` folds into `Good`, and a token with a space can never occur
    start = (matrix[0] - used.mean(0)) * 0.15 / (used - used.mean(0)).std()
    assert model.settings.dimensions == (16 if tuned else 12)
    start *= (model.settings.dimensions / 12) ** 0.5
    assert np.allclose(model.embedding.vectors[row][:12], start, atol=1e-6) != tuned
    if variant == "multichannel":
        np.testing.assert_allclose(model.embedding.fixed_vectors[row][:12], start, atol=1e-6)
    if variant == "static":  # a word that only the vectors know
        texts = ["The film was very splendid and.", "The film was not splendid and."]
        assert [record["label"] for record in model.predict(texts)] == ["positive", "negative"]


def test_max_norm_bounds_each_labels_weights():
    model = wordzoo.train("kim_cnn", made_up.reviews(100), **made_up.tiny("kim_cnn", max_norm=0.5))
    np.testing.assert_allclose(np.linalg.norm(model.head.kernel, axis=0), 0.5, atol=0.02)
    assert np.linalg.norm(model.head.kernel, axis=0).max() <= 0.5 + 1e-5


def test_a_long_text_is_pooled_in_pieces_to_the_same_result():
    model, reviews = made_up.untrained("kim_cnn"), made_up.reviews(20).texts
    texts = tf.constant([reviews[0], "", "the " * 2047 + reviews[1] + " film" * 9000 + reviews[2], ""])
    served = model.serving()
    for table in served.resources[1:]:
        table.refresh()
    np.testing.assert_allclose(
        served.signatures["serving_default"](texts)["probabilities"], model(texts), atol=1e-6
    )
