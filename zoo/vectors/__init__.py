"""Word vectors, their scores and their file formats. Needs no TensorFlow."""

from wordzoo.vectors.reading import read_vectors
from wordzoo.vectors.word_vectors import WordVectors
from wordzoo.vectors.writing import write_projector, write_vectors

__all__ = ["WordVectors", "read_vectors", "write_projector", "write_vectors"]
