"""Files with a few words a row, between tabs, commas or just spaces, or in a spreadsheet."""

import csv
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from wordzoo.datasets.binary_formats import read_sheet
from wordzoo.datasets.delimited import LARGEST_FIELD
from wordzoo.datasets.grid import HEADER_SEARCH_ROWS
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.paths import (
    DELIMITED_SUFFIXES,
    FORMAT_SUFFIXES,
    SPREADSHEET_SUFFIXES,
    read_mapping,
    read_path,
    true_suffix,
)
from wordzoo.datasets.text_file import TextFile
from wordzoo.errors import UserError
from wordzoo.files import read_bytes

Cells = list[str]
Fit = Callable[[Cells], bool]  # whether a row has the form that a reader expects
SEPARATORS = "\t;|, "  # the later are likelier to lie inside a cell
SAMPLED_LINES = 300
_DECIMAL_COMMA_AFTER_SPACE = re.compile(r"[^,]* [-+]?\d++,\d++\s*")


@dataclass(frozen=True)
class WordRows:
    """The rows that are not blank, by line number. None ends with an empty cell."""

    origin: str
    rows: dict[int, Cells]
    separator: str = ""
    header: Cells | None = None
    header_line: int = 0

    def from_first(self, fits: Fit, form: str) -> "WordRows":
        """Without any title or header above the first row that fits. `form` says in words what does."""
        top = list(self.rows)[:HEADER_SEARCH_ROWS]
        first = next((number for number in top if fits(self.rows[number])), None)
        if first is None:
            raise self.misfit(top[0], form)
        wide = [at for at in top if at < first and len(self.rows[at]) >= len(self.rows[first])]
        header_line = wide[-1] if wide and self.header is None else 0
        # A table that names its columns has no title, and what lies under a header is data.
        start = top[0] if self.header else header_line + 1 if header_line else first
        if skipped := [self.rows[at] for at in top if at < start and not self.rows[at][0].startswith("#")]:
            logging.getLogger("wordzoo").warning(
                "Taking %r in %s as a header or title.", " ".join(skipped[-1]).strip(), self.origin
            )
        rows = {number: cells for number, cells in self.rows.items() if number >= start}
        return replace(
            self, rows=rows, header=self.rows.get(header_line, self.header), header_line=header_line
        )

    def fitting(self, fits: Fit, form: str) -> "WordRows":
        """Also without comments and repeats of the header. Any other row must fit."""
        body = self.from_first(fits, form)
        for number, cells in body.rows.items():
            if not fits(cells) and cells != body.header and not cells[0].startswith("#"):
                raise self.misfit(number, form)
        return replace(body, rows={number: cells for number, cells in body.rows.items() if fits(cells)})

    def misfit(self, number: int, form: str) -> UserError:
        """The error for one row."""
        return UserError(f"Line {number} of {self.origin} is not {form}.")


def read_word_rows(path: Path, options: ReadOptions, fits: Fit) -> WordRows:
    """A text file is cut at the separator under which its rows fit."""
    suffix, separator, header = true_suffix(path), "", None
    if path.is_dir():
        raise UserError(f"{path} is a folder: give a file in it.")
    if suffix in SPREADSHEET_SUFFIXES:
        grid = [list(row) for row in read_sheet(str(path), read_bytes(path))]
    elif mapping := read_mapping(path, options):
        grid = [[word, *([own] if isinstance(own, str) else own)] for word, own in mapping.items()]
    elif suffix in FORMAT_SUFFIXES and suffix not in DELIMITED_SUFFIXES:
        table = read_path(path, options)
        header = table.names
        grid = [
            [part for cell in row for part in ((cell,) if isinstance(cell, str) else cell)]
            for row in zip(*table.columns, strict=True)
        ]
    else:
        csv.field_size_limit(LARGEST_FIELD)
        lines = list(TextFile(path, options.encoding).lines())
        separator = _separator(lines, fits)
        grid = [_cells(line, separator) for line in lines]
        for number, line in enumerate(lines, 1):
            if separator in ",;" and '"' in line and _unquoted(line, separator) is None:
                raise UserError(f"Line {number} of {path} has an unclosed or stray quote.")
    rows = {number: cells for number, row in enumerate(grid, 1) if (cells := _trimmed(row))}
    if not rows:
        raise UserError(f"{path} has no rows.")
    while not any(cells[0] for cells in rows.values()):
        rows = {number: cells[1:] for number, cells in rows.items()}
    return WordRows(str(path), rows, separator, header)


def _separator(lines: list[str], fits: Fit) -> str:
    filled = [line for line in lines if line.strip()]
    sample = filled[:: len(filled) // SAMPLED_LINES | 1]
    votes = {
        separator: sum(
            fits(_trimmed(_cells(line, separator)))
            for line in sample
            if separator in line and not (separator == "," and _DECIMAL_COMMA_AFTER_SPACE.fullmatch(line))
        )
        for separator in SEPARATORS
    }
    return next((separator for separator in SEPARATORS if 2 * votes[separator] > max(votes.values())), "\t")


def _cells(line: str, separator: str) -> Cells:
    """Each line is cut alone, because a quotation mark may be a word, and must not swallow the next rows."""
    if separator == " ":
        line = line.replace("\t", " ").strip("\r")
        # Among plain spaces, a no-break space is part of a word.
        return [cell for cell in line.split(" " if " " in line else "\xa0") if cell]
    cells = line.split(separator)
    unquoted = _unquoted(line, separator) if '"' in line else None
    if unquoted and (separator != "\t" or len(unquoted) == len(cells)):
        cells = unquoted
    return [cell.strip() for cell in cells]


def _unquoted(line: str, separator: str) -> Cells | None:
    try:
        return next(csv.reader([line.strip(" ")], delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error:
        return None


def _trimmed(cells: Cells) -> Cells:
    while cells and not cells[-1]:
        cells.pop()
    return cells
