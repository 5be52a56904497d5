"""A text file read in blocks, any number of times, since it may be larger than memory."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from wordzoo.errors import UserError
from wordzoo.files import (
    END_OF_FILE,
    Decoder,
    detect_encoding,
    known_encoding,
    open_binary,
    wide_encoding,
    without_marks,
)

BLOCK_BYTES = 2**18
SAMPLE_BYTES = 2**16
LONGEST_LINE = 1_000_000
MOST_CONTROLS = 0.02  # compressed bytes have five times as many
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")


class TextFile:
    """LF and CRLF end lines. A lone CR does only where the file opens with no LF."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        if not path.is_file():
            raise UserError(f"{path} is a pipe or device, which cannot be read twice: save it to a file.")
        self.path = path
        self._warns = True  # once, however often the file is read
        with open_binary(path) as stream:
            start = stream.read(SAMPLE_BYTES)
        self._encoding = known_encoding(encoding) if encoding else wide_encoding(start)
        text = without_marks(start.decode(self._encoding or "utf-8", "replace")).removesuffix(END_OF_FILE)
        if len(_CONTROL.findall(text)) > max(MOST_CONTROLS * len(text), 1):
            raise UserError(
                f"{path} is not text: unpack it if it is an archive, or name its encoding with --encoding."
            )
        self._line_end = "\r" if "\r" in text and "\n" not in text else "\n"
        lines = [line.removesuffix("\r") for line in text.split(self._line_end)]
        whole = lines[:-1] if len(start) == SAMPLE_BYTES and len(lines) > 1 else lines
        # Enough to tell the format, though letters outside ASCII may be wrong.
        self.opening = [line for line in whole if line.strip()]

    def lines(self) -> Iterator[str]:
        """Without their ends. One longer than `LONGEST_LINE` comes in pieces, cut at spaces."""
        return chain.from_iterable(self._lines_by_block())

    def parts(self, size: int) -> Iterator[str]:
        """The text in parts of whole lines, ended by LF. All but the last have about `size` characters."""
        held: list[str] = []
        count = 0
        for block in self._blocks():
            count += len(block)
            if count >= size and (end := block.rfind(self._line_end) + 1):
                yield self._with_lf("".join([*held, block[:end]]))
                held, count, block = [], len(block) - end, block[end:]
            held.append(block)
        if rest := "".join(held).removesuffix(END_OF_FILE):
            yield self._with_lf(rest)

    def _with_lf(self, text: str) -> str:
        return without_marks(text.replace("\r\n", "\n").replace(self._line_end, "\n"))

    def _lines_by_block(self) -> Iterator[list[str]]:
        pending = ""
        for block in self._blocks():
            lines = self._with_lf(pending + block).split("\n")
            # Blocks are shorter than the limit, so only a line that spans them can pass it.
            while len(lines[0]) > LONGEST_LINE:
                space = lines[0].rfind(" ", 1, LONGEST_LINE + 1)
                yield [lines[0][: space if space > 0 else LONGEST_LINE]]
                lines[0] = lines[0][space + 1 if space > 0 else LONGEST_LINE :]
            pending = lines.pop()
            yield lines
        if pending := pending.removesuffix(END_OF_FILE):
            yield [pending]

    def _blocks(self) -> Iterator[str]:
        decoder = None
        with open_binary(self.path) as stream:
            while block := stream.read(BLOCK_BYTES):
                if self._encoding is None:
                    if block.isascii():
                        yield block.decode("ascii")
                        continue
                    block += stream.read(SAMPLE_BYTES)
                    self._encoding = detect_encoding(_sample(block), str(self.path))
                decoder = decoder or Decoder(self._encoding, str(self.path), self._warns)
                yield decoder.decode(block)
                self._warns = decoder.warns
        if decoder:
            yield decoder.decode(b"", final=True)


def _sample(block: bytes) -> bytes:
    """The bytes around the first that is not ASCII, ending on a whole character."""
    first = len(block) - len(block.lstrip(bytes(range(128))))
    sample = block[max(first - SAMPLE_BYTES // 4, 0) : first + SAMPLE_BYTES]
    if len(block) < first + SAMPLE_BYTES:
        return sample
    return sample[: codecs.utf_8_decode(sample, "replace", False)[1]]
