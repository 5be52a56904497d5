"""Reading a user's file or folder with the reader for its format."""

import logging
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

from wordzoo.datasets import binary_formats, delimited, line_formats
from wordzoo.datasets.grid import table_of_grid
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.table import Table, table_of_columns
from wordzoo.errors import UserError
from wordzoo.files import decode, format_suffix, read_bytes, split_lines

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
UNREAD_SUFFIXES = (".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".pkl", ".pickle", ".pdf", ".doc", ".docx")
OPENING_LINES = 5  # enough to tell the format
SPLIT_FOLDERS = {"train", "training", "dev", "val", "valid", "validation", "test"}
SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


def read_path(path: Path, options: ReadOptions, *, plain_lines: bool = False) -> Table:
    """With `plain_lines`, a text file of no known format is one text a line instead of a delimited table."""
    if path.is_dir():
        return _read_folder(path, options)
    origin, suffix = str(path), format_suffix(path)
    if suffix in UNREAD_SUFFIXES:
        raise UserError(f"Cannot read {suffix} files: unpack {path}, or save it as CSV, JSON Lines or Excel.")
    if suffix in SPREADSHEET_SUFFIXES:
        return binary_formats.read_spreadsheet(origin, read_bytes(path), options)
    if suffix in PARQUET_SUFFIXES:
        return binary_formats.read_parquet(origin, read_bytes(path))
    text = _read_text(path, options)
    opening = [line.group() for line in islice(re.finditer(r"\S.*", text), OPENING_LINES)]
    if suffix in JSON_SUFFIXES or (suffix != ".txt" and re.match(r'\s*\{ *"', text)):
        return line_formats.read_json(origin, text)
    if suffix not in DELIMITED_SUFFIXES and any(map(line_formats.is_fasttext, opening)):
        return line_formats.read_fasttext(origin, text)
    if suffix not in DELIMITED_SUFFIXES and any(map(line_formats.is_tang, opening)):
        return line_formats.read_tang(origin, text)
    if plain_lines and suffix not in DELIMITED_SUFFIXES:
        return Table(origin, ["text"], [split_lines(text)])
    return table_of_grid(origin, delimited.read_grid(origin, text), options)


def _read_text(path: Path, options: ReadOptions) -> str:
    text = decode(read_bytes(path), str(path), options.encoding)
    # A lone CR ends lines only in a file that has no LF, as old Mac programs save them.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def _read_folder(folder: Path, options: ReadOptions) -> Table:
    """A text a file, labelled with the name of the top folder it lies under."""
    files = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    files = [file for file in files if not any(map(_is_hidden, file.parts))]
    if labelled := [file for file in files if len(file.parts) > 1]:
        if loose := len(files) - len(labelled):
            logging.getLogger("wordzoo").warning(
                "Skipped %d file(s) of %s outside any label folder.", loose, folder
            )
        files = labelled
        if (tops := {file.parts[0] for file in files}) <= SPLIT_FOLDERS and len(tops) > 1:
            raise UserError(
                f"{folder} holds splits, not labels: give one of {', '.join(sorted(tops))} in it."
            )
    columns = {
        "file": [file.as_posix() for file in files],
        "text": [_read_text(folder / file, options).strip() for file in files],
    }
    if labelled:
        columns["label"] = [file.parts[0] for file in files]
    return replace(table_of_columns(str(folder), columns.items()), text_names=("text",))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in SYSTEM_FILES
