"""The entry point for reading word translations."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordzoo.datasets.file_lists import paths_of
from wordzoo.datasets.grid import table_of_grid
from wordzoo.datasets.languages import known_tag
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.pair_columns import pair_positions
from wordzoo.datasets.pair_header import find_pair_start
from wordzoo.datasets.pair_reading import directed_name, pairs_of, read_pairs
from wordzoo.datasets.paths import DELIMITED_SUFFIXES, FORMAT_SUFFIXES, read_mapping
from wordzoo.datasets.sources import check_task, entry_of, is_named_set
from wordzoo.datasets.word_rows import read_word_rows
from wordzoo.errors import UserError
from wordzoo.files import format_suffix
from wordzoo.pairs import Pairs


def read_dictionary(
    source: Any, options: ReadOptions | None = None, split: str = "train"
) -> list[tuple[str, str]]:
    """Each word with a translation. A word that has several comes once with each."""
    pairs = read_word_pairs(source, options or ReadOptions(), split)
    return list(zip(pairs.sources, pairs.targets, strict=True))


def read_word_pairs(source: Any, options: ReadOptions, split: str = "train") -> Pairs:
    """A dictionary with its languages, where its name or its header gives them."""
    if is_named_set(source):
        return _of_named_set(source, options, split)
    if not isinstance(source, str | os.PathLike):
        is_entries = isinstance(source, Mapping) and not _is_columns(source)
        return read_pairs(list(_entries(source)) if is_entries else source, options)[0]
    parts = [_of_file(path, options) for path in paths_of(source)]
    sources, targets = (
        [word for part in parts for word in getattr(part, side)] for side in ("sources", "targets")
    )
    return Pairs(sources, targets, parts[0].languages)


def _is_columns(source: Mapping[Any, Any]) -> bool:
    """As in `{"en": [...], "de": [...]}`."""
    are_names = all(name in ("source", "target") or known_tag(str(name)) for name in source)
    return len(source) == 2 and are_names and not any(isinstance(cells, str) for cells in source.values())


def _entries(source: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
    for word, translations in source.items():
        listed = sorted(translations) if isinstance(translations, set | frozenset) else translations
        yield from ((word, own) for own in (listed if isinstance(listed, list | tuple) else [listed]))


def _of_named_set(name: str, options: ReadOptions, split: str) -> Pairs:
    check_task(name, ("dictionary",))
    name = directed_name(name, options)
    if not (entry := entry_of(name)):
        raise UserError(f"{name} is not a set of word translations; `wordzoo list` shows those that are.")
    from wordzoo.datasets.prepared import read_split

    table = read_split(name, options, split)
    positions = [table.names.index(language) for language in entry.direction]
    first, second = entry.direction
    return replace(pairs_of(table, positions, options), languages=(first, second))


def _of_file(path: Path, options: ReadOptions) -> Pairs:
    if mapping := read_mapping(path, options):
        return read_word_pairs(mapping, options)
    if format_suffix(path) in FORMAT_SUFFIXES and format_suffix(path) not in DELIMITED_SUFFIXES:
        return read_pairs(path, options)[0]
    found = read_word_rows(path, options, lambda cells: len(cells) > 1)
    if found.separator == " ":
        form = "two words: put a tab between the sides if they hold spaces"
        found = found.fitting(lambda cells: len(cells) == 2, form)
    else:
        found = found.from_first(lambda cells: len(cells) > 1, "a word and its translation")
    grid = [found.rows.get(number, []) for number in range(1, max(found.rows) + 1)]
    table = table_of_grid(found.origin, grid, options, find_pair_start)
    if not len(table):
        raise UserError(f"{path} has no pairs.")
    positions = pair_positions(table, options)
    return pairs_of(table, positions, options)
