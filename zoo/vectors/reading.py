"""Streaming readers for word2vec text and binary, GloVe and fastText `.vec` files."""

import codecs
import io
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from wordzoo.errors import UserError
from wordzoo.files import open_binary, wide_encoding
from wordzoo.vectors.word_vectors import WordVectors

Wanted = Callable[[str], bool]
# A word with its float32 bytes, or with None if it is not wanted.
Entries = Iterator[tuple[str, bytes | None]]

BLOCK_BYTES = 1 << 16
FLOAT32 = np.dtype("<f4")
_HEADER = re.compile(rb"(\d+)[ \t]+(\d+)")
_NUMBER = re.compile(rb"[-+]?((\d++\.?\d*+|\.\d++)(e[-+]?\d++)?|nan|inf)", re.IGNORECASE)
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_OTHER_FORMATS = {
    b"\xba\x16\x4f\x2f": "a whole fastText model: give its .vec file",
    b"PK\x03\x04": "a zip archive: unpack it",
    b"\x80": "a pickle, which is unsafe to load: save it in word2vec format",
    b"\x93NUMPY": "a NumPy array, which has no words: save it in word2vec format",
}

log = logging.getLogger("wordzoo")


def read_vectors(path: str | os.PathLike[str], only: Wanted | None = None) -> WordVectors:
    """The vectors of a file, gzipped or not. Words that `only` rejects take no memory."""
    path = Path(path)
    with open_binary(path) as stream:
        promised, dimension, entries = _open_entries(path, stream, only or (lambda _: True))
        words: dict[str, None] = {}
        values = bytearray()
        count = repeats = garbled = 0
        for word, vector in entries:
            count += 1
            garbled += "\ufffd" in word
            if word in words:
                repeats += 1
            elif vector is not None:
                words[word] = None
                values += vector
    if promised is not None and count != promised:
        raise UserError(f"{path} holds {count:,} vectors, but its first line promises {promised:,}.")
    if garbled:
        log.warning("%d word(s) in %s are not UTF-8, so no text will match them.", garbled, path)
    if repeats:
        log.warning("Skipped %d repeated word(s) in %s; the first vector of each counts.", repeats, path)
    vectors = WordVectors(list(words), np.frombuffer(values, FLOAT32).reshape(-1, dimension))
    broken = np.flatnonzero(~np.isfinite(vectors.matrix).all(axis=1))
    if len(broken):
        raise UserError(f"The vector of {vectors.words[broken[0]]!r} in {path} is not finite.")
    return vectors


def _open_entries(path: Path, stream: BinaryIO, wanted: Wanted) -> tuple[int | None, int, Entries]:
    """The count that a header promises, the dimension, and the entries. Content decides the format."""
    start = stream.read(BLOCK_BYTES)
    for signature, advice in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise UserError(f"{path} is {advice}.")
    stream = io.BufferedReader(_Blocks(_as_utf8(start, stream)), BLOCK_BYTES)
    first, number = stream.readline(16 * BLOCK_BYTES).removeprefix(codecs.BOM_UTF8), 1
    while first.isspace():
        first, number = stream.readline(), number + 1
    header = _HEADER.fullmatch(first.strip())
    dimension = int(header[2]) if header else _trailing_numbers(first)
    if not dimension or b"\r" in first.rstrip():
        raise UserError(f"{path} does not start like a word2vec, GloVe or fastText .vec file.")
    if not header:
        return (
            None,
            dimension,
            _text_entries(path, enumerate(chain([first], stream), number), dimension, wanted),
        )
    opening = stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES)
    if _is_binary(opening, dimension):
        return int(header[1]), dimension, _binary_entries(path, opening, stream, dimension, wanted)
    lines = enumerate(chain(io.BytesIO(opening), stream), number + 1)
    return int(header[1]), dimension, _text_entries(path, lines, dimension, wanted)


def _as_utf8(start: bytes, rest: BinaryIO) -> Iterator[bytes]:
    """PowerShell's `>` saves text as UTF-16, and old Mac programs end lines with CR."""
    blocks: Iterator[bytes] = chain([start], iter(lambda: rest.read(BLOCK_BYTES), b""))
    if encoding := wide_encoding(start[:4]):
        return (text.encode() for text in codecs.iterdecode(blocks, encoding, "replace"))
    return (
        (block.replace(b"\r", b"\n") for block in blocks) if b"\r" in start and b"\n" not in start else blocks
    )


class _Blocks(io.RawIOBase):
    """Blocks of bytes as a stream."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._pending = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        pending = self._pending or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(pending))
        buffer[:size], self._pending = pending[:size], pending[size:]
        return size


def _trailing_numbers(line: bytes) -> int:
    fields = line.split()[1:]
    return next(
        (at for at, field in enumerate(reversed(fields)) if not _NUMBER.fullmatch(field)), len(fields)
    )


def _is_binary(opening: bytes, dimension: int) -> bool:
    """Raw floats all but never read as a line of numbers, nor as clean text."""
    if _trailing_numbers(opening.lstrip().partition(b"\n")[0]) >= max(dimension, 2):
        return False
    return bool(_CONTROL_BYTE.search(opening)) or "\ufffd" in opening.decode("utf-8", "replace")


def _text_entries(path: Path, lines: Iterable[tuple[int, bytes]], dimension: int, wanted: Wanted) -> Entries:
    for number, line in lines:
        # Splitting from the right leaves a token its spaces.
        token, *numbers = line.rsplit(None, dimension) or [b""]
        if not token:
            continue
        if len(numbers) == dimension - 1 and line.startswith((b" ", b"\t")) and _NUMBER.fullmatch(token):
            token, numbers = line[:1], [token, *numbers]  # the token is itself a space
        if len(numbers) != dimension or _ends_in_a_value(token):
            raise UserError(f"Line {number} of {path} is not a word and {dimension} numbers.")
        word = token.decode("utf-8", "replace")
        try:
            vector = np.array(numbers, FLOAT32).tobytes() if wanted(word) else None
        except ValueError as error:
            raise UserError(f"Line {number} of {path} has a value that is not a number.") from error
        yield word, vector


def _ends_in_a_value(token: bytes) -> bool:
    """Tells a line with too many numbers from a token such as `route 66`."""
    *start, last = token.split() or [b""]
    return bool(start) and b"." in last and _NUMBER.fullmatch(last) is not None


def _binary_entries(path: Path, buffer: bytes, stream: BinaryIO, dimension: int, wanted: Wanted) -> Entries:
    size = dimension * FLOAT32.itemsize
    position = 0
    while True:
        space = buffer.find(b" ", position)
        end = space + 1 + size
        if space >= 0 and end <= len(buffer):
            # Some writers end each vector with a line feed.
            word = buffer[position:space].lstrip(b"\n").decode("utf-8", "replace")
            yield word, buffer[space + 1 : end] if wanted(word) else None
            position = end
        elif block := stream.read(max(BLOCK_BYTES, len(buffer) - position)):
            buffer, position = buffer[position:] + block, 0
        elif buffer[position:].strip():
            raise UserError(f"{path} is truncated: it ends in the middle of a vector.")
        else:
            return
