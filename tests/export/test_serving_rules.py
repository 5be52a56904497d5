import shutil

import made_up
import pytest
import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

import wordzoo
from wordzoo.export import layout, publish
from wordzoo.model import Serving


def test_warm_up_requests_parse_and_run(kim_run):
    saved, names = tf.saved_model.load(kim_run / "export/1"), []
    for record in tf.data.TFRecordDataset(str(kim_run / "export/1" / layout.WARM_UP)):
        request = prediction_log_pb2.PredictionLog.FromString(record.numpy()).predict_log.request
        inputs = {name: tf.make_ndarray(tensor) for name, tensor in request.inputs.items()}
        assert len(saved.signatures[request.model_spec.signature_name](**inputs)["label"]) == 3
        names.append(request.model_spec.signature_name)
    assert sorted(names) == sorted(saved.signatures)
    with pytest.raises(tf.errors.InvalidArgumentError, match="the model has negative, positive"):
        saved.signatures["explain_label"](text=tf.constant(["good"]), label=tf.constant(["neutral"]))


def test_the_card_has_data_scores_settings_and_limits_but_no_path(kim_run, reviews_csv):
    card = (kim_run / "export/1" / layout.CARD).read_text()
    accuracy = wordzoo.load(kim_run).provenance.validation["accuracy"]
    for expected in (
        'source: "reviews.csv"',
        "training texts: 270",
        f"| accuracy | {accuracy:.4f} |",
        "filters: 8",
        "## Limits",
    ):
        assert expected in card
    assert str(reviews_csv.parent) not in card


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (lambda sizes: tf.ensure_shape(tf.py_function(tf.abs, [sizes], tf.int32), [None]), "PyFunc"),
        (lambda sizes: tf.function(lambda x: x + 1, jit_compile=True)(sizes), "jit_compile"),
        (tf.reduce_sum, "batch first"),
    ],
)
def test_what_the_server_cannot_run_is_not_published(output, cause, tmp_path, monkeypatch):
    model = made_up.untrained("kim_cnn")
    function = tf.function(lambda text: {"out": output(tf.strings.length(text))})
    signature = function.get_concrete_function(tf.TensorSpec([None], tf.string, "text"))
    monkeypatch.setattr(type(model), "serving", lambda _: Serving({"serving_default": signature}, []))
    with pytest.raises(wordzoo.UserError, match=cause):
        publish(model, tmp_path)
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == []


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        (layout.RECORD, lambda _: b'{"format": 99}', "upgrade wordzoo"),
        (layout.RECORD, lambda data: data[:50], "damaged"),
        ("variables/variables.data-00000-of-00001", lambda data: data[:100], "damaged"),
    ],
)
def test_a_newer_or_damaged_export_is_named_as_such(kim_run, tmp_path, name, change, cause):
    folder = shutil.copytree(kim_run / "export/1", tmp_path / "1")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(wordzoo.UserError, match=cause):
        wordzoo.load(tmp_path)
