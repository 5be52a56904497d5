"""Importing this module starts TensorFlow without its start-up noise. Import it before TensorFlow."""

import logging
import os

import joblib

from wordzoo.startup import heavy_import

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


with heavy_import():
    import tensorflow as tf
    import tensorflow_text  # noqa: F401  (registers the text ops)

tf.get_logger().setLevel(logging.ERROR)
