"""Importing this module starts TensorFlow without its start-up noise. Import it before TensorFlow."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

import joblib

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("NO_GCE_CHECK", "true")  # otherwise TensorFlow probes for a cloud metadata server
# The zoo's graphs are many small, independent operations. They run faster side by side than each split over
# every core, and oneDNN's set-up for each new shape costs more than its kernels save.
THREAD_SETTINGS = {
    "TF_NUM_INTRAOP_THREADS": str(max(joblib.cpu_count() // 2, 1)),
    "TF_ENABLE_ONEDNN_OPTS": "0",
}
for variable, value in THREAD_SETTINGS.items():
    os.environ.setdefault(variable, value)
os.environ.setdefault("TF_OVERRIDE_GLOBAL_THREADPOOL", "1")  # lets a session have threads of its own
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
