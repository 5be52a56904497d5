"""Smaller exports, and replacing a served version."""

import json

import commands
import contracts
import made_up
import numpy as np
import pytest

import wordzoo
from wordzoo.crosslingual.aligned import Aligned
from wordzoo.workflows.publishing import export, shrunk

TEXTS = made_up.reviews(5).texts


@pytest.mark.parametrize(("precision", "size", "error"), [("float16", 2, 1e-3), ("int8", 1, 4e-3)])
def test_packed_weights_are_small_close_and_the_same_in_every_loader(
    precision, size, error, tmp_path, tmp_path_factory
):
    model = made_up.untrained("kim_cnn", dimensions=512, filters=64)
    folder = tmp_path / "1"
    assert export(model, tmp_path, precision=precision)["folder"] == str(folder)
    assert next(folder.glob("variables/*.data*")).stat().st_size < (size + 0.2) * model.count_params()
    loaded = wordzoo.load(folder)
    for name, array in loaded.arrays().items():
        np.testing.assert_allclose(array, model.arrays()[name], atol=error)
    served = contracts.served(tmp_path_factory, {"own": (folder, {"serving_default": {"text": TEXTS}})})
    live = [list(record["probabilities"].values()) for record in loaded.predict(TEXTS)]
    np.testing.assert_allclose(served["own"]["serving_default"]["probabilities"][:-1], live, atol=1e-3)


def test_pruning_keeps_each_languages_first_words_with_their_vectors():
    vectors = made_up.aligned_vectors(["a", "b", "c"])
    small = shrunk(Aligned.of(vectors), "float32", 2).word_vectors()
    assert list(small.words) == [word for number, word in enumerate(vectors.words) if number % 3 < 2]
    np.testing.assert_array_equal(small.matrix, vectors.matrix[np.arange(9) % 3 < 2])
    model = made_up.untrained("weighted_mil", encoder="tfidf")
    np.testing.assert_allclose(
        shrunk(model, "float32", 2).raw_logits(["the film"]), model.raw_logits(["the film"])
    )
    with pytest.raises(wordzoo.UserError, match="no list of words"):
        shrunk(made_up.untrained("luong"), "float32", 2)


def test_a_worse_model_is_not_published_and_a_version_can_be_withdrawn(kim_run, reviews_csv, tmp_path):
    def publish(*flags):
        return commands.call(
            "export", f"--model={kim_run}", f"--to={tmp_path}", f"--data={reviews_csv}", *flags
        )

    def versions():
        return sorted(path.name for path in tmp_path.glob("[!.]*"))

    assert "no earlier version" in commands.call("export", f"--to={tmp_path}", "--roll_back")[2]
    assert publish()[1].endswith(f"{tmp_path}/1\n")
    code, _, error = publish("--max_words=2")
    assert code == 1 and "nothing was published" in error and versions() == ["1"]
    (row,) = json.loads(publish("--max_words=2", "--tolerance=1", "--json", "--note=<b>Tiny</b>")[1])[
        "scores"
    ]
    assert (
        row["current"]
        == row["full size"]
        > 0.9
        > row["new"]
        == wordzoo.evaluate(tmp_path, reviews_csv)["accuracy"]
    )
    card = (tmp_path / "2/model_card.md").read_text()
    assert "\n    <b>Tiny</b>\n" in card and f'"this export": {round(row["new"], 4)}' in card
    assert commands.call("export", f"--to={tmp_path}", "--roll_back")[1] == f"{tmp_path}/1\n"
    assert wordzoo.evaluate(tmp_path, reviews_csv)["accuracy"] == row["current"]
    assert publish()[0] == 0 and versions() == ["1", "3", "withdrawn-2"]
