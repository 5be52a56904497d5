"""What makes TensorFlow's import, most of a short command's time, quiet and quicker."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Keras imports these where it can, for audio, scikit-learn wrappers and notebooks.
_KERAS_EXTRAS = ("scipy.signal", "sklearn", "IPython", "pandas", "matplotlib")
_hidden: list[str] = []


def own_the_process() -> None:
    """For a command, which has no program around it to disturb."""
    gc.set_threshold(100_000)  # tracing makes many objects that stay
    _hidden[:] = _KERAS_EXTRAS


@contextmanager
def heavy_import() -> Iterator[None]:
    """The collector would search the million new objects again and again, and find no garbage."""
    modules: dict[str, Any] = sys.modules
    collects, hidden = gc.isenabled(), [name for name in _hidden if name not in modules]
    gc.disable()
    modules.update(dict.fromkeys(hidden))
    try:
        with silenced_stderr():
            yield
    finally:
        for name in hidden:
            del modules[name]
        if _hidden:
            gc.freeze()
        if collects:
            gc.enable()


@contextmanager
def silenced_stderr() -> Iterator[None]:
    """Mute the file descriptor: TensorFlow's C++ prints its first lines before it reads any log level."""
    saved = os.dup(2)
    sink = os.open(os.devnull, os.O_WRONLY)
    os.dup2(sink, 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(sink)
