"""Running `wordzoo` as a user does."""

import io
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

from wordzoo.cli.main import main

WORDZOO = str(Path(sys.executable).parent / "wordzoo")
SUPPORT = Path(__file__).parent


def flags(keywords):
    """`wordzoo.train`'s keywords as flags."""
    settings = [f"--set={name}={value}" for name, value in keywords.get("set", {}).items()]
    return settings + [f"--{name}={value}" for name, value in keywords.items() if name != "set"]


def spawn(*arguments, **environment):
    command = [WORDZOO, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | environment, text=True, **pipes)


def call(*arguments, stdin=b""):
    """In this process, which spares importing TensorFlow again: the exit code, standard output and error."""
    streams = {
        name: io.TextIOWrapper(io.BytesIO(data), "utf-8")
        for name, data in [("stdin", stdin), ("stdout", b""), ("stderr", b"")]
    }
    with (
        mock.patch.multiple(sys, argv=["wordzoo", *map(str, arguments)], **streams),
        mock.patch("wordzoo.cli.main._show_messages"),
    ):
        code = main()
    for stream in streams.values():
        stream.seek(0)
    return code, streams["stdout"].read(), streams["stderr"].read()
