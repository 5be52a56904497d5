"""What every classifier of the catalogue must do. A new paper is covered without a line here."""

import contracts
import keras
import made_up
import numpy as np
import pytest
import tensorflow as tf

import wordzoo

NAMES = [*made_up.CLASSIFIERS, "paragraph_vectors"]
TEXTS = [*made_up.reviews(6, seed=5).texts, *made_up.ODD_TEXTS]
# These see no word order, so they need room for the task's pairs of words.
WIDER = {
    "dan": {"units": 32},
    "paragraph_vectors": {
        "dimensions": 192,
        "min_steps": 4000,
        "cost": 100,
        "learning_rate": 0.2,
        "min_count": 20,
    },
}

each_model = contracts.each_of(
    NAMES, slow=("mhan", "conv_grnn", "lstm_grnn", "denil_cnn", "paragraph_vectors")
)


def probabilities(model, texts):
    return np.array([list(record["probabilities"].values()) for record in model.predict(texts)])


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    def job(name):
        return {"data": made_up.reviews(600)} | made_up.tiny(name, **WIDER.get(name, {}))

    return contracts.trained_and_moved(tmp_path_factory, job)


@pytest.fixture(scope="module")
def served(zoo, tmp_path_factory, request):
    calls = {"serving_default": {"text": TEXTS}, "explain": {"text": TEXTS}}
    return contracts.served(
        tmp_path_factory, {name: (zoo(name)[1], calls) for name in contracts.chosen(request)}
    )


@each_model
def test_learns_a_task_that_single_words_cannot_solve(zoo, name):
    assert wordzoo.evaluate(zoo(name)[0], made_up.reviews(200, seed=1))["accuracy"] >= 0.9


@each_model
def test_a_text_gets_one_result_alone_in_any_batch_and_again(zoo, name):
    model = zoo(name)[0]
    together = probabilities(model, TEXTS)
    assert np.isfinite(together).all()
    np.testing.assert_allclose(together.sum(1), 1, atol=1e-5)
    np.testing.assert_allclose([probabilities(model, [text])[0] for text in TEXTS], together, atol=1e-5)
    np.testing.assert_allclose(probabilities(model, TEXTS[::-1])[::-1], together, atol=1e-5)
    np.testing.assert_array_equal(probabilities(model, TEXTS), together)
    np.testing.assert_allclose(model(tf.constant(TEXTS)), together, atol=1e-5)
    among_many = probabilities(model, TEXTS * 600)  # large enough to go through the tables, in many parts
    np.testing.assert_allclose(among_many, np.tile(together, (600, 1)), atol=1e-5)
    assert model.predict([]) == []


@each_model
def test_explanations_point_into_the_text_and_find_what_decides(zoo, name):
    texts = made_up.reviews(40, seed=2).texts
    explained = zoo(name)[0].explain(texts + made_up.ODD_TEXTS)
    for record in explained:
        for spans in (record["words"], record["sentences"]):
            assert all(record["text"][span["start"] : span["end"]] == span["text"] != "" for span in spans)
            assert np.isfinite([span["evidence"] for span in spans]).all()
            assert sum(span["weight"] for span in spans) <= 1 + 1e-4
    heaviest = [max(record["words"], key=lambda span: span["weight"])["text"] for record in explained[:40]]
    by_word = np.mean([word in ("very", "not", "good", "bad") for word in heaviest])  # by chance, an eighth
    summaries = zoo(name)[0].summarize(texts, count=1)
    by_sentence = np.mean(["good" in text or "bad" in text for text in summaries])  # by chance, a third
    # Gradients are a first-order estimate, which on this task of negations can be blurred at one level.
    assert by_sentence >= 0.6 or by_word >= 0.5


@each_model
def test_the_export_alone_gives_the_live_results(zoo, served, name):
    model, result, explained = zoo(name)[0], served[name]["serving_default"], served[name]["explain"]
    np.testing.assert_allclose(result["probabilities"][:-1], probabilities(model, TEXTS), atol=1e-5)
    assert result["label"][:6] == [record["label"] for record in model.predict(TEXTS[:6])]
    assert result["labels"][0] == ["negative", "positive"]
    assert np.isfinite(result["probabilities"][-1]).all() and np.isfinite(explained["word_evidence"]).all()
    evidence = [word["evidence"] for word in model.explain(TEXTS[:1])[0]["words"]]
    np.testing.assert_allclose(explained["word_evidence"][0][: len(evidence)], evidence, atol=1e-3)


@each_model
def test_the_export_holds_each_weight_once_and_no_training_row(zoo, name):
    contracts.assert_holds_weights_once_and_no_row(*zoo(name), made_up.reviews(20).texts)


@each_model
def test_round_trips_keep_results_and_evaluation_changes_no_weight(zoo, name, tmp_path):
    model, folder = zoo(name)
    before, expected = model.arrays(), model(tf.constant(TEXTS))
    wordzoo.evaluate(model, made_up.reviews(20))
    for other in contracts.round_trips(model, folder, tmp_path):
        np.testing.assert_allclose(other(tf.constant(TEXTS)), expected, atol=1e-6)
    np.testing.assert_equal(model.arrays(), before)


@each_model
def test_keras_fit_and_summary_work_and_predictions_follow_the_new_weights(zoo, name):
    model, examples, lines = wordzoo.load(zoo(name)[1]), made_up.reviews(64, seed=3), []
    many = examples.texts * 150
    before = probabilities(model, many)[:64]
    flipped = 1 - model.targets.encode(examples)
    model.compile(keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy")
    losses = model.fit(tf.constant(examples.texts), flipped, epochs=6, verbose=0).history["loss"]
    model.summary(print_fn=lines.append)
    assert losses[-1] < losses[0] and "Total params" in "".join(lines)
    after = probabilities(model, many)[:64]
    assert np.abs(after - before).max() > 1e-3
    np.testing.assert_allclose(after, model(tf.constant(examples.texts)), atol=1e-5)
