"""The parts of the model contract that are the same for every task."""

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
from wordzoo.export import checks


def each_of(names, slow=()):
    """Runs a test for every `name`. The `slow` ones are left to `make test-all`."""
    marked = [pytest.param(name, marks=pytest.mark.slow if name in slow else ()) for name in names]
    return pytest.mark.parametrize("name", marked)


def chosen(request):
    """The names that this file's tests will run for."""
    items = (item for item in request.session.items if item.module is request.module)
    found = (getattr(item, "callspec", None) for item in items if "served" in item.fixturenames)
    return {own.params["name"] for own in found if own}


def trained_and_moved(tmp_path_factory, data):
    """By name: the live model, and its export, moved away from a run that is then deleted.

    `data` may be a function from the name to keywords for `wordzoo.train`.
    """

    @cache
    def trained(name):
        folder = tmp_path_factory.mktemp(name)
        given = data(name) if callable(data) else {"data": data}
        model = wordzoo.train(name, out=folder / "run", **made_up.tiny(name) | given)
        shutil.move(folder / "run/export/1", folder / "moved")
        shutil.rmtree(folder / "run")
        return model, folder / "moved"

    return trained


def served(tmp_path_factory, request):
    path = tmp_path_factory.mktemp("served") / "request.json"
    path.write_text(json.dumps(request, default=str))
    done = subprocess.run([sys.executable, SUPPORT / "plain_loader.py", path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "custom gradients" not in done.stderr and "normalizer" not in done.stderr
    return json.loads(done.stdout)


def assert_holds_weights_once_and_no_row(model, folder, texts):
    stored = dict(tf.train.list_variables(str(folder / "variables/variables")))
    del stored["_CHECKPOINTABLE_OBJECT_GRAPH"]
    assert sum(np.prod(shape) for shape in stored.values()) == model.count_params()
    assert list(checks.problems(folder)) == []
    contents = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()
    assert not any(text.lower().encode() in contents for text in texts)


def round_trips(model, folder, scratch):
    """The model again: from its config, from a `.keras` file and from its export."""
    rebuilt = type(model).from_config(json.loads(json.dumps(model.get_config())))
    rebuilt.set_weights(model.get_weights())
    model.save(scratch / "model.keras")
    return rebuilt, keras.saving.load_model(scratch / "model.keras"), wordzoo.load(folder)
