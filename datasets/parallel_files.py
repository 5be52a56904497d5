"""Two files whose lines translate each other."""

import os
from pathlib import Path
from typing import Any

from wordzoo.datasets.languages import tag_of_file
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.paths import FORMAT_SUFFIXES, GIVE_TWO_FILES, read_lf_text
from wordzoo.datasets.table import Table
from wordzoo.errors import UserError
from wordzoo.files import format_suffix, split_lines


def user_path(name: Any) -> Path:
    """A path with its `~` expanded."""
    return Path(os.path.expanduser(name))  # noqa: PTH111  (unlike Path, it accepts an unknown ~name)


def is_file(path: Path) -> bool:
    """Pipes count, and a name too long for the system is just not there."""
    return os.path.exists(path) and not path.is_dir()  # noqa: PTH110


def two_paths(source: Any) -> tuple[Path, Path] | None:
    """The two paths that a source names, whether or not they exist."""
    if isinstance(source, tuple | list):
        is_two = len(source) == 2 and all(isinstance(name, str | os.PathLike) for name in source)
        return (user_path(source[0]), user_path(source[1])) if is_two else None
    if not isinstance(source, str | os.PathLike) or os.path.exists(user_path(source)):  # noqa: PTH110
        return None
    text = os.fspath(source)
    # Either name may hold commas of its own.
    cuts = [
        (user_path(text[:at]), user_path(text[at + 1 :].lstrip()))
        for at, mark in enumerate(text)
        if mark == ","
    ]
    return max(cuts, key=lambda paths: sum(map(is_file, paths)), default=None)


def read_parallel_files(paths: tuple[Path, Path], options: ReadOptions) -> Table:
    """Two unnamed columns, in the languages that the files' names give."""
    for path in paths:
        if not is_file(path):
            raise UserError(f"There is no file named {str(path)!r}: {GIVE_TWO_FILES}.")
        if format_suffix(path) in FORMAT_SUFFIXES:
            raise UserError(
                f"{path} is not plain lines of text: give one table or memory, or two text files."
            )
    columns = [split_lines(read_lf_text(path, options)) for path in paths]
    ends = {
        len(lines) - next((at for at, line in enumerate(reversed(lines)) if line.strip()), 0)
        for lines in columns
    }
    if len(ends) == 1:  # the texts end together, so further blank lines shift nothing
        columns = [lines[: min(map(len, columns))] for lines in columns]
    check_lengths(*((str(path), len(lines)) for path, lines in zip(paths, columns, strict=True)))
    tags = tuple(map(tag_of_file, paths))
    origin = ",".join(map(str, paths))
    return Table(origin, ["", ""], columns, languages=tags if tags[0] != tags[1] else ("", ""))


def check_lengths(first: tuple[str, int], second: tuple[str, int]) -> None:
    """Refuse two files, each a name and a number of lines, that cannot be parallel."""
    if first[1] != second[1]:
        raise UserError(
            f"Parallel files must be equally long, but {first[0]} has {first[1]} lines "
            f"and {second[0]} has {second[1]}."
        )
