"""Readers for users' files and named data sets. Only the named sets import TensorFlow."""

from wordzoo.datasets.catalogue import CATALOGUE, DatasetEntry
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.reading import TextRow, read_examples, read_labelled, read_texts, splits_of
from wordzoo.datasets.spot import SpotDocument, read_spot
from wordzoo.datasets.writing import write_rows

__all__ = [
    "CATALOGUE",
    "DatasetEntry",
    "ReadOptions",
    "SpotDocument",
    "TextRow",
    "read_examples",
    "read_labelled",
    "read_spot",
    "read_texts",
    "splits_of",
    "write_rows",
]
