"""Lexicons: words, each with its neighbours."""

import logging
import re
from collections.abc import Iterable, Mapping
from typing import Any

from wordzoo.datasets.file_lists import files_in, paths_of
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.sources import is_named_set
from wordzoo.datasets.word_rows import Cells, read_word_rows
from wordzoo.errors import UserError

_HEADER = re.compile(
    r"(head ?)?(word|term)( ?1)?(\t(neighbou?rs?|synonyms?|related|word(?=[ _]?\d))[ _]?\d*)+", re.IGNORECASE
)


def read_lexicon(path: Any, options: ReadOptions | None = None) -> dict[str, list[str]]:
    """From `word neighbour ...` lines, or a mapping. Lines with the same first word are merged."""
    if is_named_set(path):
        raise UserError(f"{path} is not a lexicon: give a file with a word and its neighbours on each line.")
    rows = _rows_of_mapping(path) if isinstance(path, Mapping) else _rows_of_files(path, options)
    merged: dict[str, list[str]] = {}
    for word, *neighbours in rows:
        merged.setdefault(word, []).extend(filter(None, neighbours))
    if not any(merged.values()):
        raise UserError(f"No word of {'the lexicon' if isinstance(path, Mapping) else path} has a neighbour.")
    return {word: list(dict.fromkeys(neighbours)) for word, neighbours in merged.items()}


def _rows_of_mapping(lexicon: Mapping[Any, Any]) -> Iterable[Cells]:
    for word, neighbours in lexicon.items():
        if not isinstance(neighbours, Iterable):
            raise UserError(f"The neighbours of {word!r} must be a list of words.")
        listed = sorted(neighbours) if isinstance(neighbours, set | frozenset) else neighbours
        yield [str(word), *([listed] if isinstance(listed, str) else map(str, listed))]


def _rows_of_files(source: Any, options: ReadOptions | None) -> Iterable[Cells]:
    for file in (file for path in paths_of(source) for file in files_in(path)):
        found = read_word_rows(file, options or ReadOptions(), lambda cells: len(cells) > 1)
        rows = found.rows
        first = next((number for number, cells in rows.items() if len(cells) > 1), 0)
        # Between spaces, `word synonym` is an entry like any other.
        has_header = first and found.separator != " " and _HEADER.fullmatch("\t".join(rows[first]))
        if has_header:
            logging.getLogger("wordzoo").warning("Taking line %d of %s as a header.", first, file)
        for number, cells in rows.items():
            if not cells[0]:
                raise found.misfit(number, "a word and its neighbours: its first cell is empty")
            if not has_header or (number > first and cells != rows[first]):
                yield cells
