"""Holding data out: stratified, with duplicates and groups kept on one side."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from wordzoo.annotated import Tagged
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.pairs import Pairs
from wordzoo.text.languages import mark_of

_HELD_OUT = 10  # one part in this many

Rows = TypeVar("Rows", Examples, Pairs, Tagged)


def fingerprints(texts: Iterable[str]) -> np.ndarray:
    """uint64 [texts], equal for texts that differ only in letter case or spacing."""
    plain = (" ".join(mark_of(text)[1].casefold().split()).encode(errors="replace") for text in texts)
    return np.frombuffer(b"".join(hashlib.blake2b(text, digest_size=8).digest() for text in plain), "<u8")


def _units(examples: Rows) -> np.ndarray:
    """A number for each row, shared by the rows that must stay together."""
    if isinstance(examples, Pairs) and examples.directions:  # a sentence recurs in other directions
        both = np.unique(fingerprints(examples.sources + examples.targets), return_inverse=True)[1]
        texts, groups = np.split(both, 2)
    else:
        texts = np.unique(fingerprints(examples.texts), return_inverse=True)[1]
        if examples.groups is None:
            return texts
        groups = np.unique(examples.groups, return_inverse=True)[1] + len(texts)
    links = scipy.sparse.coo_matrix((np.ones(len(texts)), (texts, groups)), (2 * len(texts),) * 2)
    return np.unique(connected_components(links, directed=False)[1][texts], return_inverse=True)[1]


def _strata(examples: Rows) -> np.ndarray:
    """Each row's rarest label."""
    if examples.labels is None:
        return np.zeros(len(examples), int)
    counts = Counter(label for labels in examples.labels for label in labels)
    ranks = {
        label: rank for rank, label in enumerate(sorted(counts, key=lambda label: (counts[label], label)))
    }
    return np.array(
        [min((ranks[label] for label in labels), default=len(ranks)) for labels in examples.labels]
    )


def _dealt(examples: Rows, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's unit; the units shuffled within their strata; and the stratum of each of those."""
    units = _units(examples)
    strata = np.full(units.max() + 1, np.iinfo(int).max)
    np.minimum.at(strata, units, _strata(examples))
    order = np.random.default_rng(seed).permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    return units, order, strata[order]


def _divided(examples: Rows, held: np.ndarray) -> tuple[Rows, Rows]:
    return examples.take(np.flatnonzero(~held)), examples.take(np.flatnonzero(held))


def hold_out(examples: Rows, seed: int, most: int = 10_000) -> tuple[Rows, Rows]:
    """Training and validation parts. A label's only text always stays in training."""
    units, order, strata = _dealt(examples, seed)
    spare = order[np.bincount(strata)[strata] > 1]
    if not len(spare):
        lack = "No label has" if examples.labels else "There are not"
        raise UserError(f"{lack} two different texts, so none can be held out; add rows or give --valid.")
    stride = max(_HELD_OUT, -(-len(examples) // most))
    return _divided(examples, np.isin(units, spare[min(stride // 2, len(spare) - 1) :: stride]))


def folds_of(examples: Rows, count: int, seed: int) -> Iterator[tuple[Rows, Rows]]:
    """The rest and the fold, for each of `count` folds."""
    units, order, _ = _dealt(examples, seed)
    if not 2 <= count <= len(order):
        raise UserError(f"--folds must be between 2 and {len(order):,}, the number of different texts.")
    return (_divided(examples, np.isin(units, order[fold::count])) for fold in range(count))
