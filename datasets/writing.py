"""Writing results as a table, in the format that the file's extension names."""

import csv
import errno
import io
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from wordzoo.datasets.clues import is_number
from wordzoo.errors import UserError
from wordzoo.files import FULL_DISK, replacing

Row = dict[str, Any]
PARQUET_PART_ROWS = 10_000
SHEET_ROWS = 1_048_576
SHEET_CELL_CHARACTERS = 32_767
_SHEET_END = b"</worksheet>"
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

    saved = io.BytesIO()  # a zip file that failed on disk would complain again when it is collected
    with _as_system_errors():
        try:
            for number, row in enumerate(_grid(rows), 1):
                if number > SHEET_ROWS:
                    raise UserError(f"An Excel sheet holds only {SHEET_ROWS:,} rows: write .csv or .jsonl.")
                sheet.append([cell_of(value, number) for value in row])
        finally:
            sheet.close()
            book.save(saved)  # also on failure: only saving closes and removes openpyxl's own temporary file
    with zipfile.ZipFile(saved) as archive, archive.open("xl/worksheets/sheet1.xml") as written:
        written.seek(-len(_SHEET_END), os.SEEK_END)
        if written.read() != _SHEET_END:  # lxml says nothing when its last write fails
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    path.write_bytes(saved.getbuffer())


@contextmanager
def _as_system_errors() -> Iterator[None]:
    """Where lxml is installed, openpyxl reports a full disk as its error `IO_ENOSPC`."""
    try:
        yield
    except Exception as error:
        if code := next((code for code in FULL_DISK if str(error) == f"IO_{errno.errorcode[code]}"), None):
            raise OSError(code, os.strerror(code)) from error
        raise


def _write_parquet(path: Path, rows: Iterable[Row]) -> None:
    import pyarrow
    import pyarrow.parquet

    # Any row may be the first to show a column's type, so all are held, but in Arrow's compact form.
    rows = iter(rows)
    parts = map(pyarrow.Table.from_pylist, iter(lambda: list(islice(rows, PARQUET_PART_ROWS)), []))
    table = pyarrow.concat_tables(list(parts) or [pyarrow.table({})], promote_options="permissive")
    pyarrow.parquet.write_table(table, path)


_WRITERS: dict[str, Callable[[Path, Iterable[Row]], None]] = {
    ".csv": partial(_write_delimited, separator=","),
    ".tsv": partial(_write_delimited, separator="\t"),
    ".jsonl": _write_json_lines,
    ".xlsx": _write_spreadsheet,
    ".parquet": _write_parquet,
}
