"""Writing results as a table, in the format that the file's extension names."""

import csv
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from wordzoo.datasets.clues import is_number
from wordzoo.errors import UserError
from wordzoo.files import replacing

Row = dict[str, Any]
SHEET_ROWS = 1_048_576
SHEET_CELL_CHARACTERS = 32_767
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NEEDS_SHEET_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_rows(path: str | os.PathLike[str], rows: Iterable[Row]) -> None:
    """Write rows that share their keys. The file appears only once it is complete."""
    path = Path(path)
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise UserError(f"Cannot tell which format to write {path} in: end it with {', '.join(_WRITERS)}.")
    if path.is_dir():
        raise UserError(f"Cannot write {path}: it is a folder.")
    with replacing(path) as draft:
        write(draft, rows)


def _to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda array: array.tolist())


def _grid(rows: Iterable[Row]) -> Iterator[list[Any]]:
    """The header, then each row's values, with lists and dicts as JSON."""
    rows = iter(rows)
    first = next(rows, None)
    if first is None:
        return
    yield list(first)
    for row in chain([first], rows):
        if extra := row.keys() - first.keys():
            raise ValueError(f"A row has keys that the first row lacks: {sorted(extra)}")
        values = (row.get(name) for name in first)
        yield [_to_json(value) if isinstance(value, list | tuple | dict) else value for value in values]


def _write_delimited(path: Path, rows: Iterable[Row], separator: str) -> None:
    # Without the byte-order mark, Excel takes UTF-8 for a Windows code page.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=separator).writerows(map(_defused, row) for row in _grid(rows))


def _defused(value: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from running a text as a formula."""
    is_risky = isinstance(value, str) and len(value) > 1 and value.startswith(_FORMULA_STARTS)
    return f"'{value}" if is_risky and not is_number(value) else value


def _write_json_lines(path: Path, rows: Iterable[Row]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(_to_json(row) + "\n" for row in rows)


def _write_spreadsheet(path: Path, rows: Iterable[Row]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("results")

    def cell_of(value: Any, number: int) -> Any:
        if not isinstance(value, str):
            return value
        escaped = _NEEDS_SHEET_ESCAPE.sub(lambda match: f"_x{ord(match.group()):04X}_", value)
        if len(escaped) > SHEET_CELL_CHARACTERS:
            raise UserError(f"Row {number} has a text too long for an Excel cell: write .csv or .jsonl.")
        cell = WriteOnlyCell(sheet, escaped)
        cell.data_type = "s"  # never a formula or an error value
        return cell

    try:
        for number, row in enumerate(_grid(rows), 1):
            if number > SHEET_ROWS:
                raise UserError(f"An Excel sheet holds only {SHEET_ROWS:,} rows: write .csv or .jsonl.")
            sheet.append([cell_of(value, number) for value in row])
    finally:
        book.save(path)  # also on failure: only saving closes and removes openpyxl's own temporary file


def _write_parquet(path: Path, rows: Iterable[Row]) -> None:
    import pyarrow
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(rows)), path)


_WRITERS: dict[str, Callable[[Path, Iterable[Row]], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".jsonl": _write_json_lines,
    ".xlsx": _write_spreadsheet,
    ".parquet": _write_parquet,
}
