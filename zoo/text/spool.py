"""A corpus tokenised once and kept on disk, so that it may be larger than memory."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from wordzoo.text.counting import Chunk, tally, tokenized
from wordzoo.text.tokenizer import Splitter

PIECE = 2048  # entries that are read together


class Stream:
    """Entries of two numbers: a token's id, and its owner, which is usually the number of its text."""

    def __init__(self, words: int, folder: Path | None) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115  (it has no name, and ends with us)
        self.counts = np.zeros(words, np.int64)
        self.size = 0

    @property
    def pieces(self) -> int:
        return -(-self.size // PIECE)

    def append(self, ids: np.ndarray, owners: np.ndarray) -> None:
        self._file.write(np.stack([ids, owners], 1).astype(np.int32).tobytes())
        self._file.flush()
        np.add.at(self.counts, ids, 1)
        self.size += len(ids)

    def read(self, pieces: Iterable[int]) -> np.ndarray:
        """int32 [entries, 2]. Several threads may read at once."""
        data = b"".join(os.pread(self._file.fileno(), 8 * PIECE, 8 * PIECE * int(piece)) for piece in pieces)
        return np.frombuffer(data, np.int32).reshape(-1, 2)


class Spool:
    """Holds the tokens until their counts have decided the vocabulary."""

    def __init__(self, texts: Iterable[str], split: Splitter, folder: Path | None) -> None:
        self._folder, self._chunks, self.texts = folder, 0, 0
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.counts = tally(self._written(tokenized(texts, split)))

    def _written(self, parts: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in parts:
            spelled = np.frombuffer(b"\n".join(chunk.distinct), np.uint8)
            narrow = chunk.positions.astype(np.min_scalar_type(len(chunk.distinct)))
            for array in (spelled, narrow, chunk.lengths):
                np.save(self._file, array, allow_pickle=False)
            self._chunks += 1
            self.texts += len(chunk.lengths)
            yield chunk

    def stream(self, words: Sequence[str]) -> Stream:
        """Word i has id i + 1, and texts count from 1. Other words are left out."""
        known = {word.encode(): number for number, word in enumerate(words, 1)}
        stream, first = Stream(len(words) + 1, self._folder), 1
        self._file.seek(0)
        for _ in range(self._chunks):
            spelled, positions, lengths = (np.load(self._file, allow_pickle=False) for _ in range(3))
            ids = np.array([known.get(token, 0) for token in spelled.tobytes().split(b"\n")])[positions]
            owners = np.repeat(np.arange(first, first + len(lengths)), lengths)
            stream.append(ids[ids > 0], owners[ids > 0])
            first += len(lengths)
        return stream
