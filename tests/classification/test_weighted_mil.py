import made_up
import numpy as np
import oracles
import pytest
from scipy.special import softmax

import wordzoo
from wordzoo.vectors import WordVectors

TRAIN, TEST = made_up.aspect_reviews(500), made_up.aspect_reviews(150, seed=1)
WORDS = [*made_up.FILLER, "room", "food", "awful", "fair", "superb"]
VECTORS = WordVectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 24)).astype(np.float32))
UNWEIGHTED_MSE = 1 / 3  # the best that a model can do if it cannot tell the two sentences apart


def trained(**settings):
    vectors = VECTORS if settings["encoder"] == "vectors" else None
    return wordzoo.train(
        "weighted_mil", TRAIN, vectors=vectors, **made_up.tiny("weighted_mil", min_steps=700, **settings)
    )


@pytest.mark.parametrize("encoder", ["tfidf", "vectors"])
def test_equations(encoder):
    model = made_up.untrained("weighted_mil", TRAIN, encoder=encoder)
    if encoder == "tfidf":
        rows = [
            np.eye(len(model.vocabulary))[oracles.ids(model, words)].sum(0) * model.idf.numpy()
            for words in oracles.SENTENCES
        ]
        bag = np.array([row / np.linalg.norm(row) for row in rows])
        phi, relevance = np.split(model.embedding.vectors.numpy(), 2, 1)
    else:
        bag = np.array([oracles.vectors(model, words).mean(0) for words in oracles.SENTENCES])
        phi, relevance = model.head.kernel.numpy(), model.pooling.relevance.numpy()
    expected = [
        phi[:, k] @ (softmax(bag @ relevance[:, k]) @ bag) + model.head.bias.numpy()[k] for k in range(2)
    ]
    np.testing.assert_allclose(model.raw_logits([oracles.TEXT])[0], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("encoder", "solver"),
    [
        ("bow", "sgd"),
        ("vectors", "sgd"),
        ("dense", "sgd"),
        ("gru", "sgd"),
        ("tfidf", "projections"),
        ("vectors", "projections"),
    ],
)
def test_each_aspect_learns_to_weigh_its_own_sentence(encoder, solver):
    model = trained(encoder=encoder, solver=solver)
    assert model.score(TEST)["mse"] < UNWEIGHTED_MSE / 2
    if encoder != "gru":  # a GRU can also gate the other sentence out by itself
        for aspect in TRAIN.aspects:
            heaviest = [
                max(record["sentences"], key=lambda span: span["weight"])
                for record in model.explain(TEST.texts[:30], aspect)
            ]
            assert np.mean([aspect in span["text"] for span in heaviest]) > 0.75  # by chance, half


@pytest.mark.parametrize("assumption", ["aggregated", "instance", "prime", "clustering"])
def test_baselines_beat_the_mean_rating(assumption):
    scores = trained(encoder="tfidf", assumption=assumption, solver="projections").score(TEST)
    assert scores["mse"] < 0.8 * scores["baseline"]["mse"]
    assert assumption == "clustering" or scores["mse"] > 0.8 * UNWEIGHTED_MSE
    assert scores["per_aspect"]["food"]["ratings"] == 150 - 22


def test_ratings_are_exported_with_their_names(tmp_path):
    model = wordzoo.train("weighted_mil", TRAIN, tmp_path / "run", preset="paper")
    saved = wordzoo.export.Export(tmp_path / "run/export/1").saved_model()
    outputs = saved.signatures["serving_default"](text=np.array(TEST.texts[:2], object))
    assert outputs["aspects"].numpy().tolist() == [[b"room", b"food"]] * 2
    np.testing.assert_allclose(
        outputs["ratings"],
        [list(record["ratings"].values()) for record in model.predict(TEST.texts[:2])],
        atol=1e-5,
    )
