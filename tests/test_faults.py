"""Each fault gives one sentence, and loses nothing. Kills and checkpoints are in training/test_resume.py."""

import json
import math
import resource
import shutil
import subprocess

import commands
import made_up
import numpy as np
import pytest
import tensorflow as tf

import wordzoo
from wordzoo.training.step import Step

KEYWORDS = made_up.tiny("kim_cnn", min_steps=100)


def assert_one_sentence(result, cause):
    code, _, error = result
    assert code == 1 and error.count("\n") == 1 and cause in error, error


@pytest.mark.parametrize(("most_bytes", "seconds"), [(100, 1000), (1500, 1000), (8000, 0), (8000, 1000)])
def test_a_full_disk_is_named_and_the_run_finishes_once_there_is_room(
    most_bytes, seconds, reviews_csv, tmp_path
):
    flags = commands.flags(KEYWORDS | {"checkpoint_seconds": seconds})
    arguments = ["train", "--model=kim_cnn", f"--data={reviews_csv}", f"--out={tmp_path}", *flags]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, limits[1]))
    try:
        result = commands.call(*arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert_one_sentence(result, str(tmp_path))
    assert not (tmp_path / "export/1").exists() and not list(tmp_path.rglob("*.tmp"))
    assert most_bytes != 8000 or seconds or commands.call(*arguments)[0] == 0


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def flipped(path):
    path.write_bytes(bytes(byte ^ (place % 97 == 0) for place, byte in enumerate(path.read_bytes())))


def edited(change):
    return lambda path: path.write_text(json.dumps(change(json.loads(path.read_text()))))


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("variables/*.data*", cut),
        ("variables/*.data*", flipped),
        ("variables/*.index", cut),
        ("variables", shutil.rmtree),
        ("assets.extra/wordzoo.json", cut),
        ("assets.extra/wordzoo.json", edited(lambda record: {"format": 1})),
        ("assets.extra/wordzoo.json", edited(lambda record: record | {"config": {"words": 3}})),
    ],
)
def test_a_damaged_export_is_named(pattern, damage, kim_run, tmp_path):
    shutil.copytree(kim_run / "export/1", tmp_path / "1")
    damage(next((tmp_path / "1").glob(pattern)))
    assert_one_sentence(commands.call("predict", f"--model={tmp_path}", stdin=b"good\n"), "damaged")


def test_a_graph_that_writes_files_is_not_loaded(kim_run, tmp_path):
    class Writer(tf.saved_model.experimental.TrackableResource):
        def _create_resource(self):
            return tf.raw_ops.VarHandleOp(dtype=tf.float32, shape=[])

        def _initialize(self):
            tf.io.write_file(str(tmp_path / "written"), "by the graph")

    root = tf.Module()
    root.writer = Writer()
    tf.saved_model.save(root, str(tmp_path / "1"))
    shutil.copytree(kim_run / "export/1/assets.extra", tmp_path / "1/assets.extra")
    edited(lambda record: record | {"model": "absent:Model"})(tmp_path / "1/assets.extra/wordzoo.json")
    assert_one_sentence(commands.call("predict", f"--model={tmp_path}"), "WriteFile")
    assert not (tmp_path / "written").exists()


def test_a_loss_that_turns_nan_is_an_error_at_first_and_later_keeps_the_best(
    reviews_csv, monkeypatch, caplog
):
    with pytest.raises(wordzoo.UserError, match="lower learning_rate"):
        wordzoo.train("kim_cnn", reviews_csv, **KEYWORDS, learning_rate=1e38, max_norm=0)
    step = Step.__call__
    monkeypatch.setattr(
        Step,
        "__call__",
        lambda self, rows, number, pace: step(self, rows, number, pace if number < 70 else math.nan),
    )
    model = wordzoo.train("kim_cnn", reviews_csv, **KEYWORDS)
    assert any("NaN at step 71" in message for message in caplog.messages)
    assert all(np.isfinite(array).all() for array in model.arrays().values())
    assert model.provenance.validation["accuracy"] > 0.6


def test_changed_data_is_refused_and_the_run_stays(reviews_csv, kim_run, tmp_path):
    (tmp_path / "data.csv").write_text(reviews_csv.read_text().replace("very good", "very fine", 1))
    with pytest.raises(wordzoo.UserError, match="data had other contents"):
        wordzoo.train("kim_cnn", tmp_path / "data.csv", kim_run, **made_up.tiny("kim_cnn"))
    assert wordzoo.load(kim_run).predict("very good")


def test_a_closed_pipe_ends_the_command_quietly(kim_run):
    line = f"yes good | {commands.WORDZOO} predict --model={kim_run} | head -1"
    done = subprocess.run(line, shell=True, capture_output=True, text=True, timeout=120)
    assert "label" in json.loads(done.stdout) and done.stderr == ""
