"""Multiple-instance regression on fixed features: alternating projections, and the four baselines.

Every method ends as y = Φᵀ Σ_j softmax(Oᵀ b_j) b_j + bias, so that one graph serves them all. Each aspect is
fitted on the bags that rate it, and its ridge penalty is chosen on the validation bags.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

_PENALTIES = 10.0 ** np.arange(2.5, -3, -0.5)  # times the mean squared norm of a row, strongest first
_ROUNDS = 3  # of each alternation
_WEIGHT_PENALTY = 1.0  # ε₁, against the variance of a bag's instance predictions
_CONCENTRATION = 5.0  # of a cluster's von Mises-Fisher density


class Solution(NamedTuple):
    kernel: np.ndarray  # Φ: [features], or [features, aspects]
    relevance: np.ndarray  # O: likewise
    bias: Any


class Bags:
    def __init__(self, instances: Any, sizes: np.ndarray, ratings: np.ndarray) -> None:
        self.instances, self.sizes, self.ratings = instances, sizes, ratings

    def rating(self, aspect: int) -> "Bags":
        """The bags that have an instance and this aspect's rating."""
        kept = ~np.isnan(self.ratings[:, aspect]) & (self.sizes > 0)
        return Bags(self.instances[np.repeat(kept, self.sizes)], self.sizes[kept], self.ratings[kept, aspect])

    @cached_property
    def bag(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.bag, values, len(self.sizes))

    def shares(self, values: np.ndarray) -> np.ndarray:
        return values / self.total(values)[self.bag]

    def weights(self, relevance: np.ndarray) -> np.ndarray:
        scores = self.instances @ relevance
        return self.shares(np.exp(np.clip(scores, -50, 50)))

    def exemplars(self, weights: np.ndarray) -> Any:
        """x_i = Σ_j ψ_ij b_ij"""
        return scipy.sparse.csr_matrix((weights, (self.bag, np.arange(len(weights))))) @ self.instances

    def error(self, solution: Solution) -> float:
        values = self.weights(solution.relevance) * (self.instances @ solution.kernel)
        return float(np.square(self.total(values) + solution.bias - self.ratings).sum())


def _mean_square(rows: Any) -> float:
    return float(np.square(rows.data if scipy.sparse.issparse(rows) else rows).sum()) / rows.shape[0]


def _ridge(rows: Any, targets: np.ndarray, penalty: float) -> Ridge:
    return Ridge(penalty * _mean_square(rows), tol=1e-3).fit(rows, targets)


def _best(valid: Bags, solutions: Iterator[Solution]) -> Solution:
    """Solutions come in order of closer fit, so the search ends when the error starts to rise."""
    best = next(solutions)
    for solution in solutions:
        if valid.error(solution) >= valid.error(best):
            break
        best = solution
    return best


def _regression(rows: Any, targets: np.ndarray, relevance: np.ndarray, valid: Bags) -> Solution:
    ridges = (_ridge(rows, targets, penalty) for penalty in _PENALTIES)
    return _best(valid, (Solution(ridge.coef_, relevance, ridge.intercept_) for ridge in ridges))


def _with_relevance(train: Bags, valid: Bags, relevance: np.ndarray) -> Solution:
    return _regression(train.exemplars(train.weights(relevance)), train.ratings, relevance, valid)


def _aggregated(train: Bags, valid: Bags) -> Solution:
    """A bag is the mean of its instances."""
    return _with_relevance(train, valid, np.zeros(train.instances.shape[1]))


def _instance(train: Bags, valid: Bags) -> Solution:
    """Every instance inherits its bag's rating."""
    return _regression(train.instances, train.ratings[train.bag], np.zeros(train.instances.shape[1]), valid)


def _prime(train: Bags, valid: Bags) -> Solution:
    """Ray and Page 2001: refit on the one instance of each bag that the model explains best."""
    solution = _aggregated(train, valid)
    for _ in range(_ROUNDS):
        residuals = np.abs(train.instances @ solution.kernel + solution.bias - train.ratings[train.bag])
        primes = np.lexsort((residuals, train.bag))[np.cumsum(train.sizes) - train.sizes]
        solution = _regression(train.instances[primes], train.ratings, solution.relevance, valid)
    return solution


def _clustering(train: Bags, valid: Bags, centres: np.ndarray) -> Solution:
    """Wagstaff, Lane and Roper 2008: weigh instances by their density in one cluster, the best one."""
    return min(
        (_with_relevance(train, valid, _CONCENTRATION * centre) for centre in centres), key=valid.error
    )


def _better_relevance(train: Bags, valid: Bags, present: Solution) -> np.ndarray:
    """Move each bag's ψ towards fitting its rating, and regress that step in log ψ on the instances."""
    values, weights = train.instances @ present.kernel + present.bias, train.weights(present.relevance)
    predicted = train.total(weights * values)
    spread = values - predicted[train.bag]
    variance = train.total(weights * spread**2)
    sizes = (train.ratings - predicted) / (variance + _WEIGHT_PENALTY * variance.mean() + 1e-12)

    def moved(penalty: float) -> Solution:
        move = _ridge(train.instances, spread * sizes[train.bag], penalty).coef_
        return min(
            (present._replace(relevance=present.relevance + size * move) for size in (1, 3)), key=valid.error
        )

    return _best(valid, map(moved, _PENALTIES[::2])).relevance


def _projections(train: Bags, valid: Bags) -> Solution:
    """Alternate: ψ given Φ, for each bag; O given ψ; and Φ given the ψ that O predicts."""

    def rounds() -> Iterator[Solution]:
        solution = _aggregated(train, valid)
        yield solution
        for _ in range(_ROUNDS):
            solution = _with_relevance(train, valid, _better_relevance(train, valid, solution))
            yield solution

    return _best(valid, rounds())


def solve(assumption: str, train: Bags, valid: Bags, clusters: int) -> Solution:
    """One model for each aspect, side by side."""
    methods: dict[str, Callable[[Bags, Bags], Solution]] = {
        "weighted": _projections,
        "aggregated": _aggregated,
        "instance": _instance,
        "prime": _prime,
    }
    if assumption == "clustering":
        means = MiniBatchKMeans(min(clusters, train.instances.shape[0]), random_state=0).fit(
            normalize(train.instances)
        )
        centres = normalize(means.cluster_centers_) / _mean_square(train.instances) ** 0.5
        methods[assumption] = lambda rated, held: _clustering(rated, held, centres)
    aspects = range(train.ratings.shape[1])
    solutions = [methods[assumption](train.rating(aspect), valid.rating(aspect)) for aspect in aspects]
    return Solution(*(np.stack(parts, -1) for parts in zip(*solutions, strict=True)))
