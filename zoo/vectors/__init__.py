"""Word vectors and their file formats. Needs no TensorFlow."""

from wordzoo.vectors.reading import read_vectors
from wordzoo.vectors.word_vectors import WordVectors

__all__ = ["WordVectors", "read_vectors"]
