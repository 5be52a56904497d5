"""Binary trees over a vocabulary, as paths [words, depth].

A path lists the nodes above a word, numbered from 1 and negative where it turns left, and then zeros.
"""

import heapq

import numpy as np

_SMALLEST_SHARE = 0.25  # of a node's words that either side gets, which bounds the depth


def _paths(choices: np.ndarray) -> np.ndarray:
    """`choices` holds the signed node above each word, and then above each node."""
    words = (len(choices) + 1) // 2
    levels = [choices[:words]]
    while (above := np.where(levels[-1], choices[words + np.abs(levels[-1]) - 1], 0)).any():
        levels.append(above)
    return np.stack(levels, 1)


def huffman_paths(counts: np.ndarray) -> np.ndarray:
    """Frequent words lie near the root."""
    words = len(counts)
    heap = [(max(count, 1), leaf) for leaf, count in enumerate(counts.tolist())]
    heapq.heapify(heap)
    choices = np.zeros(2 * words - 1, np.int64)
    for node in range(1, words):
        (left_count, left), (right_count, right) = heapq.heappop(heap), heapq.heappop(heap)
        choices[left], choices[right] = -node, node
        heapq.heappush(heap, (left_count + right_count, words + node - 1))
    return _paths(choices)


def _halves(vectors: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    """Weighted 2-means, from the principal direction."""
    centred = vectors - weights @ vectors / weights.sum()
    direction = centred[np.argmax(weights * np.square(centred).sum(1))]
    for _ in range(4):
        direction = (weights * (centred @ direction)) @ centred
        direction /= np.linalg.norm(direction) + 1e-30
    least = max(int(_SMALLEST_SHARE * len(vectors)), 1)
    for _ in range(3):
        order = np.argsort(centred @ direction, kind="stable")
        masses, sums = np.cumsum(weights[order]), np.cumsum(weights[order, None] * centred[order], 0)
        cuts = slice(least - 1, len(order) - least)
        gains = np.square(sums[cuts]).sum(1) / (masses[cuts] * (masses[-1] - masses[cuts]))
        cut = least + int(gains.argmax())
        direction = -sums[cut - 1]
    return np.split(order, [cut])


def clustered_paths(vectors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Words with like vectors lie close together, which makes each choice easier (Mnih and Hinton 2009)."""
    words, weights = len(counts), np.sqrt(counts + 1.0)
    choices, node = np.zeros(2 * words - 1, np.int64), 0
    waiting = [(np.arange(words), 0)]
    while waiting:
        members, above = waiting.pop()
        if len(members) == 1:
            choices[members[0]] = above
            continue
        node += 1
        choices[words + node - 1] = above
        left, right = _halves(vectors[members], weights[members]) if len(members) > 2 else ([0], [1])
        waiting += [(members[left], -node), (members[right], node)]
    return _paths(choices)
