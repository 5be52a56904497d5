"""Word vectors and their file formats. Needs only NumPy."""

from wordzoo.vectors.reading import read_vectors
from wordzoo.vectors.word_vectors import WordVectors

__all__ = ["WordVectors", "read_vectors"]
