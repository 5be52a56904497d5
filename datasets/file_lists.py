"""Sources that name several files: paths with commas between them, and folders."""

import os
from pathlib import Path
from statistics import median
from typing import Any

from wordzoo.datasets.parallel_files import user_path
from wordzoo.datasets.paths import FORMAT_SUFFIXES, SPLIT_FOLDERS, visible_files
from wordzoo.datasets.sources import existing_path
from wordzoo.errors import UserError
from wordzoo.files import format_suffix

# Beyond these, files in subfolders are the shards of a corpus.
USUAL_DOCUMENT_BYTES, LARGEST_DOCUMENT_BYTES = 100_000, 10_000_000


def names_paths(source: Any) -> bool:
    """Strings in a list are texts, even if files have those names."""
    if isinstance(source, list | tuple):
        return bool(source) and all(isinstance(item, os.PathLike) for item in source)
    return isinstance(source, str | os.PathLike)


def paths_of(source: Any) -> list[Path]:
    """The files and folders that a source names. A name may hold commas of its own."""
    if isinstance(source, list | tuple) and source:
        return [path for item in source for path in paths_of(item)]
    if not isinstance(source, str | os.PathLike):
        raise UserError(f"Cannot read this from a {type(source).__name__}: give a path or a data set's name.")
    parts = os.fspath(source).split(",")
    paths = []
    while parts:
        names = [",".join(parts[:count]) for count in range(len(parts), 0, -1)]
        name = next((name for name in names if os.path.exists(user_path(name))), parts[0])  # noqa: PTH110
        paths.append(existing_path(name))
        parts = parts[name.count(",") + 1 :]
        parts = [parts[0].lstrip(), *parts[1:]] if any(parts) else []
    return paths


def files_in(path: Path) -> list[Path]:
    """A file itself, or a folder's files at any depth."""
    if not path.is_dir():
        return [path]
    if not (files := visible_files(path)):
        raise UserError(f"{path} holds no files.")
    return [path / file for file in files]


def is_folder_per_label(path: Path) -> bool:
    """Whether a path is a folder whose subfolders hold small documents."""
    files = visible_files(path) if path.is_dir() else []
    inner = [file for file in files if len(file.parts) > 1]
    tops = {file.parts[0] for file in inner}
    if len(tops) < 2 or tops <= SPLIT_FOLDERS or 2 * len(inner) <= len(files):
        return False
    if any(format_suffix(file).startswith((*FORMAT_SUFFIXES, ".conll")) for file in inner):
        return False
    sizes = [(path / file).stat().st_size for file in files]
    return median(sizes) <= USUAL_DOCUMENT_BYTES and max(sizes) <= LARGEST_DOCUMENT_BYTES
