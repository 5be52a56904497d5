import socket

import pytest

from wordzoo.datasets import ReadOptions


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test prepares sets in its own folder, and can look up no host but this one."""
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "tfds"))
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **keywords):
        assert host == "127.0.0.1", f"connection to {host}"
        return resolve(host, *arguments, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)


@pytest.fixture
def local(tmp_path):
    return ReadOptions(manual_dir=str(tmp_path))


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
