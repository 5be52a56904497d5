"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from wordzoo.errors import UserError

Dialect = tuple[str, str | None]  # separator and quote
# The earlier wins a tie.
DIALECTS: list[Dialect] = [(separator, quote) for quote in "\"'" for separator in "\t;,|"] + [("\t", None)]
ONE_COLUMN: Dialect = (",", '"')
SAMPLED_ROWS = 300
SAMPLED_CHARACTERS = 1_000_000
LEAST_EVENNESS = 1 / 3  # below this, the separators are just punctuation
LARGEST_FIELD = 2**31 - 1
# As in `"Great" it is not`, which marks a TSV file written without quoting.
_QUOTATION_OPENS_FIELD = re.compile(r'[\t\n]"[^"\t\n]+"[^"\t\n]')


def read_grid(origin: str, text: str) -> list[tuple[str, ...]]:
    """The rows of a delimited file, with stripped cells."""
    csv.field_size_limit(LARGEST_FIELD)
    lines = io.StringIO(text, newline=None)
    # csv.Sniffer takes the commas and apostrophes of prose for separators and quotes.
    evenness = {
        dialect: _evenness(_reader(lines, dialect)) for dialect in DIALECTS if _is_plausible(dialect, text)
    }
    dialect = max(evenness, key=evenness.__getitem__)
    if evenness[dialect] < LEAST_EVENNESS:
        dialect = ONE_COLUMN
    elif dialect[0] == "\t" and _QUOTATION_OPENS_FIELD.search(text):
        dialect = ("\t", None)
    reader = _reader(lines, dialect)
    rows: list[tuple[str, ...]] = []
    lines_read = 0
    try:
        for row in reader:
            rows.append(tuple(map(str.strip, row)))
            lines_read = reader.line_num
    except csv.Error as error:
        raise UserError(
            f"The row on line {lines_read + 1} of {origin} has an unclosed or stray quote: "
            "close it, and double any quote inside a quoted text."
        ) from error
    return rows


def _is_plausible(dialect: Dialect, text: str) -> bool:
    """Apostrophes must open more fields than double quotes do, or choosing them would hide a broken quote."""
    separator, quote = dialect
    opening = "\n" + text[:SAMPLED_CHARACTERS]
    opened = {mark: opening.count(separator + mark) + opening.count("\n" + mark) for mark in "'\""}
    return quote != "'" or opened["'"] > opened['"']


def _reader(lines: io.StringIO, dialect: Dialect) -> Any:
    lines.seek(0)
    separator, quote = dialect
    return csv.reader(lines, delimiter=separator, quotechar=quote, strict=True, skipinitialspace=True)


def _evenness(reader: Iterator[list[str]]) -> float:
    """The share of the first rows that have the commonest number of fields above one."""
    widths: Counter[int] = Counter()
    try:
        for row in islice(filter(None, reader), SAMPLED_ROWS):
            widths[len(row)] += 1
    except csv.Error:
        widths[0] += 1
    return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)
