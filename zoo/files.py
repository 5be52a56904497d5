"""File plumbing shared by readers and writers: gzip, text encodings and atomic replacement."""

import codecs
import gzip
import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from wordzoo.errors import UserError

GZIP_SIGNATURE = b"\x1f\x8b"
BYTE_ORDER_MARK = "\ufeff"
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Left to choose among all code pages, the detector reads short Western files as Central European.
# The first that fits wins, since its own ranking can put Windows-1252 before valid UTF-8.
DETECTED_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ANY_CHAOS = 1000.0  # valid UTF-8 counts however odd its characters
GARBLED_CHAOS = 1.0  # from here on, the bytes are some other code page


def format_suffix(path: Path) -> str:
    """The lower-case extension under any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """A file's bytes, unzipped on the way if it is gzipped."""
    try:
        with path.open("rb") as stream:
            zipped = stream.peek(2).startswith(GZIP_SIGNATURE)
            yield cast(BinaryIO, gzip.GzipFile(fileobj=stream) if zipped else stream)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UserError(f"{path} is a truncated or damaged gzip file.") from error
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def read_bytes(path: Path) -> bytes:
    """All of a file, gzipped or not."""
    with open_binary(path) as stream:
        return stream.read()


def decode(data: bytes, origin: str, encoding: str | None = None) -> str:
    """Text without its byte-order mark. `origin` names the bytes in messages."""
    encoding = encoding or detect_encoding(data, origin)
    try:
        return data.decode(encoding).removeprefix(BYTE_ORDER_MARK)
    except LookupError as error:
        raise UserError(f"--encoding={encoding} is not a known text encoding.") from error
    except UnicodeError as error:
        raise UserError(f"{origin} is not {encoding} text: name its encoding with --encoding.") from error


def detect_encoding(data: bytes, origin: str) -> str:
    """The encoding of a file's bytes, or of a sample that ends on a whole character."""
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data, cp_isolation=DETECTED_ENCODINGS, threshold=ANY_CHAOS, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: DETECTED_ENCODINGS.index(match.encoding), default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos >= GARBLED_CHAOS):
        raise UserError(
            f"{origin} is not UTF-8, UTF-16 or Windows-1252 text: name its encoding with --encoding."
        )
    if match.encoding == "cp1252" and not data.isascii():
        logging.getLogger("wordzoo").warning("Reading %s as Windows-1252; --encoding changes that.", origin)
    return match.encoding


def split_lines(text: str) -> list[str]:
    """Lines ended by LF or CRLF. `str.splitlines` would also cut at characters that occur inside texts."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.touch()
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
