"""What every model of the catalogue must do. A new paper is covered without a line here."""

import json
import shutil
import subprocess
import sys
from functools import cache

import keras
import made_up
import numpy as np
import pytest
import tensorflow as tf
from commands import SUPPORT

import wordzoo
from wordzoo import catalogue
from wordzoo.export import checks

NAMES = list(catalogue.PAPERS)
TEXTS = [*made_up.reviews(6, seed=5).texts, *made_up.ODD_TEXTS]

each_model = pytest.mark.parametrize("name", NAMES)


def probabilities(model, texts):
    return np.array([list(record["probabilities"].values()) for record in model.predict(texts)])


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    """By name: the live model, and its export, moved away from a run that is then deleted."""

    @cache
    def trained(name):
        folder = tmp_path_factory.mktemp(name)
        model = wordzoo.train(name, made_up.reviews(600), folder / "run", **made_up.tiny(name))
        shutil.move(folder / "run/export/1", folder / "moved")
        shutil.rmtree(folder / "run")
        return model, folder / "moved"

    return trained


@pytest.fixture(scope="module")
def served(zoo, tmp_path_factory):
    request = tmp_path_factory.mktemp("served") / "request.json"
    request.write_text(json.dumps({"texts": TEXTS, "exports": {name: str(zoo(name)[1]) for name in NAMES}}))
    done = subprocess.run(
        [sys.executable, SUPPORT / "plain_loader.py", request], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "custom gradients" not in done.stderr
    return json.loads(done.stdout)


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
def test_explanations_point_into_the_text_and_find_the_deciding_sentence(zoo, name):
    texts = made_up.reviews(40, seed=2).texts
    explained = zoo(name)[0].explain(texts + made_up.ODD_TEXTS)
    for record in explained:
        for spans in (record["words"], record["sentences"]):
            assert all(record["text"][span["start"] : span["end"]] == span["text"] != "" for span in spans)
            assert np.isfinite([span["evidence"] for span in spans]).all()
            assert sum(span["weight"] for span in spans) <= 1 + 1e-4
    deciding = ["good" in text or "bad" in text for text in zoo(name)[0].summarize(texts, count=1)]
    assert np.mean(deciding) >= 0.6  # by chance, a third


@each_model
def test_the_export_alone_gives_the_live_results(zoo, served, name):
    model, result = zoo(name)[0], served[name]
    np.testing.assert_allclose(result["probabilities"][:-1], probabilities(model, TEXTS), atol=1e-5)
    assert result["label"][:6] == [record["label"] for record in model.predict(TEXTS[:6])]
    assert result["labels"] == ["negative", "positive"]
    assert np.isfinite(result["probabilities"][-1]).all() and np.isfinite(result["word_evidence"]).all()
    evidence = [word["evidence"] for word in model.explain(TEXTS[:1])[0]["words"]]
    np.testing.assert_allclose(result["word_evidence"][0][: len(evidence)], evidence, atol=1e-3)
    assert (result["batch_sizes"], result["empty_batch_sizes"]) == ([len(TEXTS) + 1], [0])


@each_model
def test_the_export_holds_each_weight_once_and_no_training_row(zoo, name):
    model, folder = zoo(name)
    stored = dict(tf.train.list_variables(str(folder / "variables/variables")))
    del stored["_CHECKPOINTABLE_OBJECT_GRAPH"]
    assert sum(np.prod(shape) for shape in stored.values()) == model.count_params()
    assert list(checks.problems(folder)) == []
    contents = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()
    assert not any(text.lower().encode() in contents for text in made_up.reviews(20).texts)


@each_model
def test_round_trips_keep_results_and_evaluation_changes_no_weight(zoo, name, tmp_path):
    model, folder = zoo(name)
    before, expected = model.arrays(), model(tf.constant(TEXTS))
    wordzoo.evaluate(model, made_up.reviews(20))
    rebuilt = type(model).from_config(json.loads(json.dumps(model.get_config())))
    rebuilt.set_weights(model.get_weights())
    model.save(tmp_path / "model.keras")
    for other in (rebuilt, keras.saving.load_model(tmp_path / "model.keras"), wordzoo.load(folder)):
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
