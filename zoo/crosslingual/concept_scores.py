"""How well concepts match across languages: by their sentiment, and by the images that they tag."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from wordzoo.errors import UserError
from wordzoo.vectors import WordVectors

Cooccurrences = Sequence[tuple[str, str, float]]


def visual_distances(concepts: Sequence[str], cooccurrences: Cooccurrences) -> np.ndarray:
    """1 − cos(hᵢ, hⱼ), where h counts a concept's images with each other concept; NaN without counts."""
    numbers: dict[str, int] = {concept: number for number, concept in enumerate(dict.fromkeys(concepts))}
    cells = np.array(
        [[numbers.setdefault(name, len(numbers)) for name in row[:2]] for row in cooccurrences]
    ).reshape(-1, 2)
    counts = scipy.sparse.csr_matrix(([row[2] for row in cooccurrences], cells.T), (len(numbers),) * 2, float)
    units = normalize(counts.maximum(counts.T))[[numbers[concept] for concept in concepts]]
    known = units.getnnz(1) > 0
    return np.where(known[:, None] & known, 1 - (units @ units.T).toarray(), np.nan)


def _groups(clusters: np.ndarray) -> list[np.ndarray]:
    """The members of each cluster that has several."""
    return [np.flatnonzero(clusters == number) for number in np.flatnonzero(np.bincount(clusters) > 1)]


def sentiment_consistency(clusters: np.ndarray, sentiments: np.ndarray) -> float | None:
    """sen_C: the variance of the sentiment in a cluster, averaged over those with several concepts."""
    variances = [sentiments[members].var() for members in _groups(clusters)]
    return float(np.mean(variances)) if variances else None


def semantic_consistency(
    clusters: np.ndarray, concepts: Sequence[str], cooccurrences: Cooccurrences
) -> float | None:
    """sem_C: the sum of the distances in a cluster, over its size; averaged likewise."""
    groups = _groups(clusters)
    distances = visual_distances([concepts[row] for members in groups for row in members], cooccurrences)
    ends = np.cumsum([len(members) for members in groups], dtype=int)
    blocks = (
        distances[end - len(members) : end, end - len(members) : end]
        for members, end in zip(groups, ends, strict=True)
    )
    means = [
        np.nansum(np.triu(block, 1)) / len(block)
        for block in blocks
        if np.isfinite(block[np.triu_indices(len(block), 1)]).any()
    ]
    return float(np.mean(means)) if means else None


def clustered(concepts: WordVectors, count: int | None, seed: int = 0) -> np.ndarray:
    count = max(len(concepts) // 10, 1) if count is None else count
    if not 1 <= count <= len(concepts):
        raise UserError(f"There can be 1 to {len(concepts)} clusters.")
    return KMeans(count, random_state=seed).fit_predict(concepts.units)


def score_concepts(
    concepts: WordVectors,
    sentiments: np.ndarray,
    neighbors: int,
    clusters: int | None,
    cooccurrences: Cooccurrences | None,
) -> dict[str, Any]:
    """Each concept is matched among those of the other languages, if there are any."""
    languages = np.array([name.partition(":")[0] for name in concepts.words])
    nearest, predicted = np.zeros(len(concepts), int), np.zeros(len(concepts))
    for language in set(languages):
        own, others = (
            np.flatnonzero(languages == language),
            np.flatnonzero((languages != language) | (len(set(languages)) == 1)),
        )
        excluded = own[:, None] if len(set(languages)) == 1 else None
        count = min(neighbors, len(others) - (excluded is not None))
        found = others[
            WordVectors([""] * len(others), concepts.matrix[others]).nearest(
                concepts.matrix[own], count, excluded
            )[0]
        ]
        nearest[own], predicted[own] = found[:, 0], sentiments[found].mean(1)
    assigned = clustered(concepts, clusters)
    scores = {
        "sentiment_mse": float(np.mean(np.square(predicted - sentiments))),
        "sentiment_consistency": sentiment_consistency(assigned, sentiments),
        "baseline": {
            "name": "mean",
            "sentiment_mse": float(sentiments.var()),
            "sentiment_consistency": float(sentiments.var()),
        },
    }
    if cooccurrences is None:
        return scores
    names = [name.partition(":")[2] for name in concepts.words]
    distances = visual_distances(names, cooccurrences)[np.arange(len(names)), nearest]
    return scores | {
        "visual_distance": float(np.nanmean(distances)) if np.isfinite(distances).any() else None,
        "semantic_consistency": semantic_consistency(assigned, names, cooccurrences),
    }
