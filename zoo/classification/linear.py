"""Fitting linear models to n-gram counts."""

import logging
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import scipy.sparse
import tensorflow as tf

from wordzoo import segments
from wordzoo.classification.job import Lesson
from wordzoo.classification.targets import OneLabel, Ratings
from wordzoo.errors import UserError
from wordzoo.text.ngrams import KEY_BITS, Ngrams
from wordzoo.text.tokenizer import Words, as_tensor, chunks, tokenize

_ROW_BITS = 63 - KEY_BITS
_PASSES = 50  # of coordinate descent, at most


def _run_starts(values: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))


def count_ngrams(
    texts: Sequence[str], ngrams: Callable[[Words], Ngrams], min_count: int, limit: int
) -> tuple[np.ndarray, scipy.sparse.csr_matrix]:
    """The sorted keys of up to `limit` n-grams that `min_count` texts have, and counts [texts, keys]."""
    if len(texts) >= 1 << _ROW_BITS:
        raise UserError(f"An n-gram model takes at most {(1 << _ROW_BITS) - 1:,} training texts.")

    @tf.function(
        input_signature=[tf.TensorSpec([None], tf.string), tf.TensorSpec([], tf.int64)], autograph=False
    )
    def cells_of(batch: tf.Tensor, first_row: tf.Tensor) -> tf.Tensor:
        words = tokenize(batch)
        found = ngrams(words)
        row = tf.cast(tf.gather(segments.ids(words.lengths), found.first), tf.int64) + first_row
        return found.keys * (1 << _ROW_BITS) + row

    batches = list(chunks(texts, 1 << 18))
    first_rows = np.cumsum([0] + [len(batch) for batch in batches[:-1]])
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        cells = np.concatenate(
            list(pool.map(lambda batch, row: cells_of(as_tensor(batch), row).numpy(), batches, first_rows))
        )
    if not len(cells):
        raise UserError("No training text has a word in it.")
    cells.sort()  # by key, then by text: the order of a column-major sparse matrix
    starts = _run_starts(cells)
    counts, cells = np.diff(starts, append=len(cells)), cells[starts]
    starts = _run_starts(cells >> _ROW_BITS)
    frequencies = np.diff(starts, append=len(cells))
    kept = frequencies >= min(min_count, frequencies.max())
    if kept.sum() > limit:
        kept[np.argpartition(-frequencies, limit)[limit:]] = False
    entries = np.repeat(kept, frequencies)
    rows = (cells[entries] & ((1 << _ROW_BITS) - 1)).astype(np.int32)
    bounds = np.concatenate([[0], np.cumsum(frequencies[kept])])
    matrix = scipy.sparse.csc_matrix(
        (counts[entries].astype(np.float32), rows, bounds), (len(texts), len(bounds) - 1)
    )
    return cells[starts[kept]] >> _ROW_BITS, matrix.tocsr()


def tf_idf(counts: scipy.sparse.csr_matrix) -> tuple[scipy.sparse.csr_matrix, np.ndarray]:
    """(1 + log tf) × idf in rows of length 1, and the idf."""
    from sklearn.feature_extraction.text import TfidfTransformer

    transformer = TfidfTransformer(sublinear_tf=True)
    return transformer.fit_transform(counts), transformer.idf_


def one_against_rest(
    features: scipy.sparse.csr_matrix,
    lesson: Lesson,
    cost: float,
    deadline: float,
    scaling: Callable[[np.ndarray], np.ndarray] | None = None,
    interpolation: float = 1.0,
) -> tuple[np.ndarray, np.ndarray]:
    """A squared-hinge SVM for each label, on features times that label's `scaling`: kernel and bias."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    targets = lesson.targets
    if isinstance(targets, Ratings):
        raise UserError("nbsvm needs labels; for several columns of ratings use weighted_mil.")
    truth = targets.columns(targets.encode(lesson.train)) > 0
    mirrored = isinstance(targets, OneLabel) and len(targets) == 2
    kernel, bias = np.zeros((features.shape[1], len(targets)), np.float32), np.zeros(len(targets), np.float32)
    scaled, passes = features.astype(np.float64), _PASSES
    for label in range(int(mirrored), len(targets)):
        if passes == _PASSES and time.monotonic() > deadline:
            logging.getLogger("wordzoo").warning("The time is up, so the remaining SVMs get two passes only.")
            passes = 2
        positive = truth[:, label]
        if positive.all() or not positive.any():
            bias[label] = 1 if positive.any() else -1
            continue
        scale = np.ones(1)
        if scaling is not None:
            scale = scaling(positive)
            np.multiply(features.data, scale[features.indices], out=scaled.data)
        weights = None
        if lesson.class_weights is not None:
            own = truth @ lesson.class_weights
            weights = (
                own if isinstance(targets, OneLabel) else np.where(positive, lesson.class_weights[label], 1)
            )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svm = LinearSVC(C=cost, dual=True, tol=0.05, max_iter=passes, random_state=0).fit(
                scaled, positive, weights
            )
        kernel[:, label] = (
            (1 - interpolation) * np.abs(svm.coef_).mean() + interpolation * svm.coef_[0]
        ) * scale
        bias[label] = svm.intercept_[0]
    if mirrored:
        kernel[:, 0], bias[0] = -kernel[:, 1], -bias[1]
    return kernel, bias
