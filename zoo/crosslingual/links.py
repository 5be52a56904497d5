"""How often each two words are aligned: from a user's links, or by IBM Model 1."""

from typing import Any

import numpy as np
import scipy.sparse
from sklearn.preprocessing import normalize

from wordzoo.crosslingual.aligned import Supervision
from wordzoo.crosslingual.bitext import Bitext
from wordzoo.errors import UserError
from wordzoo.text.tokenizer import fold
from wordzoo.threads import mapped
from wordzoo.vectors.counted import count_pairs

_CANDIDATES, _ITERATIONS = 12, 4  # translations of a word that Model 1 chooses among, and its passes
_PAIRS_AT_ONCE = 20_000


def strongest(matrix: Any, count: int) -> scipy.sparse.csr_matrix:
    """Each row's `count` largest entries."""
    kept = np.ones(matrix.nnz, bool)
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        start, end = matrix.indptr[row : row + 2]
        kept[start + np.argpartition(matrix.data[start:end], -count)[:-count]] = False
    thinned = scipy.sparse.csr_matrix(
        (matrix.data * kept, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape
    )
    thinned.eliminate_zeros()
    return thinned


def model_one(source: Any, target: Any) -> scipy.sparse.csr_matrix:
    """Expected links [source words, target words] from counts [pairs, words], among the likeliest."""
    cosines = normalize(target.sign(), axis=0).T.tocsr() @ normalize(source.sign(), axis=0)
    links = strongest(cosines.tocsr(), _CANDIDATES).T.tocsr()
    for _ in range(_ITERATIONS):
        chances = normalize(links, "l1")  # t(target | source)

        def expected(first: int, chances: Any = chances) -> Any:
            given, seen = (side[first : first + _PAIRS_AT_ONCE] for side in (source, target))
            totals = (given @ chances).multiply(seen.sign()).tocsr()
            totals.data = 1 / (totals.data + 1e-3)  # a word may also come from no word
            return chances.multiply(given.T.tocsr() @ totals.multiply(seen))

        links = scipy.sparse.csr_matrix(sum(mapped(expected, range(0, source.shape[0], _PAIRS_AT_ONCE))))
    return links


def _given_links(given: Supervision, bitext: Bitext, settings: Any) -> scipy.sparse.csr_matrix:
    """Links count tokens between spaces."""
    pairs, linked = given.pairs[0], []
    for sides in zip(pairs.sources, pairs.targets, given.links, strict=True):
        source, target = sides[0].split(), sides[1].split()
        if any(left >= len(source) or right >= len(target) for left, right in sides[2]):
            raise UserError(
                f"A link points past the end of the pair that starts {sides[0]!r:.40}; links count from 0."
            )
        linked += [(source[left], target[right]) for left, right in sides[2]]
    columns = []
    for language, words in zip(pairs.languages, zip(*linked, strict=True), strict=True):
        distinct = list(set(words))
        spelled = dict(zip(distinct, fold(distinct) if settings.tokens == "words" else distinct, strict=True))
        columns.append(
            np.array([bitext.vocabulary.ids.get(f"{language}:{spelled[word]}", 0) for word in words])
        )
    known = (columns[0] > 0) & (columns[1] > 0)
    return count_pairs(columns[0][known], columns[1][known], (len(bitext.vocabulary),) * 2)


def link_counts(given: Supervision, bitext: Bitext, settings: Any) -> scipy.sparse.csr_matrix:
    """Symmetric, [ids, ids]."""
    size = len(bitext.vocabulary)
    if given.links is not None:
        counts: Any = _given_links(given, bitext, settings)
    else:
        directions: dict[tuple[str, str], list[Any]] = {}
        for left, right in bitext.sides:
            directions.setdefault((left.language, right.language), []).append(
                (left.matrix(size), right.matrix(size))
            )
        counts = sum(
            model_one(*(scipy.sparse.vstack(side, "csr") for side in zip(*own, strict=True)))
            for own in directions.values()
        )
    return (counts + counts.T).tocsr()
