"""TFDS, set to make no connection but for the download of a set that was asked for."""

import sys

import wordzoo.runtime  # noqa: F401

# isort: split
import absl.logging
import tensorflow_datasets as tfds
from tensorflow_datasets.core import visibility

# Otherwise an unknown name is looked up on Google Cloud Storage.
visibility.set_availables([visibility.DatasetType.TFDS_PUBLIC])
# TFDS says this of every set that it is about to prepare.
absl.logging.get_absl_logger().addFilter(lambda record: "has no dataset_info.json" not in record.getMessage())
if not sys.stderr.isatty():
    tfds.disable_progress_bar()

__all__ = ["tfds"]
