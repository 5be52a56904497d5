"""Telling what a source is: a named set, a path or an object, and of labelled texts or of pairs."""

import os
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from wordzoo.datasets.catalogue import CATALOGUE, CONTENTS, TFDS_PREFIX, DatasetEntry, entry_named
from wordzoo.datasets.columns import locate
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.parallel_files import is_file, two_paths, user_path
from wordzoo.datasets.tmx import TMX_SUFFIX
from wordzoo.errors import UserError
from wordzoo.files import format_suffix
from wordzoo.pairs import Pairs


def is_named_set(source: Any) -> bool:
    """An existing path wins over a name."""
    is_name = isinstance(source, str) and (entry_named(source) or source.startswith(TFDS_PREFIX))
    return bool(is_name) and not Path(source).exists()


def entry_of(source: Any) -> DatasetEntry | None:
    """The catalogue's entry for a name such as `imdb` or `multi30k/de-en`; None for any other source."""
    return entry_named(source) if is_named_set(source) else None


def splits_of(source: Any) -> tuple[str, ...]:
    """Which of train, validation and test a named set has; none for any other source."""
    if not is_named_set(source):
        return ()
    if entry := entry_of(source):
        return entry.splits
    from wordzoo.datasets.prepared import tfds_splits

    return tfds_splits(source)


def check_task(source: Any, tasks: Sequence[str]) -> None:
    """Refuse a set in the catalogue that serves none of the tasks. The first names what is wanted."""
    if (entry := entry_of(source)) and entry.task not in tasks:
        raise UserError(f"{source} holds {CONTENTS[entry.task]}, not {CONTENTS[tasks[0]]}.")


def named_columns(
    name: str, options: ReadOptions, split: str, tasks: Sequence[str], features: str
) -> list[Sequence[Any]]:
    """Features, with spaces between their names, of a set that must serve one of the tasks."""
    check_task(name, tasks)
    from wordzoo.datasets.prepared import read_split

    table = read_split(name, options, split)
    return [table.columns[at] for at in locate(table, features.split())]


def is_parallel(source: Any) -> bool:
    """Whether a source can only be pairs; a table may be either. Only `tfds:NAME` imports TensorFlow."""
    if entry := entry_of(source):
        return entry.task == "translate"
    if is_named_set(source):
        from wordzoo.datasets.prepared import is_translation_set

        return is_translation_set(source)
    if paths := two_paths(source):
        return all(map(is_file, paths))
    if isinstance(source, str | os.PathLike):
        return format_suffix(Path(source)) == TMX_SUFFIX
    return isinstance(source, Pairs)


def _names_in(family: str) -> list[str]:
    configs = CATALOGUE[family].configs if family in CATALOGUE else ()
    return [f"{family}/{own}" for own in configs] or [
        own for own in CATALOGUE if own.startswith(f"{family}/")
    ]


def existing_path(source: str | os.PathLike[str]) -> Path:
    """The path that a source names, or an error that suggests a set's name."""
    path = user_path(source)
    if source and os.path.exists(path):  # noqa: PTH110  (unlike Path, it accepts overlong names)
        return path
    name = str(source).lower()
    corpus = CATALOGUE.get(name.partition("/")[0])
    if corpus and corpus.pairs and name.count("/") == 1:
        hint = f"that corpus has {', '.join(corpus.pairs)} and their reverses."
    elif family := [own for own in _names_in(name.partition("/")[0]) if name not in CATALOGUE]:
        hint = f"there are {', '.join(family)}."
    elif close := get_close_matches(name, CATALOGUE, n=1, cutoff=0.7):
        hint = f"did you mean {close[0]}?"
    else:
        hint = "`wordzoo list` shows the data sets."
    raise UserError(f"There is no file, folder or data set named {str(source)!r}; {hint}")
