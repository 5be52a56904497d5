"""Reading a user's file or folder with the reader for its format."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from wordzoo.datasets import binary_formats, delimited, json_formats, line_formats
from wordzoo.datasets.grid import find_labelled_start, table_of_grid, tables_of_grid
from wordzoo.datasets.languages import known_tag
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.pair_delimited import read_pair_grid
from wordzoo.datasets.pair_header import find_pair_start
from wordzoo.datasets.table import Table, table_of_columns
from wordzoo.datasets.text_file import TextFile
from wordzoo.datasets.tmx import TMX_SUFFIX, read_tmx
from wordzoo.errors import UserError
from wordzoo.files import decode, format_suffix, open_binary, read_bytes, split_lines

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
UNREAD_SUFFIXES = (".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".pkl", ".pickle", ".pdf", ".doc", ".docx")
FORMAT_SUFFIXES = (
    *SPREADSHEET_SUFFIXES,
    *PARQUET_SUFFIXES,
    *JSON_SUFFIXES,
    *DELIMITED_SUFFIXES,
    *UNREAD_SUFFIXES,
    TMX_SUFFIX,
)
GIVE_TWO_FILES = "give two parallel files, as in train.en,train.de"
OPENING_LINES = 5  # enough to tell the format
SPLIT_FOLDERS = {"train", "training", "dev", "val", "valid", "validation", "test"}
SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
PART_CHARACTERS, PART_ROWS = 2**20, 2000
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FENCE = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)


def read_path(path: Path, options: ReadOptions, *, plain_lines: bool = False, pairs: bool = False) -> Table:
    """With `plain_lines`, a text file of no known format is one text a line instead of a delimited table.

    With `pairs`, lines, quotes and the header follow the rules for translations.
    """
    if path.is_dir():
        if pairs:
            raise UserError(f"{path} is a folder: {GIVE_TWO_FILES}.")
        return _read_folder(path, options)
    origin, suffix = str(path), true_suffix(path)
    if suffix in UNREAD_SUFFIXES:
        raise UserError(f"Cannot read {suffix} files: unpack {path}, or save it as CSV, JSON Lines or Excel.")
    find_start = find_pair_start if pairs else find_labelled_start
    if suffix == TMX_SUFFIX:
        return read_tmx(path, options)
    if suffix in SPREADSHEET_SUFFIXES:
        return binary_formats.read_spreadsheet(origin, read_bytes(path), options, find_start)
    if suffix in PARQUET_SUFFIXES:
        return binary_formats.read_parquet(origin, read_bytes(path))
    text = read_lf_text(path, options) if pairs else _read_text(path, options)
    if not plain_lines or suffix in FORMAT_SUFFIXES:
        text = without_fence(text)
    kind = _kind_of_text(path, text, plain_lines)
    if kind == "json":
        return json_formats.read_json(origin, text, pairs=pairs, whole=suffix == ".json")
    if kind != "delimited":
        return _table_of_lines(kind, origin, text, 1)
    is_one_side = suffix[1:].isalpha() and known_tag(suffix[1:])
    if pairs and is_one_side and not all("\t" in line for line in _opening(text)):
        # It would be cut at its commas.
        raise UserError(f"{path} is named like one side of a corpus: {GIVE_TWO_FILES}.")
    grid = read_pair_grid(origin, text) if pairs else delimited.read_grid(origin, text)
    return table_of_grid(origin, grid, options, find_start)


def is_large_text(path: Path) -> bool:
    """Whether a path is a text file that is worth reading in parts."""
    suffix = true_suffix(path)
    is_text = suffix not in FORMAT_SUFFIXES or suffix in (*JSON_SUFFIXES, *DELIMITED_SUFFIXES)
    return is_text and len(_start(path, PART_CHARACTERS + 1)) > PART_CHARACTERS


def read_in_parts(path: Path, options: ReadOptions, *, plain_lines: bool) -> Iterator[Table]:
    """The rows that `read_path` gives of a text file, as tables with the columns of the first."""
    file, origin = TextFile(path, options.encoding), str(path)
    opening = "\n".join(file.opening)
    kind = _kind_of_text(path, opening, plain_lines)
    if kind == "delimited":
        rows = delimited.stream_grid(origin, lambda: file.parts(PART_CHARACTERS))
        yield from tables_of_grid(
            origin, iter(lambda: list(islice(rows, PART_ROWS)), []), options, find_labelled_start
        )
    elif kind == "json" and not re.match(r"\{.*\}\s*\n\{", opening):
        yield read_path(path, options)
    else:
        names, line = None, 1
        for text in file.parts(PART_CHARACTERS):
            table = _table_of_lines(kind, origin, text, line)
            names, line = table.names if names is None else names, line + text.count("\n")
            columns = dict(zip(table.names, table.columns, strict=True))
            yield replace(
                table, names=names, columns=[columns.get(name) or [""] * len(table) for name in names]
            )


def _kind_of_text(path: Path, text: str, plain_lines: bool) -> str:
    if is_json(path, text):
        return "json"
    if true_suffix(path) in DELIMITED_SUFFIXES:
        return "delimited"
    opening = _opening(text)
    if any(map(line_formats.is_fasttext, opening)):
        return "fasttext"
    if any(map(line_formats.is_tang, opening)):
        return "tang"
    return "lines" if plain_lines else "delimited"


def _opening(text: str) -> list[str]:
    return [line.group() for line in islice(re.finditer(r"\S.*", text), OPENING_LINES)]


def _table_of_lines(kind: str, origin: str, text: str, first_line: int) -> Table:
    if kind == "json":
        return json_formats.read_json(origin, text, first_line=first_line)
    if kind == "fasttext":
        return line_formats.read_fasttext(origin, text)
    if kind == "tang":
        return line_formats.read_tang(origin, text, first_line)
    return Table(origin, ["text"], [split_lines(text)])


def true_suffix(path: Path) -> str:
    """People rename a workbook to .csv, and web sites call their TSV exports .xls."""
    suffix = format_suffix(path)
    start = _start(path, 200) if suffix in (*DELIMITED_SUFFIXES, ".xls") else b""
    if start.startswith(WORKBOOK_SIGNATURES):
        return ".xls"
    return ".tsv" if suffix == ".xls" and b"\t" in start and b"<" not in start else suffix


def _start(path: Path, size: int) -> bytes:
    """Nothing of a pipe, which can be read only once."""
    if not path.is_file():
        return b""
    with open_binary(path) as stream:
        return stream.read(size)


def without_fence(text: str) -> str:
    """A table copied from a chat or a README, without its code fence. Lines keep their numbers."""
    return fenced[1] if (fenced := _FENCE.fullmatch(text)) else text


def read_mapping(path: Path, options: ReadOptions) -> dict[str, Any] | None:
    """The content of a .json file that maps words to words, numbers or lists of them."""
    if format_suffix(path) != ".json":
        return None
    values = list(islice(json_formats.json_values(str(path), without_fence(_read_text(path, options))), 2))
    if len(values) != 1 or not isinstance(values[0], dict):
        return None
    items = (item for value in values[0].values() for item in (value if isinstance(value, list) else [value]))
    return values[0] if all(isinstance(item, str) for item in items) else None


def is_json(path: Path, text: str) -> bool:
    """Whether a file's name, or the start of its text, is that of JSON."""
    suffix = format_suffix(path)
    return suffix in JSON_SUFFIXES or (suffix != ".txt" and re.match(r'\s*\{ *"', text) is not None)


def read_lf_text(path: Path, options: ReadOptions) -> str:
    """A file's text, where only LF and CRLF end lines."""
    text = decode(read_bytes(path), str(path), options.encoding)
    if "\n" not in text and text.count("\r") > 1:
        raise UserError(f"{path} has only CR where its lines should end: save it with LF or CRLF.")
    return text.replace("\r\n", "\n")


def _read_text(path: Path, options: ReadOptions) -> str:
    text = decode(read_bytes(path), str(path), options.encoding)
    # A lone CR ends lines only in a file that has no LF, as old Mac programs save them.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def _read_folder(folder: Path, options: ReadOptions) -> Table:
    """A text a file, labelled with the name of the top folder it lies under."""
    files = visible_files(folder)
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


def visible_files(folder: Path) -> list[Path]:
    """A folder's files at any depth, in order and relative to it."""
    files = [path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file()]
    return [file for file in files if not any(map(_is_hidden, file.parts))]


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in SYSTEM_FILES
