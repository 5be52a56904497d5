"""Spreadsheets and Parquet."""

import io
import logging

from wordzoo.datasets.grid import StartFinder, table_of_grid
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.table import Table, table_of_columns, to_cell
from wordzoo.errors import UserError


def read_spreadsheet(origin: str, data: bytes, options: ReadOptions, find_start: StartFinder) -> Table:
    """The table in a workbook."""
    return table_of_grid(origin, read_sheet(origin, data), options, find_start)


def read_sheet(origin: str, data: bytes) -> list[tuple[str, ...]]:
    """The visible sheet with the most rows, since the others tend to hold notes and summaries."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in visible or book.sheet_names
        }
    except CalamineError as error:
        raise UserError(f"{origin} is not a readable spreadsheet ({error}).") from error
    name = max(sheets, key=lambda name: len(sheets[name]))
    if others := [other for other, rows in sheets.items() if rows and other != name]:
        logging.getLogger("wordzoo").warning(
            "Reading sheet %s of %s, not %s.", name, origin, ", ".join(others)
        )
    return [tuple(map(_shown, row)) for row in sheets[name]]


def _shown(value: object) -> str:
    return str(value).upper() if isinstance(value, bool) else str(to_cell(value)).strip()


def read_parquet(origin: str, data: bytes) -> Table:
    """All columns of a Parquet file."""
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data)).read().flatten()
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{origin} is not a readable Parquet file.") from error
    values = (column.to_pylist() for column in table.columns)
    return table_of_columns(origin, zip(table.column_names, values, strict=True))
