import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import wordzoo


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path, json.loads((tmp_path / "expected.json").read_text())


def test_finished_runs_give_their_recorded_results(stored):
    folder, expected = stored
    for run, logits in expected.get("logits", {}).items():
        np.testing.assert_allclose(
            wordzoo.load(folder / run).raw_logits(expected["texts"]), logits, atol=1e-3, err_msg=run
        )
    for run, outputs in expected.get("calls", {}).items():
        found = wordzoo.load(folder / run)(tf.constant(expected["texts"]))
        np.testing.assert_allclose(found, outputs, atol=1e-3, rtol=1e-3, err_msg=run)
    for run, scores in expected.get("scores", {}).items():
        model, texts = wordzoo.load(folder / run), expected["texts"]
        asked = (
            dict(zip(("language", "target_language"), *model.directions[:1], strict=True))
            if model.directions
            else {}
        )
        records = model.score_pairs(["\t".join([text] * model.sources) for text in texts], texts, **asked)
        np.testing.assert_allclose([record["score"] for record in records], scores, rtol=1e-3, err_msg=run)


@pytest.mark.parametrize("stored", [Path(__file__).with_name("format-1.tar.xz")], indirect=True)
def test_a_stopped_run_resumes(stored, caplog):
    folder, expected = stored
    settings = json.loads((folder / "stopped/run.json").read_text())["settings"]
    with caplog.at_level("INFO", "wordzoo"):
        model = wordzoo.train("kim_cnn", folder / "data.csv", folder / "stopped", set=settings)
    assert any(message.startswith("Resuming") for message in caplog.messages)
    np.testing.assert_allclose(model.raw_logits(expected["texts"]), expected["logits"]["kim_cnn"], atol=1e-3)


@pytest.mark.parametrize("stored", [Path(__file__).with_name("format-2.tar.xz")], indirect=True)
def test_a_stopped_run_of_each_task_resumes_to_the_finished_one(stored, caplog, monkeypatch):
    folder, expected = stored
    monkeypatch.chdir(folder)
    monkeypatch.setattr("wordzoo.workflows.train.publish", lambda *_: None)  # it takes most of the time
    for name, data in expected["stopped"].items():
        settings = json.loads(Path(f"stopped-{name}/run.json").read_text())["settings"]
        caplog.clear()
        with caplog.at_level("INFO", "wordzoo"):
            arrays = wordzoo.train(name, data, f"stopped-{name}", set=settings).arrays()
        assert any(message.startswith("Resuming") for message in caplog.messages), name
        for key, array in wordzoo.load(name).arrays().items():
            np.testing.assert_allclose(arrays[key], array, atol=0.05, err_msg=f"{name} {key}")
