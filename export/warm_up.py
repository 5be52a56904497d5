"""The requests that TF Serving replays before it takes traffic. Their texts are made up."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

_TEXTS = ["A short text, to warm the model up. Dr. Wu paid 3.5 euros!", "你好。", ""]


def write(path: Path, signatures: dict[str, Any], example: Mapping[str, str]) -> None:
    with tf.io.TFRecordWriter(str(path)) as writer:
        for name, function in signatures.items():
            entry = prediction_log_pb2.PredictionLog()
            request = entry.predict_log.request
            request.model_spec.signature_name = name
            for spec in tf.nest.flatten(function.structured_input_signature):
                values = (
                    _TEXTS if spec.name.startswith("text") else [example.get(spec.name, "")] * len(_TEXTS)
                )
                request.inputs[spec.name].CopyFrom(tf.make_tensor_proto(values, tf.string))
            writer.write(entry.SerializeToString())
