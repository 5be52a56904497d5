"""Counting the tokens of a corpus of any size."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from wordzoo.text.tokenizer import Splitter, as_tensor, chunks, tokenize, traced
from wordzoo.threads import mapped

MOST_TOKENS = 3_000_000  # different ones that are counted at once


class Chunk(NamedTuple):
    """Some texts, tokenised."""

    distinct: list[bytes]
    positions: np.ndarray  # [tokens], in `distinct`
    lengths: np.ndarray  # [texts]

    def documents(self) -> list[list[str]]:
        words = np.array([word.decode() for word in self.distinct], object)[self.positions]
        return [own.tolist() for own in np.split(words, np.cumsum(self.lengths)[:-1])]


def tokenized(texts: Iterable[str], split: Splitter) -> Iterator[Chunk]:
    graph = traced(split)

    def chunk_of(batch: list[str]) -> Chunk:
        words = graph(as_tensor(batch))
        distinct, positions = tf.unique(words.tokens)
        return Chunk(distinct.numpy().tolist(), positions.numpy(), words.lengths.numpy())

    return mapped(chunk_of, chunks(texts))


def tally(parts: Iterable[Chunk]) -> Counter[str]:
    """Past `MOST_TOKENS`, the rarer half so far is forgotten, as word2vec does."""
    counts: dict[bytes, int] = {}
    floor = 0
    for chunk in parts:
        for token, count in zip(chunk.distinct, np.bincount(chunk.positions).tolist(), strict=True):
            counts[token] = counts.get(token, 0) + count
        if len(counts) > MOST_TOKENS:
            median = int(np.median(np.fromiter(counts.values(), np.int64)))
            counts = {token: count for token, count in counts.items() if count > median}
            floor += median
    if floor:
        logging.getLogger("wordzoo").info(
            "There are over %s different tokens, so a count can be short by up to %d.",
            f"{MOST_TOKENS:,}",
            floor,
        )
    return Counter({token.decode(errors="replace"): count for token, count in counts.items()})


def count_words(texts: Iterable[str], split: Splitter = tokenize) -> Counter[str]:
    """How often each token occurs."""
    return tally(tokenized(texts, split))


def frequent(counts: Mapping[str, int], min_count: int, limit: int) -> list[str]:
    """The commonest first."""
    words = [word for word, count in counts.items() if count >= min_count]
    return sorted(words, key=lambda word: (-counts[word], word))[:limit]
