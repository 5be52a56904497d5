"""TFDS, set to make no connection but for the download of a set that was asked for."""

import sys
from functools import partial

import wordzoo.runtime  # noqa: F401

# isort: split
import absl.logging
import tensorflow_datasets as tfds
from tensorflow_datasets.core import visibility
from tensorflow_datasets.core.download import downloader

SILENT_SECONDS = 30

# Otherwise an unknown name is looked up on Google Cloud Storage.
visibility.set_availables([visibility.DatasetType.TFDS_PUBLIC])
# Otherwise it retries a refused connection for 200 s, and waits on a silent server for ever.
downloader.MAX_RETRIES = 2
downloader._open_with_requests = partial(downloader._open_with_requests, timeout=SILENT_SECONDS)
# TFDS says this of every set that it is about to prepare.
absl.logging.get_absl_logger().addFilter(lambda record: "has no dataset_info.json" not in record.getMessage())
if not sys.stderr.isatty():
    tfds.disable_progress_bar()

__all__ = ["tfds"]
