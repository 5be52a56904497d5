"""Every signature of every task, run as the server runs it; `make test-server` uses its TensorFlow."""

import json
import os
import subprocess
import sys
from pathlib import Path

import made_up
import numpy as np
import pytest
import tensorflow as tf
from commands import SUPPORT
from tensorflow.core.protobuf import saved_model_pb2
from tensorflow_serving.apis import prediction_log_pb2

import wordzoo
from wordzoo import pretrained
from wordzoo.annotated import Tagged
from wordzoo.crosslingual.aligned import Aligned
from wordzoo.examples import Examples
from wordzoo.export import layout, publish
from wordzoo.pairs import Pairs, joined_sources

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="loads TensorFlow's Linux libraries")

PYTHON = os.environ.get("WORDZOO_SERVER_PYTHON", sys.executable)
TEXTS = ["The film was not good. 很好。 Big red dog.", "", f"Cat, rain and {made_up.foreign('snow')}"]
CORPUS = made_up.themed(60)
VECTORS = made_up.aligned_vectors([word for theme in made_up.THEMES for word in theme])
THEMED = Examples(CORPUS, [(f"theme {row % 4}",) for row in range(len(CORPUS))])
PHRASES = made_up.phrases(50)
FRENCH = [made_up.foreign(text) for text in PHRASES.sources]
SOURCES = Pairs(
    list(map(joined_sources, zip(PHRASES.sources, FRENCH, strict=True))), PHRASES.targets, ("en+fr", "de")
)


def trained(name, data, **keywords):
    tiny = made_up.tiny(name)
    tiny["set"] |= {"min_steps": 5} if "min_steps" in tiny["set"] else {}
    return wordzoo.train(name, data, **tiny | keywords)


def in_two_directions(name):
    model = trained(name, {"en-de": PHRASES, "en-fr": Pairs(PHRASES.sources, FRENCH, ("en", "fr"))})
    assert len(model.directions) == 2
    return model


MODELS = {
    "han": lambda: made_up.untrained("han"),
    "gnmt": lambda: made_up.untrained("gnmt"),
}
SLOW_MODELS = {
    "kim_cnn": lambda: made_up.untrained("kim_cnn"),
    "nbsvm": lambda: trained("nbsvm", made_up.reviews(60)),
    "several labels": lambda: made_up.untrained("denil_cnn", made_up.topics(20)),
    "ratings": lambda: made_up.untrained("weighted_mil", made_up.aspect_reviews(20)),
    "multilingual": lambda: trained("dan", THEMED, vectors=VECTORS, language="en"),
    **{
        f"{name} in two directions": lambda name=name: in_two_directions(name)
        for name in ("luong", "multiway")
    },
    "multi_source": lambda: trained("multi_source", SOURCES),
    "aligned vectors": lambda: Aligned.of(VECTORS),
    "paragraph_vectors": lambda: trained("paragraph_vectors", CORPUS),
    **{name: lambda name=name: trained(name, CORPUS) for name in made_up.LANGUAGE_MODELS},
    "tagger": lambda: trained(
        "birnn_tagger", Tagged([text.split() for text in CORPUS], [["O", "B-X", "I-X"] * 4] * len(CORPUS))
    ),
}


def requests_of(folder, own_texts):
    """Each warm-up request as it is, and then with words that the model knows."""
    for record in tf.data.TFRecordDataset(str(folder / layout.WARM_UP)).as_numpy_iterator():
        request = prediction_log_pb2.PredictionLog.FromString(record).predict_log.request
        inputs = {key: [text.decode() for text in own.string_val] for key, own in request.inputs.items()}
        texts = np.resize(own_texts, len(inputs["text"])).tolist()
        known = {key: texts for key in inputs if key.startswith(("text", "translation"))}
        yield from ((request.model_spec.signature_name, own) for own in (inputs, inputs | known))


def assert_agrees_with_python(folder, texts=TEXTS):
    (graph,) = saved_model_pb2.SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs
    requests, saved = list(requests_of(folder, texts)), tf.saved_model.load(folder)
    assert {name for name, _ in requests} == set(saved.signatures)
    calls = [
        {
            "feeds": {graph.signature_def[name].inputs[key].name: texts for key, texts in inputs.items()},
            "fetches": [tensor.name for _, tensor in sorted(graph.signature_def[name].outputs.items())],
        }
        for name, inputs in requests
    ]
    given = json.dumps({"folder": str(folder), "calls": calls})
    done = subprocess.run(
        [PYTHON, SUPPORT / "session_loader.py"], input=given, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    for (name, inputs), results in zip(requests, answer["results"], strict=True):
        expected = saved.signatures[name](**{key: tf.constant(texts) for key, texts in inputs.items()})
        for (key, tensor), result in zip(sorted(expected.items()), results, strict=True):
            where, values = f"{key} of {name} under TensorFlow {answer['version']}", tensor.numpy().ravel()
            assert result["shape"] == tensor.shape and len(tensor) == len(inputs["text"]), where
            if tensor.dtype == tf.string:
                assert result["values"] == [text.decode() for text in values], where
            else:
                np.testing.assert_allclose(result["values"], values, rtol=1e-3, atol=1e-4, err_msg=where)


@pytest.mark.parametrize(
    "case", [*MODELS, *(pytest.param(case, marks=pytest.mark.slow) for case in SLOW_MODELS)]
)
def test_every_signature_runs(case, tmp_path):
    assert_agrees_with_python(publish((MODELS | SLOW_MODELS)[case](), tmp_path))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "precision"), [("han", "int8"), ("luong", "int8"), ("kim_cnn", "float16")])
def test_packed_weights_are_unpacked_as_it_loads(name, precision, tmp_path):
    folder = publish(made_up.untrained(name, dimensions=256), tmp_path, precision=precision)
    stored = tf.train.load_checkpoint(str(folder / "variables/variables")).get_variable_to_dtype_map()
    assert tf.as_dtype(precision) in stored.values()
    assert_agrees_with_python(folder)


@pytest.mark.slow
@pytest.mark.parametrize("case", ["kim_cnn", "rnn_lm", "nade_lm", "tagger"])
def test_a_text_that_is_read_in_pieces(case, tmp_path):
    assert_agrees_with_python(publish(SLOW_MODELS[case](), tmp_path), [" ".join(CORPUS * 50), "", "rain"])


@pytest.mark.slow
@pytest.mark.parametrize("name", pretrained.PRETRAINED)
def test_the_pretrained_models_run(name):
    assert_agrees_with_python(Path(pretrained.path(name)))
