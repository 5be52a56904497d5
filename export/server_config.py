"""TF Serving's configuration files, and a Docker build folder that holds them with the models."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path, PurePath, PurePosixPath

from google.protobuf import text_format
from tensorflow_serving.config import model_server_config_pb2

from wordzoo.errors import UserError
from wordzoo.export.server_models import Served
from wordzoo.runtime import THREAD_SETTINGS

BINARY = "tensorflow_model_server"
MODELS, BATCHING, MONITORING = "models.config", "batching.config", "monitoring.config"
METRICS_PATH = "/monitoring/prometheus/metrics"

# Inside a container
CONFIG_ROOT, MODEL_ROOT = PurePosixPath("/config"), PurePosixPath("/models")
GRPC_PORT, REST_PORT = 8500, 8501

_HEADER = "# Written by wordzoo serve.\n"
_HELD = "models"  # the links or copies in a configuration folder

# tensorflow-serving-api has no classes for these two.
_BATCHING = """\
max_batch_size {{ value: {size} }}
# No request waits for company: batches form only while every thread is busy.
batch_timeout_micros {{ value: 0 }}
max_enqueued_batches {{ value: 64 }}
# Leave enable_large_batch_splitting off. Outputs are padded to the widest row of their batch,
# so the server could not join the parts of a split request.
"""
_MONITORING = f'prometheus_config {{ enable: true path: "{METRICS_PATH}" }}\n'


def _claim(folder: Path, models: Sequence[Served]) -> None:
    """Only a folder that an earlier call wrote is written over."""
    ours = (folder / MODELS).is_file() and (folder / MODELS).read_bytes().startswith(_HEADER.encode())
    if folder.exists() and not ours and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} was not written by wordzoo serve; give --out a new or empty folder.")
    if any(model.folder.is_relative_to(folder.resolve() / _HELD) for model in models):
        raise UserError(f"Writing to {folder} would replace a model that lies in it; give another --out.")
    shutil.rmtree(folder / _HELD, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)


def _write(folder: Path, bases: dict[Served, PurePath], max_batch: int) -> None:
    config = model_server_config_pb2.ModelServerConfig()
    for model, base in bases.items():
        entry = config.model_config_list.config.add(
            name=model.name, base_path=str(base), model_platform="tensorflow"
        )
        if model.pinned:
            entry.model_version_policy.specific.versions.append(model.version)
    files = {MODELS: text_format.MessageToString(config), MONITORING: _MONITORING}
    files |= {BATCHING: _BATCHING.format(size=max_batch)} if max_batch else {}
    (folder / BATCHING).unlink(missing_ok=True)
    for name, text in files.items():
        (folder / name).write_text(_HEADER + text, "utf-8")


def write_for_binary(folder: Path, models: Sequence[Served], max_batch: int) -> None:
    _claim(folder, models)
    held = folder.resolve() / _HELD
    _write(
        folder,
        {model: model.folder.parent if model.has_base else held / model.name for model in models},
        max_batch,
    )
    for model in (model for model in models if not model.has_base):
        (held / model.name).mkdir(parents=True)
        (held / model.name / str(model.version)).symlink_to(model.folder)


def write_for_container(folder: Path, models: Sequence[Served], max_batch: int) -> None:
    _claim(folder, models)
    _write(folder, {model: MODEL_ROOT / model.name for model in models}, max_batch)


def arguments(folder: PurePath, grpc_port: int, rest_port: int, max_batch: int) -> list[str]:
    """The server's flags, for configuration files that it sees in `folder`."""
    batching = ["--enable_batching=true", f"--batching_parameters_file={folder / BATCHING}"]
    return [
        f"--port={grpc_port}",
        f"--rest_api_port={rest_port}",
        f"--model_config_file={folder / MODELS}",
        f"--monitoring_config_file={folder / MONITORING}",
        *(batching if max_batch else []),
    ]


def write_dockerfile(folder: Path, models: Sequence[Served], max_batch: int, image: str) -> None:
    """`docker build` sees only its own folder, so each model's served version is copied there."""
    write_for_container(folder, models, max_batch)
    for model in models:
        shutil.copytree(model.folder, folder / _HELD / model.name / str(model.version))
    # A number of threads suits only this machine.
    settings = [f"ENV {name}={value}" for name, value in THREAD_SETTINGS.items() if "THREADS" not in name]
    lines = [
        f"FROM {image}",
        f"COPY {_HELD} {MODEL_ROOT}",
        f"COPY *.config {CONFIG_ROOT}/",
        *settings,
        f"EXPOSE {GRPC_PORT} {REST_PORT}",
        f"ENTRYPOINT {json.dumps([BINARY, *arguments(CONFIG_ROOT, GRPC_PORT, REST_PORT, max_batch)])}",
    ]
    (folder / "Dockerfile").write_text(_HEADER + "\n".join(lines) + "\n", "utf-8")
