"""Word vectors from counts: the SVD of positive pointwise mutual information (Levy et al. 2015)."""

from typing import Any

import numpy as np
import scipy.sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

_WINDOW = 5
_FREQUENT = 1e-4  # words above this share are subsampled, as in word2vec
_FEWEST_OCCURRENCES = 50  # that subsampling leaves a word, so that a small corpus survives it
_SMOOTHING = 0.75  # of the context distribution


def count_pairs(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> scipy.sparse.csr_matrix:
    return scipy.sparse.csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape)


def positive_pmi(counts: Any, smoothing: float = _SMOOTHING, shift: float = 1.0) -> scipy.sparse.csr_matrix:
    """max(0, log p(c | w) / p_α(c) − log k), in place of `counts` [words, contexts]."""
    totals, contexts = (np.asarray(counts.sum(axis, np.float64)).ravel() for axis in (1, 0))
    contexts = shift * contexts**smoothing / max(np.sum(contexts**smoothing), 1e-30)
    counts.data /= np.repeat(totals.astype(np.float32), np.diff(counts.indptr))
    counts.data /= contexts.astype(np.float32)[counts.indices]
    np.log(counts.data.clip(1), out=counts.data)
    counts.eliminate_zeros()
    return counts


def factorized(matrix: Any, dimensions: int, power: float = 0.5, iterations: int = 2) -> np.ndarray:
    """U Σᵖ [rows, dimensions]. Directions that the matrix lacks are 0."""
    rank = min(dimensions, *matrix.shape)
    directions, strengths, _ = randomized_svd(matrix, rank, n_iter=iterations, random_state=0)
    return np.pad(directions * strengths**power, [(0, 0), (0, dimensions - rank)]).astype(np.float32)


def row_vectors(counts: Any, dimensions: int) -> np.ndarray:
    """Of length 1, from `counts` [words, contexts]. What cannot be estimated is 0."""
    if not counts.nnz or counts.shape[0] < 3:
        return np.zeros((counts.shape[0], dimensions), np.float32)
    vectors = factorized(normalize(positive_pmi(counts)), dimensions + 1)
    return normalize(vectors[:, 1:])  # the first only reflects frequency


def ppmi_vectors(ids: np.ndarray, words: int, dimensions: int) -> np.ndarray:
    """`row_vectors` from one stream of ids."""
    counts = np.bincount(ids, minlength=words)
    chances = np.sqrt(max(_FREQUENT * len(ids), _FEWEST_OCCURRENCES) / np.maximum(counts, 1))
    kept = ids[np.random.default_rng(0).random(len(ids), np.float32) < chances[ids]]
    pairs: Any = sum(count_pairs(kept[:-gap], kept[gap:], (words, words)) for gap in range(1, _WINDOW + 1))
    return row_vectors(pairs + pairs.T, dimensions)
