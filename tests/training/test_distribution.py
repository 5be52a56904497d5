"""Replicas, workers and accumulation all give the weights that one device gives."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import commands
import made_up
import numpy as np
import pytest

import wordzoo

# 65 training texts in batches of 16 leave a last batch of one, so one replica has nothing to do.
EXACT = {"epochs": 2, "min_steps": 0, "clip_norm": 0.3, "learning_rate": 0.05, "optimizer": "momentum"}


@pytest.fixture
def data(tmp_path):
    made_up.write_csv(tmp_path / "valid.csv", made_up.reviews(30, seed=1))
    made_up.write_parallel(tmp_path / "pairs", made_up.phrases(65))
    made_up.write_tagged(tmp_path / "tags.conll", made_up.tagged(65))
    return made_up.write_csv(tmp_path / "data.csv", made_up.reviews(65))


def keywords(name, data, **changes):
    settings = made_up.tiny(name, **EXACT | changes)
    if name in made_up.TRANSLATORS:
        sides = [str(data.with_name(f"pairs.{code}")) for code in ("en", "de")]
        both = [",".join(sides), *[",".join(sides[::-1])] * (name == "multiway")]
        return settings | {"data": "+".join(both), "metric": "perplexity"}
    if name == "birnn_tagger":
        return settings | {"data": str(data.with_name("tags.conll"))}
    if name in made_up.LANGUAGE_MODELS:
        return settings | {"data": str(data)}
    return settings | {"data": str(data), "valid": str(data.with_name("valid.csv")), "metric": "log_loss"}


def assert_matches_one_device(model, name, data, **changes):
    expected = wordzoo.train(name, **keywords(name, data, **changes)).arrays()
    for key, array in model.arrays().items():
        if not key.startswith("logit_"):
            np.testing.assert_allclose(array, expected[key], atol=1e-4, err_msg=key)


@pytest.mark.parametrize(
    "names", [["kim_cnn", "rnn_lm"], pytest.param(["han", "luong"], marks=pytest.mark.slow)]
)
def test_two_logical_devices_match_one_and_draw_their_own_dropout(data, tmp_path, names):
    (tmp_path / "jobs.json").write_text(json.dumps({name: keywords(name, data) for name in names}))
    done = subprocess.run(
        [sys.executable, commands.SUPPORT / "replicas.py", tmp_path], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    for name in names:
        assert_matches_one_device(wordzoo.load(tmp_path / name), name, data)
    first, second = json.loads(done.stdout)
    assert first != second


def test_lanes_match_the_whole_batch(data, monkeypatch):
    model = wordzoo.train("denil_cnn", **keywords("denil_cnn", data))
    assert model.lanes == 2
    monkeypatch.setattr(type(model), "lanes", 1)
    assert_matches_one_device(model, "denil_cnn", data)


def test_accumulation_matches_the_whole_batch(data):
    assert_matches_one_device(
        wordzoo.train("kim_cnn", **keywords("kim_cnn", data, accumulate=3)), "kim_cnn", data
    )


def free_addresses():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return [f"127.0.0.1:{server.getsockname()[1]}" for server in (first, second)]


def start_workers(name, data, *flags):
    """Each worker has an --out of its own, as on machines that share no disk."""
    cluster = {"worker": free_addresses()}
    return [
        commands.spawn(
            "train",
            f"--model={name}",
            f"--out={data.with_name(f'worker{index}')}",
            "--strategy=multi_worker",
            *flags,
            TF_CONFIG=json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}}),
        )
        for index in range(2)
    ]


def finish(workers):
    try:
        outputs = [worker.communicate(timeout=200) for worker in workers]
    finally:
        for worker in workers:
            worker.kill()
    assert [worker.returncode for worker in workers] == [0, 0], outputs
    return outputs


@pytest.mark.parametrize(
    "name",
    [
        "kim_cnn",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in ("luong", "multiway", "rnn_lm", "birnn_tagger")
        ),
    ],
)
def test_two_workers_with_one_killed_and_the_job_restarted_match_one_device(name, data, tmp_path):
    flags = [*commands.flags(keywords(name, data, epochs=4)), "--checkpoint_seconds=0"]
    workers, deadline = start_workers(name, data, *flags), time.monotonic() + 200
    while (
        not list((tmp_path / "worker0/work").glob("step-*"))
        and workers[0].poll() is None
        and time.monotonic() < deadline
    ):
        time.sleep(0.005)
    workers[1].kill()
    try:
        errors = [worker.communicate(timeout=200)[1] for worker in workers]
    finally:
        workers[0].kill()
    assert workers[0].returncode != 0 and "Traceback" not in errors[0], errors[0]
    (chief_out, chief_err), (other_out, other_err) = finish(start_workers(name, data, *flags))
    assert "Resuming after step" in chief_err and "Resuming after step" in other_err
    assert "validation" in chief_out and other_out == chief_out and not (tmp_path / "worker1").exists()
    assert_matches_one_device(wordzoo.load(tmp_path / "worker0"), name, data, epochs=4)


@pytest.mark.slow
def test_the_chief_tells_workers_when_the_minutes_are_up(data, tmp_path):
    outputs = finish(
        start_workers(
            "kim_cnn", data, *commands.flags(keywords("kim_cnn", data, epochs=100_000)), "--minutes=0.2"
        )
    )
    chief, other = (
        [line.split(":")[0] for line in errors.splitlines() if line.startswith("epoch")]
        for _, errors in outputs
    )
    assert chief == other != []
    assert (tmp_path / "worker0/export/1").exists()


@pytest.mark.slow
def test_the_example_trains_on_two_workers(data, tmp_path):
    flags = ["--model=kim_cnn", f"--out={tmp_path / 'run'}", *commands.flags(keywords("kim_cnn", data))]
    path = f"{Path(commands.WORDZOO).parent}:{os.environ['PATH']}"
    subprocess.run(
        [Path(__file__).parents[2] / "examples/two_workers.sh", *flags],
        env=os.environ | {"PATH": path, "WORKERS": json.dumps(free_addresses())[1:-1]},
        check=True,
        timeout=200,
    )
    assert_matches_one_device(wordzoo.load(tmp_path / "run"), "kim_cnn", data)
