"""Finding TF Serving, and the command that starts it without opening it wider than was asked.

The binary binds both of its ports to every interface, and has no flag to change that. So only Docker can
publish it on one address; without Docker, a private server takes gRPC on a Unix socket and has no REST.
"""

import ipaddress
import json
import shlex
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple

from wordzoo.errors import UserError
from wordzoo.export import server_config
from wordzoo.export.server_config import BINARY, CONFIG_ROOT, GRPC_PORT, MODEL_ROOT, REST_PORT
from wordzoo.export.server_models import Served
from wordzoo.runtime import THREAD_SETTINGS

_GUIDE = "https://www.tensorflow.org/tfx/serving/setup"
_DOCKER_SECONDS = 20


@dataclass(frozen=True)
class Address:
    host: ipaddress.IPv4Address | ipaddress.IPv6Address
    grpc_port: int
    rest_port: int

    @classmethod
    def of(cls, host: str, grpc_port: int, rest_port: int) -> "Address":
        if grpc_port == rest_port:
            raise UserError("--port and --rest_api_port must differ.")
        try:
            return cls(
                ipaddress.ip_address("127.0.0.1" if host == "localhost" else host), grpc_port, rest_port
            )
        except ValueError:
            raise UserError(f"--host={host} is not an IP address, such as 127.0.0.1 or 0.0.0.0.") from None

    def _at(self, port: int) -> str:
        return f"[{self.host}]:{port}" if self.host.version == 6 else f"{self.host}:{port}"

    def reached_at(self, port: int) -> str:
        return f"localhost:{port}" if self.host.is_unspecified else self._at(port)

    def published(self) -> list[str]:
        """As flags of `docker run`."""
        pairs = (self.grpc_port, GRPC_PORT), (self.rest_port, REST_PORT)
        return [f"--publish={self._at(outer)}:{inner}" for outer, inner in pairs]


class Launch(NamedTuple):
    command: list[str]
    environment: dict[str, str]
    grpc: str  # a target for a gRPC channel
    rest: str | None  # host:port


def _docker_runs() -> bool:
    """The client is often installed where no engine answers."""
    try:
        return not subprocess.run(["docker", "info"], capture_output=True, timeout=_DOCKER_SECONDS).returncode
    except (OSError, subprocess.TimeoutExpired):
        return False


def find(wanted: str, address: Address) -> str | None:
    """`binary` or `docker`. With `auto`, Docker comes first where only it can keep to the address."""
    present = {"docker": _docker_runs, "binary": lambda: bool(shutil.which(BINARY))}
    order = ["binary", "docker"] if address.host.is_unspecified else ["docker", "binary"]
    return next((kind for kind in order if wanted in ("auto", kind) and present[kind]()), None)


def missing(wanted: str) -> UserError:
    ways = {"docker": "install and start Docker", "binary": f"put {BINARY} on the PATH ({_GUIDE})"}
    return UserError(f"TF Serving was not found; {ways.get(wanted) or ', or '.join(ways.values())}.")


def _mount(source: Path, target: PurePath) -> str:
    quoted = str(source).replace('"', '""')  # Docker reads this flag as a row of CSV
    return f'--mount=type=bind,"source={quoted}",target={target},readonly'


def in_docker(
    folder: Path,
    models: Sequence[Served],
    address: Address,
    max_batch: int,
    environment: Mapping[str, str],
    image: str,
) -> Launch:
    server_config.write_for_container(folder, models, max_batch)
    mounts = [
        _mount(model.folder, MODEL_ROOT / model.name / str(model.version))
        if model.pinned
        else _mount(model.folder.parent, MODEL_ROOT / model.name)
        for model in models
    ]
    command = [
        *("docker", "run", "--rm", "--init"),  # as process 1, the server would ignore Ctrl-C
        *address.published(),
        _mount(folder.resolve(), CONFIG_ROOT),
        *mounts,
        *(f"--env={name}={value}" for name, value in _thread_settings(environment).items()),
        f"--entrypoint={BINARY}",
        image,
        *server_config.arguments(CONFIG_ROOT, GRPC_PORT, REST_PORT, max_batch),
    ]
    return Launch(command, {}, address.reached_at(address.grpc_port), address.reached_at(address.rest_port))


def _thread_settings(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: environment.get(name, value) for name, value in THREAD_SETTINGS.items()}


def from_path(
    folder: Path, models: Sequence[Served], address: Address, max_batch: int, environment: Mapping[str, str]
) -> Launch:
    if not (address.host.is_unspecified or address.host.is_loopback):
        raise UserError(f"{BINARY} cannot listen on {address.host} alone; use Docker, or --host=0.0.0.0.")
    server_config.write_for_binary(folder, models, max_batch)
    settings = _thread_settings(environment)
    if address.host.is_unspecified:
        ports = address.grpc_port, address.rest_port
        flags = server_config.arguments(folder.resolve(), *ports, max_batch)
        return Launch([BINARY, *flags], settings, *map(address.reached_at, ports))
    # Not in `folder`: a socket's path must be short, and only this user may enter a temporary folder.
    path = Path(tempfile.mkdtemp(prefix="wordzoo-")) / "grpc.sock"
    flags = server_config.arguments(folder.resolve(), 0, 0, max_batch)
    return Launch([BINARY, *flags, f"--grpc_socket_path={path}"], settings, f"unix:{path}", None)


def check_ports(address: Address) -> None:
    """The binary would only log that its REST port is taken, and leave `curl` talking to another program."""
    for flag, port in (("port", address.grpc_port), ("rest_api_port", address.rest_port)):
        with socket.socket() as trial:
            trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                trial.bind(("127.0.0.1", port))
            except OSError as error:
                raise UserError(
                    f"Cannot use port {port} ({error.strerror}); give another --{flag}."
                ) from None


def curl(model: Served, rest: str) -> str:
    body = json.dumps({"instances": [model.example()]})
    return shlex.join(["curl", "-d", body, f"http://{rest}/v1/models/{model.name}:predict"])
