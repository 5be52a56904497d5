import logging
import multiprocessing
import shutil
import signal
import time
from contextlib import suppress

import commands
import made_up
import numpy as np
import pytest

import wordzoo
from wordzoo.training import checkpoints
from wordzoo.training.runner import Runner

KEYWORDS = {
    **made_up.tiny("kim_cnn", dropout=0.3, word_dropout=0.1, vector_dropout=0.1, min_steps=100),
    "checkpoint_seconds": 0,
}


@pytest.fixture(scope="module")
def unbroken(reviews_csv):
    return wordzoo.train("kim_cnn", reviews_csv, **KEYWORDS).arrays()


def kill_once_there_is(pattern, out, arguments, delay=0.0):
    process, deadline = commands.spawn(*arguments), time.monotonic() + 120
    while not list(out.glob(pattern)) and process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.001)
    time.sleep(delay)
    process.kill()
    process.communicate()


def test_sigkill_in_training_and_in_export_resumes_to_the_same_weights(reviews_csv, unbroken, tmp_path):
    arguments = [
        "train",
        "--model=kim_cnn",
        f"--data={reviews_csv}",
        f"--out={tmp_path}",
        *commands.flags(KEYWORDS),
    ]
    for moment in ("work/step-*2?.npz", "export/.draft*"):
        kill_once_there_is(moment, tmp_path, arguments)
        assert list(tmp_path.glob("work/step-*")) and not (tmp_path / "export/1").exists()
    assert commands.call(*arguments)[0] == 0
    np.testing.assert_equal(wordzoo.load(tmp_path).arrays(), unbroken)
    assert [path.name for path in sorted((tmp_path / "export").iterdir())] == [".lock", "1"]


@pytest.mark.slow
def test_fifty_sigkills_at_random_moments_of_training_and_export(reviews_csv, unbroken, tmp_path):
    context, random = multiprocessing.get_context("forkserver"), np.random.default_rng(0)
    context.set_forkserver_preload(["wordzoo.workflows.train"])  # so that a start costs no import
    # When the process is killed: so long after a new file of that kind has appeared.
    moments = [("run.json", 0.5)] * 5 + [("work/step-*", 0.02)] * 30 + [("export/.draft*/*", 0.02)] * 15
    for pattern, longest in moments:
        before, job = (
            {(path, path.stat().st_mtime_ns) for path in tmp_path.glob(pattern)},
            ("kim_cnn", reviews_csv, tmp_path),
        )
        process = context.Process(target=wordzoo.train, args=job, kwargs=KEYWORDS)
        process.start()
        while pattern != "run.json" and process.is_alive() and not has_new(tmp_path, pattern, before):
            time.sleep(0.001)
        time.sleep(random.uniform(0, longest))
        process.kill()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        if (tmp_path / "export/1").exists():  # too late: it must be whole
            np.testing.assert_equal(wordzoo.load(tmp_path).arrays(), unbroken)
            shutil.rmtree(tmp_path / "export")
    np.testing.assert_equal(wordzoo.train(*job, **KEYWORDS).arrays(), unbroken)
    assert not list(tmp_path.rglob("*.tmp"))


def has_new(folder, pattern, before):
    with suppress(FileNotFoundError):
        return bool({(path, path.stat().st_mtime_ns) for path in folder.glob(pattern)} - before)


def test_ctrl_c_keeps_the_step_that_was_running(reviews_csv, unbroken, tmp_path, monkeypatch):
    pace, keywords = Runner._pace, KEYWORDS | {"checkpoint_seconds": 1000}
    arguments = [
        "train",
        "--model=kim_cnn",
        f"--data={reviews_csv}",
        f"--out={tmp_path}",
        *commands.flags(keywords),
    ]

    def interrupting(self):
        if self._state.step == 36:
            signal.raise_signal(signal.SIGINT)
        return pace(self)

    with monkeypatch.context() as patch:
        patch.setattr(Runner, "_pace", interrupting)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
        assert commands.call(*arguments) == (130, "", "wordzoo: Interrupted.\n")
    assert checkpoints.latest(tmp_path / "work")[0]["step"] == 37
    np.testing.assert_equal(wordzoo.train("kim_cnn", reviews_csv, tmp_path, **keywords).arrays(), unbroken)


def test_a_language_model_resumes_with_the_state_of_its_streams(tmp_path, monkeypatch):
    texts, keywords = made_up.themed(200), made_up.tiny("rnn_lm", min_steps=30, dropout=0.3)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_after(7, patch)
        wordzoo.train("rnn_lm", texts, tmp_path, checkpoint_seconds=0, **keywords)
    resumed = wordzoo.train("rnn_lm", texts, tmp_path, **keywords)
    np.testing.assert_equal(resumed.arrays(), wordzoo.train("rnn_lm", texts, **keywords).arrays())


def interrupt_after(step, monkeypatch):
    save = checkpoints.save

    def interrupting(folder, number, *rest):
        save(folder, number, *rest)
        if number == step:
            monkeypatch.undo()
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints, "save", interrupting)
    return pytest.raises(KeyboardInterrupt)


def test_a_truncated_checkpoint_gives_way_to_the_one_before(
    reviews_csv, unbroken, tmp_path, monkeypatch, caplog
):
    with interrupt_after(40, monkeypatch):
        wordzoo.train("kim_cnn", reviews_csv, tmp_path, **KEYWORDS)
    with pytest.raises(wordzoo.UserError, match="has not finished"):
        wordzoo.load(tmp_path)
    before, newest = sorted((tmp_path / "work").iterdir())
    newest.write_bytes(newest.read_bytes()[:3000])
    with caplog.at_level(logging.INFO, "wordzoo"):
        np.testing.assert_equal(
            wordzoo.train("kim_cnn", reviews_csv, tmp_path, **KEYWORDS).arrays(), unbroken
        )
    assert f"Resuming after step {int(before.stem[5:])}." in caplog.messages


def test_minutes_end_the_run_and_count_the_time_before_a_stop(reviews_csv, tmp_path, monkeypatch):
    keywords, paces, pace = {**KEYWORDS, "epochs": 100_000, "minutes": 2}, [], Runner._pace
    with interrupt_after(1, monkeypatch):
        wordzoo.train("kim_cnn", reviews_csv, tmp_path, **keywords)
    state, arrays = checkpoints.latest(tmp_path / "work")
    checkpoints.save(tmp_path / "work", state["step"], state | {"seconds": 120.0}, arrays)
    monkeypatch.setattr(Runner, "_pace", lambda self: paces.append(pace(self)) or paces[-1])
    wordzoo.train("kim_cnn", reviews_csv, tmp_path, **keywords)
    assert paces == [0.0]  # the budget was spent, so the schedule is at its end
