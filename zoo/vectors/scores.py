"""Analogy and similarity scores. Each comes with its coverage: the share of the set whose words are known."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from wordzoo.vectors.word_vectors import WordVectors
from wordzoo.word_tests import Analogies, Similarities

_CANDIDATES = 300_000  # the commonest words, among which an analogy's answer is sought

# The cosines of the pairs at some positions of a set.
Cosines = Callable[[Similarities, np.ndarray], np.ndarray | None]


def _rows(vectors: WordVectors, items: Any) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the items that are covered, and their positions."""
    rows = np.array([[vectors.find(word) for word in item] for item in items])
    covered = np.flatnonzero((rows >= 0).all(1))
    return rows[covered], covered


def _analogy_scores(vectors: WordVectors, test: Analogies) -> dict[str, Any]:
    if len(vectors) > _CANDIDATES:
        vectors = WordVectors(vectors.words[:_CANDIDATES], vectors.matrix[:_CANDIDATES])
    rows, covered = _rows(vectors, test.questions)
    right = vectors.nearest(vectors.analogy_queries(rows), 1, rows[:, :3])[0][:, 0] == rows[:, 3]
    sections = np.array(test.sections)[covered]
    return {
        "accuracy": float(right.mean()) if len(right) else None,
        "coverage": len(covered) / len(test.questions),
        "sections": {
            name: float(right[sections == name].mean()) for name in dict.fromkeys(sections.tolist())
        },
    }


def _similarity_scores(
    vectors: WordVectors, test: Similarities, in_context: Cosines | None
) -> dict[str, Any]:
    import scipy.stats

    rows, covered = _rows(vectors, test.pairs)
    cosines = in_context(test, covered) if in_context and test.contexts and len(covered) else None
    if cosines is None:
        cosines = np.sum(vectors.units[rows[:, 0]] * vectors.units[rows[:, 1]], 1)
    judged = np.array(test.scores)[covered]
    varies = len(covered) > 1 and np.ptp(cosines) > 0 and np.ptp(judged) > 0
    return {
        "spearman": float(scipy.stats.spearmanr(cosines, judged).statistic) if varies else None,
        "coverage": len(covered) / len(test.pairs),
    }


def score_tests(
    vectors: WordVectors, tests: Iterable[Analogies | Similarities], in_context: Cosines | None = None
) -> dict[str, Any]:
    """Each set under `sets`, and the means of `accuracy`, `spearman` and `coverage` over the sets."""
    sets = {
        test.name: _analogy_scores(vectors, test)
        if isinstance(test, Analogies)
        else _similarity_scores(vectors, test, in_context)
        for test in tests
    }
    found = {
        name: [scores[name] for scores in sets.values() if scores.get(name) is not None]
        for name in ("accuracy", "spearman", "coverage")
    }
    return {name: float(np.mean(values)) for name, values in found.items() if values} | {"sets": sets}
