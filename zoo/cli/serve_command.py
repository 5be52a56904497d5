"""wordzoo serve"""

import logging
import os
import shlex
import tempfile
from pathlib import Path
from typing import Any

from absl import flags

from wordzoo.cli import common
from wordzoo.errors import UserError

IMAGE = "tensorflow/serving:2.20.0"

_log = logging.getLogger("wordzoo")


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_multi_string(
        "model",
        None,
        "[NAME=]PATH[@VERSION]: a run, a folder of versions, a SavedModel or a pretrained name.",
        values,
        required=True,
    )
    flags.DEFINE_string("host", "127.0.0.1", "The address to publish on; 0.0.0.0 is every interface.", values)
    flags.DEFINE_integer("port", 8500, "The gRPC port.", 1, 65535, values)
    flags.DEFINE_integer("rest_api_port", 8501, "The port of REST and the metrics.", 1, 65535, values)
    flags.DEFINE_integer(
        "max_batch", 1024, "The most texts in a batch or a request; 0 turns batching off.", 0, None, values
    )
    flags.DEFINE_enum("server", "auto", ["auto", "binary", "docker"], "Which TF Serving to start.", values)
    flags.DEFINE_string("image", IMAGE, "TF Serving's Docker image.", values)
    flags.DEFINE_string("out", None, "The folder for the configuration (default: a temporary one).", values)
    flags.DEFINE_bool("dry_run", False, "Write the configuration, and only print the command.", values)
    flags.DEFINE_bool("dockerfile", False, "Make --out a Docker build folder, and start nothing.", values)


def _write_dockerfile(values: flags.FlagValues, models: list[Any], address: Any) -> None:
    from wordzoo.export import server, server_config

    requests = [server.curl(model, address.reached_at(address.rest_port)) for model in models]
    server_config.write_dockerfile(Path(values.out), models, values.max_batch, values.image)
    build = ["docker", "build", "--tag=wordzoo-models", str(Path(values.out).resolve())]
    start = ["docker", "run", "--rm", "--init", *address.published(), "wordzoo-models"]
    common.print_lines([shlex.join(build), shlex.join(start), *requests])


def _announce(launch: Any, address: Any, folder: Path) -> None:
    from wordzoo.export.server_config import METRICS_PATH

    _log.info("Configuration: %s\ngRPC: %s", folder, launch.grpc)
    if launch.rest is None:
        _log.warning(
            "REST and metrics are off, because tensorflow_model_server cannot keep a port to loopback. "
            "For them, use Docker, or open both ports to the network with --host=0.0.0.0."
        )
        return
    _log.info("Metrics: http://%s%s", launch.rest, METRICS_PATH)
    if not address.host.is_loopback:
        _log.warning("There is no authentication: whoever reaches these ports can use or replace the models.")


def run(values: flags.FlagValues) -> None:
    if values.dockerfile and not values.out:
        raise UserError("--dockerfile needs --out, the folder to write.")
    environment = dict(os.environ)  # before wordzoo.runtime adds to it, and so silences the server's log
    from wordzoo.export import server, server_models
    from wordzoo.workflows.loading import find_export

    address = server.Address.of(values.host, values.port, values.rest_api_port)
    models = server_models.resolve(values.model, find_export)
    if values.dockerfile:
        _write_dockerfile(values, models, address)
        return
    kind = server.find(values.server, address) or (values.server if values.dry_run else None)
    if kind is None:
        raise server.missing(values.server)
    folder = Path(values.out or tempfile.mkdtemp(prefix="wordzoo-serve-"))
    if kind == "binary":
        launch = server.from_path(folder, models, address, values.max_batch, environment)
    else:
        launch = server.in_docker(folder, models, address, values.max_batch, environment, values.image)
    requests = [server.curl(model, launch.rest) for model in models] if launch.rest else []
    if launch.rest and not values.dry_run:
        server.check_ports(address)
    _announce(launch, address, folder)
    settings = [f"{name}={value}" for name, value in launch.environment.items()]
    common.print_lines([shlex.join([*settings, *launch.command]), *requests])
    if not values.dry_run:
        # The server takes this process over, so it gets the signals, and TensorFlow's memory is freed.
        os.execvpe(launch.command[0], launch.command, environment | launch.environment)
