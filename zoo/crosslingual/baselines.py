"""Word translation from co-occurrence counts alone (Mikolov, Le and Sutskever 2013)."""

from collections.abc import Iterable

import numpy as np

from wordzoo.crosslingual.aligned import Supervision
from wordzoo.crosslingual.bitext import Bitext, BitextSettings, Texts
from wordzoo.errors import UserError
from wordzoo.vectors import WordVectors
from wordzoo.vectors.counted import count_pairs
from wordzoo.vectors.languages import Dictionary, answers_of, precisions

_WINDOW = 10
_MOST_ENTRIES = 2000  # of the seed dictionary, the commonest first


def _profiles(texts: Texts, size: int, anchors: np.ndarray) -> np.ndarray:
    """[ids, anchors]: log counts of each anchor near each word, as if the corpus had ten million words."""
    text, column = np.repeat(np.arange(texts.count), np.diff(texts.bounds)), np.full(size, -1)
    distinct, position = np.unique(anchors, return_inverse=True)
    column[distinct], counts = np.arange(len(distinct)), 0
    places = np.flatnonzero(column[texts.ids] >= 0)
    for gap in (gap for gap in range(-_WINDOW, _WINDOW + 1) if gap):
        own = places[(places + gap >= 0) & (places + gap < len(text))]
        own = own[text[own] == text[own + gap]]
        counts += count_pairs(texts.ids[own + gap], column[texts.ids[own]], (size, len(distinct)))
    return np.log1p(counts.toarray()[:, position] * np.float32(1e7 / len(text)))  # type: ignore[attr-defined]


def cooccurrence_translation(
    source_texts: Iterable[str], target_texts: Iterable[str], seed: Dictionary, test: Dictionary
) -> dict[str, float]:
    """A word is described by the words of the `seed` dictionary around it, which means the same in both."""
    bitext = Bitext(Supervision([], {"source": source_texts, "target": target_texts}), BitextSettings())
    source, target = bitext.by_language(np.arange(len(bitext.counts))[:, None]).values()
    known, answers = answers_of(source, target, seed), answers_of(source, target, test)
    if not known or not answers:
        raise UserError("The texts lack the words of the seed dictionary, or of the test.")
    anchors = np.array([(row, min(known[row])) for row in sorted(known)[:_MOST_ENTRIES]]).T
    left, right = (
        _profiles(texts, len(bitext.counts), own.matrix[rows, 0])[own.matrix[:, 0]]
        for texts, own, rows in zip(bitext.extra, (source, target), anchors, strict=True)
    )
    found = WordVectors(target.words, right).nearest(left[list(answers)], 5)[0]
    return precisions(found, answers) | {"covered": len(answers)}
