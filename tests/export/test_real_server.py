"""REST and gRPC against the real TF Serving: the binary on the PATH, or the image in WORDZOO_SERVER_IMAGE.

Docker is used only when asked, since it pulls an image. The binary has REST only with
WORDZOO_SERVER_HOST=0.0.0.0, which opens its ports to the network while the tests run.
"""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import numpy as np
import pytest
import tensorflow as tf
from commands import WORDZOO
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

import wordzoo
from wordzoo.export import publish

IMAGE, HOST = os.environ.get("WORDZOO_SERVER_IMAGE"), os.environ.get("WORDZOO_SERVER_HOST", "127.0.0.1")
TEXTS = ["The film was not good. 很好。", "", "Very good"]

pytestmark = pytest.mark.skipif(
    not (IMAGE or shutil.which("tensorflow_model_server")),
    reason="tensorflow_model_server is not on the PATH, and WORDZOO_SERVER_IMAGE is not set",
)
needs_rest = pytest.mark.skipif(
    not IMAGE and HOST != "0.0.0.0", reason="the binary has no REST on loopback; see WORDZOO_SERVER_HOST"
)


def eventually(look, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.2)
    return found


@pytest.fixture(scope="module")
def server(kim_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    base, log = shutil.copytree(kim_run / "export", folder / "base"), folder / "log"
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        ports = [f"--port={one.getsockname()[1]}", f"--rest_api_port={other.getsockname()[1]}"]
    kind = ["--server=docker", f"--image={IMAGE}"] if IMAGE else ["--server=binary"]
    command = [WORDZOO, "serve", f"--model=newest={base}", f"--model=pinned={base}@1", f"--host={HOST}"]
    with log.open("w") as file:
        process = subprocess.Popen([*command, *ports, *kind], stdout=file, stderr=file)

    def logged(pattern):
        assert process.poll() is None, log.read_text()
        return re.search(pattern, log.read_text(), re.MULTILINE)

    try:
        target = eventually(lambda: logged("^gRPC: (.+)$"))[1]
        assert eventually(lambda: logged("Running gRPC ModelServer"), 600), (
            log.read_text()
        )  # it may be pulled
        with grpc.insecure_channel(target) as channel:
            stub = prediction_service_pb2_grpc.PredictionServiceStub(channel)
            yield SimpleNamespace(stub=stub, base=base, logged=logged, model=wordzoo.load(kim_run))
    finally:
        process.terminate()
        process.wait(60)


def predict(server, name, texts, signature="serving_default"):
    request = predict_pb2.PredictRequest(model_spec={"name": name, "signature_name": signature})
    request.inputs["text"].CopyFrom(tf.make_tensor_proto(texts, tf.string))
    response = server.stub.Predict(request, timeout=60, wait_for_ready=True)
    outputs = {key: tf.make_ndarray(tensor) for key, tensor in response.outputs.items()}
    return outputs, response.model_spec.version.value


def test_grpc_gives_the_live_models_results(server):
    outputs, _ = predict(server, "pinned", TEXTS)
    np.testing.assert_allclose(outputs["probabilities"], server.model(tf.constant(TEXTS)), atol=1e-5)


def test_requests_of_unlike_widths_can_share_batches(server):
    counts = range(1, 65)
    with ThreadPoolExecutor(32) as pool:
        answers = pool.map(lambda count: predict(server, "pinned", ["good " * count] * 9, "explain"), counts)
    assert [outputs["word_count"].tolist() for outputs, _ in answers] == [[count] * 9 for count in counts]


def test_a_new_version_is_taken_up_unless_one_is_pinned(server):
    folder = publish(server.model, server.base)
    assert eventually(lambda: predict(server, "newest", TEXTS)[1] == 2)
    assert predict(server, "pinned", TEXTS)[1] == 1
    folder.rename(folder.with_name("withdrawn"))
    assert eventually(lambda: predict(server, "newest", TEXTS)[1] == 1)


@needs_rest
def test_the_printed_curl_command_works_and_is_counted(server):
    assert eventually(lambda: server.logged("Exporting HTTP/REST API"))
    command = shlex.split(server.logged("^curl .+pinned:predict$")[0])
    (answer,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["predictions"]
    (expected,) = server.model.predict([json.loads(command[2])["instances"][0]["text"]])
    assert answer["label"] == expected["label"]
    assert answer["confidence"] == pytest.approx(expected["confidence"], abs=1e-4)
    with urllib.request.urlopen(server.logged("^Metrics: (.+)$")[1], timeout=60) as page:
        assert 'model_name="pinned"' in page.read().decode()
