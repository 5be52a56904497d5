"""`wordzoo serve`, with stand-ins on the PATH that only record how they were started."""

import csv
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import commands
import made_up
import pytest
import tensorflow as tf
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format, wrappers_pb2
from tensorflow_serving.config import model_server_config_pb2

from wordzoo import pretrained
from wordzoo.crosslingual.aligned import Aligned
from wordzoo.export import layout, publish
from wordzoo.runtime import THREAD_SETTINGS

BINARY = "tensorflow_model_server"
STAND_IN = """#!{python} -S
import json, os, sys
if sys.argv[1:] == ["info"]:
    sys.exit({engine})
with open({record!r}, "w") as file:
    json.dump([os.path.basename(sys.argv[0]), sys.argv[1:], dict(os.environ), os.getpid()], file)
sys.exit(7)
"""


class Machine:
    """Its PATH holds only what a test installs."""

    def __init__(self, folder):
        self.bin, self.record = folder / "bin", folder / "started.json"
        self.bin.mkdir()
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            self.grpc, self.rest = one.getsockname()[1], other.getsockname()[1]
        self.ports = [f"--port={self.grpc}", f"--rest_api_port={self.rest}"]

    def install(self, *names, engine=0):
        for name in names:
            script = STAND_IN.format(python=sys.executable, engine=engine, record=str(self.record))
            (self.bin / name).write_text(script)
            (self.bin / name).chmod(0o755)

    def serve(self, *flags):
        code, self.output, errors = commands.call("serve", *self.ports, *flags)
        assert code == 0, errors
        return self.started() if self.record.exists() else None

    def started(self):
        self.program, self.arguments, self.environment, self.pid = json.loads(self.record.read_text())
        return dict(argument[2:].split("=", 1) for argument in self.arguments if "=" in argument)

    def refusal(self, *flags):
        code, output, errors = commands.call("serve", *self.ports, *flags)
        assert (code, output, errors.count("\n"), self.record.exists()) == (1, "", 1, False)
        return errors


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    monkeypatch.setenv("PATH", str(machine.bin))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(os, "execvpe", lambda _, command, env: subprocess.run(command, env=env))
    return machine


@pytest.fixture
def base(kim_run, tmp_path):
    """Versions 1 and 3, in a folder whose name needs quoting everywhere."""
    for version in "13":
        shutil.copytree(kim_run / "export/1", tmp_path / 'my "révues", v2' / version)
    return tmp_path / 'my "révues", v2'


def models_in(path):
    """By name: the base path and any pinned versions."""
    config = text_format.Parse(Path(path).read_text(), model_server_config_pb2.ModelServerConfig())
    assert {entry.model_platform for entry in config.model_config_list.config} == {"tensorflow"}
    return {
        entry.name: (Path(entry.base_path), list(entry.model_version_policy.specific.versions))
        for entry in config.model_config_list.config
    }


def parsed(path, message):
    """tensorflow-serving-api lacks these messages, so their fields are restated here."""
    fields = {
        "BatchingParameters": {
            key: {"type_name": ".google.protobuf.Int64Value"}
            for key in ("max_batch_size", "batch_timeout_micros", "max_enqueued_batches")
        },
        "PrometheusConfig": {"enable": {"type": "TYPE_BOOL"}, "path": {"type": "TYPE_STRING"}},
        "MonitoringConfig": {"prometheus_config": {"type_name": ".PrometheusConfig"}},
    }
    file = descriptor_pb2.FileDescriptorProto(name="server.proto", dependency=[wrappers_pb2.DESCRIPTOR.name])
    for name, own in fields.items():
        listed = [{"name": key, "number": at, **kind} for at, (key, kind) in enumerate(own.items(), 1)]
        file.message_type.add(name=name, field=listed)
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(wrappers_pb2.DESCRIPTOR.serialized_pb)
    pool.Add(file)
    kind = message_factory.GetMessageClass(pool.FindMessageTypeByName(message))
    return text_format.Parse(Path(path).read_text(), kind())


def test_the_server_takes_over_the_process_and_keeps_its_log(machine, kim_run, monkeypatch):
    machine.install(BINARY)
    for name in ("TF_CPP_MIN_LOG_LEVEL", *THREAD_SETTINGS):
        monkeypatch.delenv(name)
    process = commands.spawn("serve", f"--model={kim_run}", "--host=0.0.0.0", *machine.ports)
    output, errors = process.communicate()
    flags = machine.started()
    assert (process.returncode, machine.pid) == (7, process.pid)
    assert (flags["port"], flags["rest_api_port"]) == (str(machine.grpc), str(machine.rest))
    assert THREAD_SETTINGS.items() <= machine.environment.items()
    assert "TF_CPP_MIN_LOG_LEVEL" not in machine.environment
    assert f"http://localhost:{machine.rest}/v1/models/kim:predict" in output
    assert "no authentication" in errors


@pytest.mark.parametrize("docker", [[], ["docker"]])
def test_without_a_docker_engine_the_default_opens_no_port(machine, kim_run, docker):
    machine.install(BINARY, *docker, engine=1)
    flags = machine.serve(f"--model={kim_run}")
    assert (machine.program, flags["port"], flags["rest_api_port"]) == (BINARY, "0", "0")
    assert Path(flags["grpc_socket_path"]).parent.stat().st_mode & 0o077 == 0
    assert "curl" not in machine.output


def test_docker_publishes_on_loopback_and_mounts_what_the_config_names(machine, base, tmp_path, monkeypatch):
    machine.install(BINARY, "docker")
    monkeypatch.setenv("TF_NUM_INTRAOP_THREADS", "5")
    flags = machine.serve(f"--model=new={base}", f"--model=old={base}@1", "--image=mine:1")
    own = machine.arguments[: machine.arguments.index("mine:1")]
    assert machine.program == "docker" and "--env=TF_NUM_INTRAOP_THREADS=5" in own
    assert [flag for flag in own if flag.startswith("--publish")] == [
        f"--publish=127.0.0.1:{machine.grpc}:{flags['port']}",
        f"--publish=127.0.0.1:{machine.rest}:{flags['rest_api_port']}",
    ]
    rows = list(csv.reader(flag.removeprefix("--mount=") for flag in own if flag.startswith("--mount")))
    assert {row[-1] for row in rows} == {"readonly"}
    mounts = {row[2].removeprefix("target="): Path(row[1].removeprefix("source=")) for row in rows}
    config = mounts.pop("/config")
    assert mounts == {"/models/new": base, "/models/old/1": base / "1"}
    assert models_in(config / Path(flags["model_config_file"]).relative_to("/config")) == {
        "new": (Path("/models/new"), []),
        "old": (Path("/models/old"), [1]),
    }


def test_each_kind_of_source_becomes_a_folder_of_versions(machine, kim_run, base, tmp_path, monkeypatch):
    machine.install(BINARY)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pretrained, "_FOLDER", tmp_path / "shipped")
    shutil.copytree(base, tmp_path / "shipped/sentiment_en")
    single = shutil.copytree(base / "1", tmp_path / "a=b@2")
    sources = [kim_run, base.name, f"pinned={base}@1", f"one={base}/3", single.name, "sentiment_en@3"]
    models = models_in(machine.serve(*(f"--model={source}" for source in sources))["model_config_file"])
    linked, versions = models.pop("a_b_2")
    assert versions == [1] and (linked / "1").resolve() == single
    assert models == {
        "kim": (kim_run / "export", []),
        "my_r_vues_v2": (base, []),
        "pinned": (base, [1]),
        "one": (base, [3]),
        "sentiment_en": (tmp_path / "shipped/sentiment_en", [3]),
    }


def test_batching_never_splits_a_request_and_can_be_off(machine, kim_run, tmp_path):
    machine.install(BINARY)
    flags = machine.serve(f"--model={kim_run}", "--max_batch=77", f"--out={tmp_path}/config")
    batching = parsed(flags["batching_parameters_file"], "BatchingParameters")  # refuses any further field
    assert (flags["enable_batching"], batching.max_batch_size.value) == ("true", 77)
    monitoring = parsed(flags["monitoring_config_file"], "MonitoringConfig").prometheus_config
    assert (monitoring.enable, monitoring.path) == (True, "/monitoring/prometheus/metrics")
    flags = machine.serve(f"--model={kim_run}", "--max_batch=0", f"--out={tmp_path}/config")
    assert not any("batching" in name for name in [*flags, *os.listdir(tmp_path / "config")])  # noqa: PTH208


def test_a_dry_run_prints_a_request_that_the_model_answers(machine, tmp_path):
    folder = publish(Aligned.of(made_up.aligned_vectors(["cat"])), tmp_path / "vectors")
    assert machine.serve(f"--model={folder.parent}", "--dry_run", "--host=::1") is None
    start, curl = map(shlex.split, machine.output.splitlines())
    assert start[:2] == ["docker", "run"] and f"--publish=[::1]:{machine.rest}:8501" in start
    assert curl[:2] + curl[3:] == ["curl", "-d", f"http://[::1]:{machine.rest}/v1/models/vectors:predict"]
    (row,) = json.loads(curl[2])["instances"]
    saved = tf.saved_model.load(folder)
    outputs = saved.signatures["serving_default"](**{key: tf.constant([text]) for key, text in row.items()})
    assert sorted(row) == ["language", "text"] and outputs["embedding"].shape == (1, 16)


def test_a_docker_build_folder_holds_all_that_its_server_reads(machine, base, tmp_path):
    out = tmp_path / "image"
    machine.serve(f"--model=gone={base}", "--dockerfile", f"--out={out}")
    assert (
        machine.serve(f"--model=new={base}", f"--model=old={base}@1", "--dockerfile", f"--out={out}") is None
    )
    assert f"--publish=127.0.0.1:{machine.rest}:8501" in machine.output
    lines = (out / "Dockerfile").read_text().splitlines()
    assert lines[1].startswith("FROM tensorflow/serving:")
    assert {"COPY models /models", "COPY *.config /config/", "ENV TF_ENABLE_ONEDNN_OPTS=0"} <= set(lines)
    program, *flags = json.loads(lines[-1].removeprefix("ENTRYPOINT "))
    assert program == BINARY
    assert {flag.partition("=/config/")[2] for flag in flags} - {""} == {p.name for p in out.glob("*.config")}
    assert models_in(out / "models.config")["old"] == (Path("/models/old"), [1])
    copies = {str(path.parent.relative_to(out)) for path in out.rglob("saved_model.pb")}
    assert copies == {"models/new/3", "models/old/1"}
    assert "would replace" in machine.refusal(f"--model={out}/models/new", "--dockerfile", f"--out={out}")
    assert (out / "models/new/3/saved_model.pb").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--model={base}@2"], "no version 2; it has 1, 3"),
        (["--model={base}/3@1"], "no version 1; it has 3"),
        (["--model={base}", "--model={base}@1"], "Two models are called"),
        (["--model=a b={base}"], "cannot name a model"),
        (["--model=a="], "names no model"),
        (["--model=.,two"], "Repeat --model"),
        (["--model={base}/nothing"], "does not exist"),
        (["--model={base}", "--out={base}"], "not written by wordzoo serve"),
        (["--model={base}", "--dockerfile"], "needs --out"),
        (["--model={base}", "--host=everywhere"], "not an IP address"),
        (["--model={base}", "--host=192.0.2.1"], "cannot listen on 192.0.2.1 alone"),
        (["--model={base}", "--port=9", "--rest_api_port=9"], "must differ"),
        (["--model={base}", "--server=docker"], "not found; install and start Docker."),
    ],
)
def test_a_mistake_gets_one_sentence_and_starts_nothing(machine, base, flags, cause):
    machine.install(BINARY)
    assert cause in machine.refusal(*(flag.format(base=base) for flag in flags))


def test_it_says_how_to_get_a_server(machine, kim_run):
    assert f"install and start Docker, or put {BINARY} on the PATH" in machine.refusal(f"--model={kim_run}")


def test_a_taken_port_and_a_damaged_warm_up_file_are_named(machine, base):
    machine.install("docker")
    with socket.create_server(("127.0.0.1", machine.rest)):
        assert "another --rest_api_port" in machine.refusal(f"--model={base}")
    (base / "3" / layout.WARM_UP).write_bytes(b"not a record at all")
    assert "damaged" in machine.refusal(f"--model={base}")
