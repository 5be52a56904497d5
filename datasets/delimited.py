"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from wordzoo.datasets.clues import TEXT_NAMES, USUAL_NAMES, name_key
from wordzoo.datasets.grid import LONGEST_TITLE_ROWS, MOST_COLUMNS, Row, from_header
from wordzoo.errors import UserError

Dialect = tuple[str, str | None]  # separator and quote
# The earlier wins a tie.
DIALECTS: list[Dialect] = [(separator, quote) for quote in "\"'" for separator in "\t;,|"] + [("\t", None)]
PLAIN_CSV: Dialect = (",", '"')
ONE_COLUMN: Dialect = ("\ud801", '"')  # no decoded text holds a lone surrogate
Parts = Callable[[], Iterable[str]]  # a text in parts of whole lines, anew on each call
SAMPLED_ROWS = 300
SAMPLED_CHARACTERS = 1_000_000
LEAST_EVENNESS = 1 / 3  # below this, the separators are just punctuation
LARGEST_FIELD = 2**31 - 1
# As in `"Great" it is not`, which marks a TSV file written without quoting.
_QUOTATION_OPENS_FIELD = re.compile(r'[\t\n]"[^"\t\n]++"[^"\t\n]')
_QUOTE_LEAVES_FIELD = re.compile(r'[\t\n]"[^"\t\n]*+[\t\n]')
_EXCEL_HINT = re.compile(r'\A"?sep=(.?)"?$', re.MULTILINE)


def read_grid(origin: str, text: str) -> list[tuple[str, ...]]:
    """The rows of a delimited file, with stripped cells."""
    return list(stream_grid(origin, lambda: [text]))


def stream_grid(origin: str, parts: Parts) -> Iterator[tuple[str, ...]]:
    """The same rows, one by one."""
    csv.field_size_limit(LARGEST_FIELD)
    texts = iter(parts())
    first = _EXCEL_HINT.sub("", next(texts, ""))
    dialect = _dialect_of(first[: first.find("\n", SAMPLED_CHARACTERS) + 1 or None])
    if dialect[0] == "\t" and _has_bare_quotes(parts):
        dialect = ("\t", None)
    reader = _reader(chain([first], texts), dialect)
    lines_read = 0
    try:
        for row in reader:
            yield tuple(map(str.strip, row))
            lines_read = reader.line_num
    except csv.Error as error:
        raise UserError(
            f"The row on line {lines_read + 1} of {origin} has an unclosed or stray quote: "
            "close it, and double any quote inside a quoted text."
        ) from error


def _dialect_of(sample: str) -> Dialect:
    # csv.Sniffer takes the commas and apostrophes of prose for separators and quotes.
    tried = {dialect: _first_rows(sample, dialect) for dialect in DIALECTS if _is_plausible(dialect, sample)}
    evenness = {dialect: _evenness(from_header(rows)) for dialect, rows in tried.items()}
    dialect = max(evenness, key=evenness.__getitem__)
    if evenness[dialect] >= LEAST_EVENNESS:
        return ONE_COLUMN if _is_one_named_column(tried[dialect]) else dialect
    return PLAIN_CSV if _has_names(tried[PLAIN_CSV]) else ONE_COLUMN


def _has_names(rows: list[Row]) -> bool:
    return (
        bool(rows) and 1 < len(rows[0]) <= MOST_COLUMNS and not USUAL_NAMES.isdisjoint(map(name_key, rows[0]))
    )


def _is_one_named_column(rows: list[Row]) -> bool:
    """Where semicolons are the separator, Excel puts no quotes around the commas of a single column."""
    for at, row in enumerate(rows[: LONGEST_TITLE_ROWS + 1]):
        if len(row) != 1:
            break
        name, body = name_key(row[0]), rows[at + 1 :]
        # `Reviews` may also be the title of a table.
        if name in TEXT_NAMES[0] or (name in TEXT_NAMES[1] and any(len(own) == 1 for own in body[1:])):
            return not _has_names(from_header(body))
    return False


def _has_bare_quotes(parts: Parts) -> bool:
    """Whether a TSV file was written without quoting."""
    if any(_QUOTATION_OPENS_FIELD.search(f"\n{part}") for part in parts()):
        return True
    # Where each line is a whole row, a quote that opens in one must not swallow the next.
    return any(_QUOTE_LEAVES_FIELD.search(f"\n{part}") for part in parts()) and (
        len({line.count("\t") for part in parts() for line in part.split("\n") if line}) == 1
    )


def _is_plausible(dialect: Dialect, text: str) -> bool:
    """Apostrophes must open more fields than double quotes do, or choosing them would hide a broken quote."""
    separator, quote = dialect
    opening = "\n" + text[:SAMPLED_CHARACTERS]
    opened = {mark: opening.count(separator + mark) + opening.count("\n" + mark) for mark in "'\""}
    return quote != "'" or opened["'"] > opened['"']


def _reader(texts: Iterable[str], dialect: Dialect) -> Any:
    separator, quote = dialect
    lines = chain.from_iterable(io.StringIO(text, newline=None) for text in texts)
    return csv.reader(lines, delimiter=separator, quotechar=quote, strict=True, skipinitialspace=True)


def _first_rows(sample: str, dialect: Dialect) -> list[Row]:
    """A row that cannot be read is the last, and has no fields."""
    rows: list[Row] = []
    try:
        rows.extend(islice(filter(None, _reader([sample], dialect)), SAMPLED_ROWS))
    except csv.Error:
        rows.append(())
    return rows


def _evenness(rows: list[Row]) -> float:
    """The share of rows that have the commonest number of fields above one."""
    widths = Counter(map(len, rows))
    return max((count / len(rows) for width, count in widths.items() if 1 < width <= MOST_COLUMNS), default=0)
