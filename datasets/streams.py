"""Lines from a pipe, each handed on as soon as it arrives."""

from collections.abc import Iterable, Iterator

from wordzoo.files import BYTE_ORDER_MARK, Decoder, known_encoding, wide_encoding


def stream_lines(stream: Iterable[bytes], encoding: str | None) -> Iterator[str]:
    """Invalid bytes are no error, because one bad line must not stop a pipeline."""
    for line in _lines(_decoded(stream, encoding)):
        yield line.removeprefix(BYTE_ORDER_MARK).removesuffix("\r")


def _decoded(stream: Iterable[bytes], encoding: str | None) -> Iterator[str]:
    decoder = None
    for chunk in stream:
        decoder = decoder or Decoder(known_encoding(encoding or wide_encoding(chunk) or "utf-8"), "the input")
        yield decoder.decode(chunk)
    if decoder:
        yield decoder.decode(b"", final=True)


def _lines(pieces: Iterable[str]) -> Iterator[str]:
    """LF ends a line, or CR in input with no LF. In UTF-16, a piece need not end with its line."""
    pending, has_lf = "", False
    for piece in pieces:
        *complete, pending = (pending + piece).split("\n")
        has_lf |= bool(complete)
        yield from complete
    if pending.removeprefix(BYTE_ORDER_MARK):
        yield from [pending] if has_lf else pending.removesuffix("\r").split("\r")
