"""Importing this module starts TensorFlow without its start-up noise. Import it before TensorFlow."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("NO_GCE_CHECK", "true")  # otherwise TensorFlow probes for a cloud metadata server
os.environ["KERAS_BACKEND"] = "tensorflow"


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


with silenced_stderr():
    import tensorflow as tf
    import tensorflow_text  # noqa: F401  (registers the text ops)

tf.get_logger().setLevel(logging.ERROR)
