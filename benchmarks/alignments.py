"""Alignment error rate on the Hansards pairs, of an English to French model and of the diagonal.

usage: python benchmarks/alignments.py RUN
"""

import sys

import harness

import wordzoo
from wordzoo.datasets import ReadOptions, read_gold_alignments

gold = read_gold_alignments(ReadOptions())


def error_rate(links: list[set[tuple[int, int]]]) -> str:
    """1 − (|A ∩ sure| + |A ∩ possible|) / (|A| + |sure|)  (Och and Ney 2003)"""
    right = sum(
        len(own & pair.sure) + len(own & pair.possible) for own, pair in zip(links, gold, strict=True)
    )
    return f"{1 - right / (sum(map(len, links)) + sum(len(pair.sure) for pair in gold)):.3f}"


aligned = wordzoo.load(sys.argv[1]).align(
    [" ".join(pair.source) for pair in gold], [" ".join(pair.target) for pair in gold]
)
diagonal = [
    {(int((place + 0.5) * len(pair.source) / len(pair.target)), place) for place in range(len(pair.target))}
    for pair in gold
]
rows = [
    ["attention", error_rate([set(map(tuple, own["links"])) for own in aligned])],
    ["diagonal", error_rate(diagonal)],
]
harness.show("Hansards", rows, ["links", "alignment error rate"])
