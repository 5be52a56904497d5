"""The entry point for reading any source of translations."""

import logging
import os
from dataclasses import replace
from itertools import compress
from typing import Any

from wordzoo.datasets.catalogue import CATALOGUE
from wordzoo.datasets.columns import locate, names_of
from wordzoo.datasets.languages import matching
from wordzoo.datasets.memory import pair_table_of_object
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.pair_columns import pair_languages, pair_positions
from wordzoo.datasets.parallel_files import read_parallel_files, two_paths
from wordzoo.datasets.paths import read_path
from wordzoo.datasets.sources import entry_of, existing_path, is_named_set, is_parallel
from wordzoo.datasets.table import Table, table_of_columns
from wordzoo.errors import UserError
from wordzoo.pairs import Pairs


def read_pairs(
    source: Any, options: ReadOptions | None = None, split: str = "train"
) -> tuple[Pairs, ReadOptions]:
    """The pairs, and the options with the names of the columns read (none, where they have no names)."""
    options = options or ReadOptions()
    table, positions = pair_table_of(source, options, split)
    source_name, target_name = (names_of(table, [at]) for at in positions)
    resolved = replace(options, text_column=source_name, label_column=target_name)
    return pairs_of(table, positions, options), resolved


def read_document_ids(name: str, options: ReadOptions | None = None, split: str = "train") -> list[str]:
    """The document of each pair that `read_pairs` gives of `ntrex` or `europarl`."""
    return pair_feature(name, options or ReadOptions(), split, "document")


def pair_feature(name: str, options: ReadOptions, split: str, feature: str) -> list[str]:
    """A further feature of a named corpus, for each pair that `read_pairs` gives."""
    if not is_named_set(name):
        raise UserError(f"{name} is not a named corpus, so its pairs have no {feature}.")
    table, positions = pair_table_of(name, options, split)
    if feature not in table.names:
        raise UserError(f"The pairs of {name} have no {feature}.")
    rows = zip(*(table.texts([at]) for at in (table.names.index(feature), *positions)), strict=True)
    return [value for value, *sides in rows if all(map(str.strip, sides))]


def pairs_of(table: Table, positions: list[int], options: ReadOptions) -> Pairs:
    """The rows that are blank on neither side."""
    languages = pair_languages(table, options, positions)
    sources, targets = ([text.strip() for text in table.texts([at])] for at in positions)
    is_whole = list(map(all, zip(sources, targets, strict=True)))
    if not any(is_whole):
        raise UserError(f"{table.origin} has no pairs: every row is blank on one side or both.")
    if blanks := is_whole.count(False):
        logging.getLogger("wordzoo").warning(
            "Dropped %s of %s pairs of %s: a side is blank.", f"{blanks:,}", f"{len(table):,}", table.origin
        )
    return Pairs(list(compress(sources, is_whole)), list(compress(targets, is_whole)), languages)


def pair_table_of(source: Any, options: ReadOptions, split: str) -> tuple[Table, list[int]]:
    """A source's rows, blank ones included, and the positions of its source and target columns."""
    positions = None
    if is_named_set(source):
        table, positions = _read_named(source, options, split)
    elif isinstance(source, Pairs):
        table = table_of_columns("the data", [("source", source.sources), ("target", source.targets)])
        table, positions = replace(table, names=["", ""], languages=source.languages), [0, 1]
    elif paths := two_paths(source):
        table, positions = read_parallel_files(paths, options), [0, 1]
    elif isinstance(source, str | os.PathLike):
        table = read_path(existing_path(source), options, pairs=True)
    else:
        table = pair_table_of_object(source)
    if not len(table):
        raise UserError(f"{table.origin} has no pairs.")
    return table, positions or pair_positions(table, options)


def _read_named(name: str, options: ReadOptions, split: str) -> tuple[Table, list[int] | None]:
    if not is_parallel(name):
        raise UserError(f"{name} is not a translation set; `wordzoo list` shows those that are.")
    name = directed_name(name, options)
    entry = entry_of(name)
    from wordzoo.datasets.prepared import read_split

    table = read_split(name, options, split)
    return table, locate(table, entry.direction) if entry else None


def directed_name(name: str, options: ReadOptions) -> str:
    """A corpus's name with its direction, which the options give if the name does not."""
    entry = entry_of(name)
    return f"{name}/{_direction(name, options)}" if entry and entry.pairs and not entry.direction else name


def _direction(corpus: str, options: ReadOptions) -> str:
    """The one direction of a corpus that the options leave."""
    entry, wanted = CATALOGUE[corpus], (options.language, options.target_language)
    fitting = [
        direction
        for direction in entry.directions
        if all(not own or matching(own, [code]) for own, code in zip(wanted, direction, strict=True))
    ]
    if len(fitting) != 1:
        raise UserError(
            f"{corpus} has {', '.join(entry.pairs)} and their reverses: choose one, "
            f"as in {corpus}/{entry.pairs[0]}, or with --language and --target_language."
        )
    return "-".join(fitting[0])
