"""Word vectors from counts: the SVD of positive pointwise mutual information (Levy et al. 2015)."""

import numpy as np
import scipy.sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

_WINDOW = 5
_FREQUENT = 1e-4  # words above this share are subsampled, as in word2vec
_FEWEST_OCCURRENCES = 50  # that subsampling leaves a word, so that a small corpus survives it
_SMOOTHING = 0.75  # of the context distribution


def ppmi_vectors(ids: np.ndarray, words: int, dimensions: int) -> np.ndarray:
    """[words, dimensions] with rows of length 1, from one stream of ids. What cannot be estimated is 0."""
    counts = np.bincount(ids, minlength=words)
    chances = np.sqrt(max(_FREQUENT * len(ids), _FEWEST_OCCURRENCES) / np.maximum(counts, 1))
    kept = ids[np.random.default_rng(0).random(len(ids), np.float32) < chances[ids]]
    pairs = scipy.sparse.csr_matrix((words, words), dtype=np.float32)
    for distance in range(1, _WINDOW + 1):
        left, right = kept[:-distance], kept[distance:]
        pairs += scipy.sparse.csr_matrix((np.ones(len(left), np.float32), (left, right)), pairs.shape)
    pairs = (pairs + pairs.T).tocoo()
    vectors = np.zeros((words, dimensions), np.float32)
    if not pairs.nnz or words < 3:
        return vectors
    totals = np.bincount(pairs.row, pairs.data, words)
    contexts = totals**_SMOOTHING / np.sum(totals**_SMOOTHING)
    pairs.data = np.log(pairs.data / totals[pairs.row] / contexts[pairs.col]).clip(0).astype(np.float32)
    pairs.eliminate_zeros()
    rank = min(dimensions + 1, words)
    directions, strengths, _ = randomized_svd(normalize(pairs.tocsr()), rank, n_iter=2, random_state=0)
    vectors[:, : rank - 1] = (directions * np.sqrt(strengths))[:, 1:]  # the first only reflects frequency
    return normalize(vectors)
