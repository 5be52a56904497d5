"""The shipped models: their known outputs, sizes, cards and uses."""

import json
import os
import re
from functools import cache
from pathlib import Path

import commands
import contracts
import keras
import made_up
import nbclient
import nbformat
import numpy as np
import pytest
import tensorflow as tf

import wordzoo
from wordzoo import catalogue, pretrained
from wordzoo.reproductions import ROWS

ROOT = Path(__file__).parent.parent
KNOWN = json.loads((ROOT / "tests/stored/pretrained.json").read_text("utf-8"))

each_model = pytest.mark.parametrize("name", pretrained.PRETRAINED)
load = cache(wordzoo.load)


def assert_same(found, expected):
    if isinstance(np.ravel(expected)[0], str):
        assert found == expected
    else:
        np.testing.assert_allclose(found, expected, atol=2e-3)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    request = {
        name: (pretrained.path(name), {"serving_default": own["inputs"]}) for name, own in KNOWN.items()
    }
    return contracts.served(tmp_path_factory, request)


@each_model
def test_known_outputs_in_plain_tensorflow_and_by_name(served, name):
    inputs, expected = dict(KNOWN[name]["inputs"]), KNOWN[name]["outputs"]
    for key, values in expected.items():
        assert_same(served[name]["serving_default"][key][:-1], values)
    records = load(name).predict(inputs.pop("text"), **inputs)
    for key, values in expected.items():
        column = records if key == "embedding" else [record[key] for record in records]
        assert_same([list(cell.values()) if isinstance(cell, dict) else cell for cell in column], values)


def test_each_is_small_and_has_a_card_and_a_recipe():
    sizes = []
    for name in pretrained.PRETRAINED:
        folder = Path(pretrained.path(name))
        sizes.append(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()))
        card = (folder / "model_card.md").read_text("utf-8")
        assert "this export" in card and "not known" not in card
        *_, train, export = (path.read_text().splitlines() for path in pretrained.recipes(name).values())
        assert f"--model={catalogue.name_of(type(load(name)))}" in train
        assert all(line.removeprefix("--note=") in card for line in export if line.startswith("--note="))
    assert max(sizes) <= 15e6 and sum(sizes) <= 60e6
    assert "captions only" in card


def test_the_commands_take_their_names():
    assert set(json.loads(commands.call("list", "--json")[1])["pretrained"]) == set(KNOWN)
    assert '"label": "LOC"' in commands.call("predict", "--model=questions_en", stdin=b"Where is Oslo?\n")[1]
    flags = ["--model=vectors_multi", "--language=en", "--target_language=de", "--words=water"]
    assert "wasser" in commands.call("neighbors", *flags)[1]


@pytest.mark.parametrize("name", ["questions_en", "hotel_aspects_en", "vectors_multi"])
def test_as_a_layer_in_a_users_model(name):
    texts, examples = keras.Input((), dtype="string"), made_up.reviews(16)
    base = wordzoo.load(name)
    model = keras.Model(texts, keras.layers.Dense(1)(base(texts)))
    model.compile(keras.optimizers.Adam(0.01), "mse")
    losses = model.fit(tf.constant(examples.texts), np.full(16, 3.0), epochs=4, verbose=0).history["loss"]
    assert losses[-1] < losses[0]


@pytest.mark.parametrize(
    ("name", "data", "score", "floor"),
    [
        ("questions_en", made_up.reviews, "accuracy", 0.9),
        pytest.param("sentiment_en", made_up.topics, "micro_f1", 0.9, marks=pytest.mark.slow),
        pytest.param("sentiment_multi", made_up.topics, "micro_f1", 0.8, marks=pytest.mark.slow),
        pytest.param("hotel_aspects_en", made_up.aspect_reviews, "mse", -0.3, marks=pytest.mark.slow),
        pytest.param("translate_captions", made_up.phrases, "chrf", 80, marks=pytest.mark.slow),
    ],
)
def test_fine_tuning(name, data, score, floor):
    small = {"batch_size": 100, "min_steps": 60} if name == "translate_captions" else {"min_steps": 150}
    model = wordzoo.train(data=data(300), init_from=name, set={"epochs": 1} | small)
    assert np.sign(floor) * wordzoo.evaluate(model, data(60, seed=1))[score] > floor


def test_one_language_of_the_vectors_starts_a_classifier():
    model = wordzoo.train("dan", made_up.reviews(40), vectors="de=vectors_multi", epochs=1, extra_words=3000)
    assert not model.languages and "wasser" in model.vocabulary.words


@pytest.mark.slow
def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("&lt;mark" in output.get("data", {}).get("text/html", "") for output in outputs) == 3
    assert outputs[-1]["data"]["text/plain"].count("'label': ") == 2


def test_the_readme_has_each_papers_row_and_reproduce_has_its_steps():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert set(ROWS) <= set(catalogue.PAPERS)
    for name, row in ROWS.items():
        assert (
            f"| `{name}` |" in readme
            and f" | {row.published} | {row.ours} |".replace("|  |", "| |") in readme
        )
        code, steps, _ = commands.call("reproduce", name, "--dry_run")
        assert code == 0 and (f"--model={name} " in steps or Path(steps.split()[1]).exists())
    assert "sentiment_en" in commands.call("reproduce", "nothing")[2]


@pytest.mark.slow
@pytest.mark.real_data
@pytest.mark.skipif(not os.environ.get("WORDZOO_DATA"), reason="WORDZOO_DATA is not set")
def test_reproduce_reruns_a_row(tmp_path, capfd):
    assert commands.call("reproduce", "ngram_lm", f"--out={tmp_path}")[0] == 0
    found = re.findall(r"^perplexity +([\d.]+)", capfd.readouterr().out, re.MULTILINE)[-1]
    assert f"{float(found):.1f}" in ROWS["ngram_lm"].ours
