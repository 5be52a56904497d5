"""File plumbing shared by readers and writers: gzip, text encodings and atomic replacement."""

import codecs
import errno
import gzip
import logging
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, cast

from wordzoo.errors import UserError

GZIP_SIGNATURE = b"\x1f\x8b"
BYTE_ORDER_MARK = "\ufeff"
END_OF_FILE = "\x1a"  # Windows's `copy a+b` appends it
FULL_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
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
    """Text without byte-order marks. `origin` names the bytes in messages."""
    found = known_encoding(encoding) if encoding else detect_encoding(data, origin)
    try:
        text = (
            Decoder(found, origin).decode(data, True)
            if found == "utf-8" and not encoding
            else data.decode(found)
        )
    except UnicodeError as error:
        raise UserError(f"{origin} is not {found} text: name its encoding with --encoding.") from error
    return without_marks(text).removesuffix(END_OF_FILE)


def without_marks(text: str) -> str:
    """Files that were joined have a byte-order mark at the start of each."""
    return text.removeprefix(BYTE_ORDER_MARK).replace(f"\n{BYTE_ORDER_MARK}", "\n")


def _as_western(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("wordzoo_western", _as_western)


class Decoder:
    """Bytes to text, block by block. What is not UTF-8 among UTF-8 was mostly pasted from a Windows file."""

    def __init__(self, encoding: str, origin: str, warns: bool = True) -> None:
        self._encoding, self._origin, self.warns = encoding, origin, warns
        self._decoder = codecs.getincrementaldecoder(encoding)()

    def decode(self, block: bytes, final: bool = False) -> str:
        state = self._decoder.getstate()
        try:
            return self._decoder.decode(block, final)
        except UnicodeError as error:
            if not isinstance(error, UnicodeDecodeError) or self._decoder.errors != "strict":
                raise UserError(
                    f"{self._origin} is not {self._encoding} text: name its encoding with --encoding."
                ) from error
        is_utf8 = codecs.lookup(self._encoding).name.startswith("utf-8")
        if self.warns:
            self.warns = False
            logging.getLogger("wordzoo").warning(
                "Reading the bytes of %s that are not %s as %s; --encoding names another encoding.",
                self._origin,
                self._encoding,
                "Windows-1252" if is_utf8 else "U+FFFD",
            )
        self._decoder.setstate(state)
        self._decoder.errors = "wordzoo_western" if is_utf8 else "replace"
        return self.decode(block, final)


def known_encoding(encoding: str) -> str:
    """The name that a user gave, if it is that of a text encoding."""
    try:
        "a".encode(encoding)
    except LookupError as error:
        raise UserError(f"--encoding={encoding} is not a known text encoding.") from error
    return encoding


def wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32, where a file's first bytes show it."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # With no mark, Latin letters in UTF-16 would pass for UTF-8 with NULs between them.
    for name, high, low in (("le", start[1:200:2], start[:200:2]), ("be", start[:200:2], start[1:200:2])):
        if 2 * high.count(0) > max(len(high), 2) and 0 not in low:
            return f"utf-16-{name}"
    return None


def detect_encoding(data: bytes, origin: str) -> str:
    """The encoding of a file's bytes, or of a sample that ends on a whole character."""
    if wide := wide_encoding(data):
        return wide
    if _is_mostly_utf8(data):
        return "utf-8"
    from charset_normalizer import from_bytes

    # Left to choose among all code pages, the detector reads short Western files as Central European.
    if not from_bytes(data, cp_isolation=["cp1252"], threshold=GARBLED_CHAOS, preemptive_behaviour=False):
        raise UserError(
            f"{origin} is not UTF-8, UTF-16 or Windows-1252 text: name its encoding with --encoding."
        )
    # Other code pages of Latin letters can pass too, and only a reader can tell.
    words = (
        repr(word[:40].decode("cp1252", "replace")) for word in data[:1_000_000].split() if not word.isascii()
    )
    logging.getLogger("wordzoo").warning(
        "Reading %s as Windows-1252; if %s looks wrong, name its encoding with --encoding.",
        origin,
        " or ".join(islice(words, 2)) or "a word",
    )
    return "cp1252"


def _is_mostly_utf8(data: bytes) -> bool:
    """One cut or pasted character must not turn every other accent into two wrong ones."""
    if data.isascii():
        return True
    text = data.decode("utf-8", "replace")
    invalid = text.count("\ufffd") - data.count("\ufffd".encode())
    return not invalid or len(text) - len(text.encode("ascii", "ignore")) > 2 * invalid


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
    except OSError as error:
        if error.errno not in FULL_DISK:
            raise
        raise UserError(f"Cannot write {path}: {os.strerror(error.errno or 0)}.") from error
    finally:
        draft.unlink(missing_ok=True)
