"""Vectors of several languages in one space, whose words are spelled as in `fr:chat`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from wordzoo.errors import UserError
from wordzoo.vectors.word_vectors import Neighbors, WordVectors, unit_rows

_HUBS = 10  # neighbours whose mean cosine CSLS takes off
_COMMON = 20_000  # source words among which those neighbours are sought

Dictionary = Sequence[tuple[str, str]]


def joined(by_language: Mapping[str, WordVectors]) -> WordVectors:
    words = [f"{language}:{word}" for language, own in by_language.items() for word in own.words]
    matrix = np.concatenate([own.matrix for own in by_language.values()]).astype(np.float32)
    vectors = WordVectors(words, matrix)
    vars(vectors)["languages"] = tuple(code for code, own in by_language.items() if len(own))  # even just one
    return vectors


def grouped(vectors: WordVectors) -> WordVectors:
    """With each language's words together."""
    return joined({language: vectors.of_language(language) for language in vectors.languages})


def by_rarity(vectors: WordVectors, centred: bool = False) -> WordVectors:
    """At lengths that grow as the idf does, going by each word's rank, so that a sum stands for a text."""
    lengths = np.log(np.arange(len(vectors)) + 2.0, dtype=np.float32) / 8
    units = (
        unit_rows(vectors.units - vectors.units.mean(0)) * vectors.matrix.any(1, keepdims=True)
        if centred
        else vectors.units
    )
    return WordVectors(vectors.words, units * lengths[:, None])


def csls(
    source: WordVectors, target: WordVectors, rows: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Target rows and cosines [rows, count] by 2 cos(x, y) − r(y), against hubs (Conneau et al. 2018)."""
    common = WordVectors(source.words[:_COMMON], source.matrix[:_COMMON])
    hubness = common.nearest(target.matrix, _HUBS)[1].mean(1)
    found, scores = target.nearest(source.matrix[rows], count, handicaps=hubness / 2)
    return found, scores + hubness[found] / 2


def translations(
    source: WordVectors, target: WordVectors, words: Sequence[str], count: int = 5
) -> list[Neighbors]:
    rows, cosines = (array.tolist() for array in csls(source, target, source.found(words), count))
    return [
        [(target.words[row], cosine) for row, cosine in zip(*own, strict=True)]
        for own in zip(rows, cosines, strict=True)
    ]


def alike_spelled(words: Sequence[str], candidates: Sequence[str], count: int) -> np.ndarray:
    """[words, count]: the candidates at the least edit distance, the earlier first."""
    parts = (
        process.cdist(
            words[at : at + 500],
            candidates,
            scorer=Levenshtein.distance,
            dtype=np.uint8,
            workers=-1,
            score_cutoff=99,
        )
        for at in range(0, len(words), 500)
    )
    return np.concatenate([np.argsort(part, 1, kind="stable")[:, :count].copy() for part in parts])


def answers_of(source: WordVectors, target: WordVectors, dictionary: Dictionary) -> dict[int, set[int]]:
    """The rows of each source word's translations, where both sides have vectors."""
    answers: dict[int, set[int]] = {}
    for word, translation in dictionary:
        if min(rows := (source.find(word), target.find(translation))) >= 0:
            answers.setdefault(rows[0], set()).add(rows[1])
    return answers


def precisions(found: np.ndarray, answers: dict[int, set[int]]) -> dict[str, float]:
    hits = np.array([np.isin(own, list(right)) for own, right in zip(found, answers.values(), strict=True)])
    return {"p_at_1": float(hits[:, 0].mean()), "p_at_5": float(hits[:, :5].any(1).mean())}


def score_dictionary(source: WordVectors, target: WordVectors, dictionary: Dictionary) -> dict[str, Any]:
    """Word translation among all the target's words, on the source words that are covered."""
    if not (answers := answers_of(source, target, dictionary)):
        raise UserError("The vectors have none of the dictionary's pairs; check its direction.")
    rows, words = np.array(list(answers)), [source.words[row] for row in answers]
    found = csls(source, target, rows, 5)[0]
    differing = {
        row: right
        for (row, right), word in zip(answers.items(), words, strict=True)
        if target.find(word) not in right
    }
    scores: dict[str, Any] = precisions(found, answers)
    if differing:
        scores["p_at_1_spelled_differently"] = precisions(found[np.isin(rows, list(differing))], differing)[
            "p_at_1"
        ]
    return scores | {
        "coverage": len(answers) / len({word for word, _ in dictionary}),
        "covered": len(answers),
        "candidates": len(target),
        "baseline": {"name": "edit distance", **precisions(alike_spelled(words, target.words, 5), answers)},
    }


def retrieval(left: np.ndarray, right: np.ndarray) -> float:
    """How often a text's nearest vector on the other side is its translation's, over both directions."""
    sides = [WordVectors([""] * len(side), unit_rows(side - side.mean(0))) for side in (left, right)]
    found = [other.nearest(own.matrix, 1)[0][:, 0] for own, other in (sides, sides[::-1])]
    return float(np.mean(np.array(found) == np.arange(len(left))))
