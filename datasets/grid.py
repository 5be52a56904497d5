"""Finding the table in a grid of cells, which may have a title, blank rows or no header."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest

from wordzoo.datasets.clues import LONGEST_NAME, TEXT_NAMES, USUAL_NAMES, Profile, is_number, name_key
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.table import Table
from wordzoo.errors import UserError

Row = Sequence[str]
# Gives the row where a table starts, and whether that is a header.
StartFinder = Callable[[str, list[Row], ReadOptions], tuple[int, bool]]
HEADER_SEARCH_ROWS = 20
LONGEST_NAME_WORDS = 4
MOST_COLUMNS = 16_384  # as in Excel; more are the commas of one long text
LONGEST_TITLE_ROWS = 5  # above a single column, where nothing else tells a title from a text

log = logging.getLogger("wordzoo")


def table_of_grid(origin: str, grid: Sequence[Row], options: ReadOptions, find_start: StartFinder) -> Table:
    """The table in rows of stripped cells."""
    return next(tables_of_grid(origin, iter([grid]), options, find_start))


def tables_of_grid(
    origin: str, parts: Iterator[Sequence[Row]], options: ReadOptions, find_start: StartFinder
) -> Iterator[Table]:
    """A table for each part of a grid. The first part decides the columns."""
    grid = next(parts, ())
    filled = [number for number, row in enumerate(grid) if any(row)]
    if not filled:
        yield Table(origin, [], [])
        return
    rows = [grid[number] for number in filled]
    check_width(origin, rows[:HEADER_SEARCH_ROWS])
    start, has_header = find_start(origin, rows, options)
    if start:
        log.warning("Skipped %d title row(s) at the top of %s.", start, origin)
    header = rows[start] if has_header else ()
    width = len(header) or Counter(map(len, rows[start:])).most_common(1)[0][0]
    above, blanks = filled[start] + has_header, 0
    for part in chain([grid[above:]], parts):
        for number, row in enumerate(part, above + 1):
            if len(row) > width and any(row[width:]):
                raise UserError(
                    f"Row {number} of {origin} has {len(row)} fields where {width} are expected: "
                    "put quotes around texts that hold the separator."
                )
        above += len(part)
        if width == 1:
            # With no other column to tell by, a blank line is an empty text, unless it is among the last.
            body = [*[()] * blanks, *part]
            blanks = next((at for at, row in enumerate(reversed(body)) if row), len(body))
            del body[len(body) - blanks :]
        else:
            body = [row for row in part if any(row) and row != header]
            if header and (repeats := part.count(header)):
                log.warning("Skipped %d repeat(s) of the header in %s.", repeats, origin)
        columns = [[row[at] if at < len(row) else "" for row in body] for at in range(width)]
        yield Table(origin, list(header) or [""] * width, columns)


def check_width(origin: str, rows: Iterable[Row]) -> None:
    """Refuse rows that would take minutes to examine column by column."""
    if any(len(row) > MOST_COLUMNS for row in rows):
        raise UserError(
            f"A row of {origin} has over {MOST_COLUMNS:,} fields: "
            "put quotes around texts that hold the separator."
        )


def from_header(rows: list[Row]) -> list[Row]:
    """The rows from a usual header on, if even rows follow one, and otherwise all of them."""
    for at, row in enumerate(rows[:HEADER_SEARCH_ROWS]):
        is_header = (
            1 < len(row) <= MOST_COLUMNS
            and USUAL_NAMES.intersection(map(name_key, row))
            and not any(map(is_wordy, row))
        )
        if is_header and [len(below) for below in rows[at + 1 : at + 3]] == [len(row)] * 2:
            return rows[at:]
    return rows


def filled_cells(row: Row) -> int:
    """How many cells are not empty."""
    return sum(map(bool, row))


def sample_of(rows: list[Row]) -> list[Row]:
    """A few hundred rows, spread over all."""
    return rows[:: len(rows) // 500 | 1]


def is_wordy(cell: str) -> bool:
    """Whether a cell is too like a sentence to be a column's name."""
    return (
        len(cell) > LONGEST_NAME or len(cell.split()) > LONGEST_NAME_WORDS or cell.endswith((".", "!", "。"))
    )


def find_labelled_start(origin: str, rows: list[Row], options: ReadOptions) -> tuple[int, bool]:
    """Where the table starts, and whether that row is a header."""
    given = (*options.text_column, *options.label_column, *options.preferred_text, *options.preferred_label)
    asked = {name_key(name) for name in given if not name.isdecimal()}
    names = USUAL_NAMES | asked
    sample = sample_of(rows)
    has_columns = 2 * sum(filled_cells(row) > 1 for row in sample) >= len(sample)
    top = rows[:HEADER_SEARCH_ROWS]
    start = next((at for at, row in enumerate(top) if any(row[1:])), 0) if has_columns else 0
    for at in range(start, len(top)):
        known = [column for column, cell in enumerate(top[at]) if name_key(cell) in names]
        widest_yet = all(filled_cells(row) < filled_cells(top[at]) for row in top[:at])
        is_under_title = (
            not has_columns
            and at <= LONGEST_TITLE_ROWS
            and name_key(top[at][0]) in TEXT_NAMES[0] | asked
            and any(" " in row[0] for row in top[at + 1 :])
        )
        # A label may happen to be a usual name, such as `review`; unlike a name, it recurs.
        if (at == start or widest_yet or is_under_title or len(known) > 1) and any(
            not _recurs(top[at], column, rows[at + 1 :]) for column in known
        ):
            return at, True
    has_header = has_columns and _unlike_data(rows[start], rows[start + 1 :])
    if has_header:
        log.warning("Taking the first row of %s as column names: %s.", origin, ", ".join(rows[start]))
    return start, has_header


def _recurs(first: Row, column: int, body: list[Row]) -> bool:
    return any(len(row) > column and row[column] == first[column] and row != first for row in body)


def _unlike_data(first: Row, body: list[Row]) -> bool:
    """Whether a row of unfamiliar words names the columns below it."""
    if list(first) == [str(number) for number in range(len(first))]:
        return True  # what pandas writes for unnamed columns
    stands_out = False
    columns = zip_longest(*sample_of(body), fillvalue="")
    for at, (cell, column) in enumerate(zip(first, columns, strict=False)):
        if not cell:
            continue
        profile = Profile.of(column)
        if is_number(cell) or _recurs(first, at, body):
            return False
        if profile.numeric:
            return True
        if is_wordy(cell):
            return False
        stands_out = stands_out or profile.repeats
    return stands_out
