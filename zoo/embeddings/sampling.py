"""Laying a block of the corpus out in steps of one shape."""

import numpy as np

from wordzoo import segments

STEP_WORDS = 512
NOISE_SHARE = 0.5  # noise words that are drawn for each word of a step, and shared


def keep_chances(counts: np.ndarray, subsample: float) -> np.ndarray:
    """word2vec's chance of keeping each word: (√(f / t) + 1) t / f."""
    threshold = (subsample or 1) * counts.sum()
    ratios = threshold / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratios) + ratios, 1).astype(np.float32)


def subsampled(entries: np.ndarray, chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return entries.compress(random.random(len(entries), np.float32) < chances.take(entries[:, 0]), 0)


class Noise:
    """Words in proportion to their count to a power."""

    def __init__(self, counts: np.ndarray, power: float) -> None:
        mass = counts.astype(np.float64) ** power
        self.chances = mass / mass.sum()
        self._bounds = np.cumsum(self.chances)
        self._bounds /= self._bounds[-1]

    def evenly(self, count: int, offset: float = 0.5) -> np.ndarray:
        """The words at `count` evenly spaced quantiles, so that each is drawn as often as it should be."""
        repeats = np.diff((self._bounds * count + offset).astype(np.int64), prepend=0)
        return np.repeat(np.arange(len(repeats), dtype=np.int32), repeats)[:count]

    def draw(self, shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
        return random.permutation(self.evenly(int(np.prod(shape)), random.random())).reshape(shape)


def _in_steps(groups: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Shuffled, so that a step seldom holds one text twice, and padded with zeros to [steps, size, ...]."""
    steps = np.zeros((max(-(-len(groups) // size), 1), size, *groups.shape[1:]), np.int32)
    groups.take(
        random.permutation(len(groups)), 0, steps.reshape(-1, *groups.shape[1:])[: len(groups)], "clip"
    )
    return steps


def spans(entries: np.ndarray, window: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Ids and owners [steps, spans, span]. Pairs across a cut are lost, so the cuts move in every epoch."""
    span = 32 * -(-window // 6)
    shift = int(random.integers(span))
    padded = np.pad(entries, [(shift, -(shift + len(entries)) % span), (0, 0)])
    steps = _in_steps(padded.reshape(-1, span, 2), max(STEP_WORDS // span, 1), random)
    return np.ascontiguousarray(steps[..., 0]), np.ascontiguousarray(steps[..., 1])


def bags(entries: np.ndarray, size: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Ids [steps, bags, size] that share an owner, and those owners [steps, bags]."""
    ids, owners = entries.T
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    lengths = np.diff(starts, append=len(ids))
    counts = -(-lengths // size)
    groups = np.zeros((counts.sum(), size + 1), np.int32)
    places = segments.spans(size * (np.cumsum(counts) - counts), lengths)
    groups.ravel()[places + places // size] = ids
    groups[:, size] = np.repeat(owners[starts], counts)
    steps = _in_steps(groups, STEP_WORDS // size, random)
    return np.ascontiguousarray(steps[..., :size]), np.ascontiguousarray(steps[..., size])


def noise_for(ids: np.ndarray, noise: Noise, random: np.random.Generator) -> np.ndarray:
    """[steps, spans, draws] for ids [steps, spans, span]."""
    return noise.draw((*ids.shape[:2], int(NOISE_SHARE * ids.shape[2])), random)
