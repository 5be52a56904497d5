"""TMX translation memories."""

from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.table import Table
from wordzoo.datasets.units import table_of_units
from wordzoo.errors import UserError
from wordzoo.files import decode, open_binary

TMX_SUFFIX = ".tmx"
MARKUP_CODES = frozenset({"bpt", "ept", "ph", "it", "ut"})  # these hold the original format's tags, not text


def read_tmx(path: Path, options: ReadOptions) -> Table:
    """A column a language. Expat is used bare, since ElementTree cannot be told to refuse entities."""
    memory = _Memory(path)
    with open_binary(path) as stream:
        try:
            if options.encoding:
                memory.parser.Parse(decode(stream.read(), str(path), options.encoding), True)
            else:
                memory.parser.ParseFile(stream)
        except UserError:
            raise
        except (expat.ExpatError, ValueError, LookupError) as error:
            is_encoding = not isinstance(error, expat.ExpatError) or "encoding" in str(error)
            hint = ": name its encoding with --encoding" if is_encoding else ""
            raise UserError(f"{path} is not readable XML ({error}){hint}.") from error
    return table_of_units(str(path), memory.units, options, memory.source_language)


class _Memory:
    """Collects units as the parser meets them."""

    def __init__(self, path: Path) -> None:
        self.units: list[list[tuple[str, str]]] = []
        self.source_language = ""
        self._path = path
        self._language = ""
        self._pieces: list[str] | None = None  # of the open segment
        self._open_codes = 0
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._entity

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "seg":
            if not (self.units and self._language):
                self._refuse("has a segment with no <tu> or no language")
            self._pieces = []
        elif name == "tuv":
            self._language = attributes.get("xml:lang") or attributes.get("lang", "")
        elif name == "tu":
            self.units.append([])
        elif name in MARKUP_CODES:
            self._open_codes += 1
        elif name == "header":
            self.source_language = attributes.get("srclang", "")

    def _end(self, name: str) -> None:
        if name == "seg" and self._pieces is not None:
            self.units[-1].append((self._language, "".join(self._pieces)))
            self._pieces = None
        elif name in MARKUP_CODES:
            self._open_codes -= 1

    def _text(self, text: str) -> None:
        if self._pieces is not None and not self._open_codes:
            self._pieces.append(text)

    def _entity(self, name: str, *_: object) -> None:
        self._refuse(f"has the entity {name!r}, which is never expanded: write its text in its place")

    def _refuse(self, cause: str) -> NoReturn:
        raise UserError(f"Line {self.parser.CurrentLineNumber} of {self._path} {cause}.")
