"""Translations that have more than one source."""

import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from wordzoo.datasets.columns import names_of
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.pair_columns import pair_languages
from wordzoo.datasets.pair_reading import pair_table_of, pairs_of
from wordzoo.datasets.parallel_files import is_file, user_path
from wordzoo.datasets.reading import TextRow, read_texts
from wordzoo.datasets.table import table_of_columns
from wordzoo.errors import UserError
from wordzoo.pairs import Pairs, joined_sources

_FORMS = "files as in a.fr,a.de,a.en, sets as in multi30k/fr-en+multi30k/de-en, or --text_column=fr,de"


def file_list(source: Any) -> list[Any]:
    """The files that a source lists, with commas or in a list; none unless they all exist."""
    names = str(source).split(",") if isinstance(source, str | os.PathLike) else source
    is_list = isinstance(names, list | tuple) and all(isinstance(name, str | os.PathLike) for name in names)
    return list(names) if is_list and all(is_file(user_path(name)) for name in names) else []


def _parts(source: Any, options: ReadOptions) -> list[tuple[Any, ReadOptions]]:
    """A source of pairs for each source language."""
    *files, target = file_list(source) or [None]
    if files:
        languages = (options.language or "").split("+") * len(files)
        return [
            ((name, target), replace(options, language=language or None))
            for name, language in zip(files, languages, strict=False)
        ]
    if isinstance(source, list) and source and isinstance(source[0], list | tuple):
        if len({len(row) for row in source}) > 1:
            raise UserError("Every row needs the same number of sources, and then its translation.")
        return [([(row[at], row[-1]) for row in source], options) for at in range(len(source[0]) - 1)]
    columns = options.text_column or options.preferred_text
    if len(columns) > 1:
        return [(source, replace(options, text_column=(name,), preferred_text=())) for name in columns]
    languages = (options.language or "").split("+")
    return [(source, replace(options, language=language or None)) for language in languages]


def read_several_sources(
    sources: Sequence[Any], options: ReadOptions, split: str
) -> tuple[Pairs, ReadOptions]:
    """Each text is its sources, joined. All parts must have the same translations, row by row."""
    if len(sources) == 1 and isinstance(sources[0], Pairs) and "+" in sources[0].languages[0]:
        return sources[0], options
    parts = _parts(sources[0], options) if len(sources) == 1 else [(own, options) for own in sources]
    if len(parts) < 2:
        raise UserError(f"This model needs at least two sources: give {_FORMS}.")
    texts, languages, names = [], [], []
    for source, own in parts:
        table, positions = pair_table_of(source, own, split)
        texts.append([[text.strip() for text in table.texts([at])] for at in positions])
        languages.append(pair_languages(table, own, positions))
        names.append([names_of(table, [at]) if len(sources) == 1 else () for at in positions])
    if any(targets != texts[0][1] for _, targets in texts):
        raise UserError("The sources must have the same translations, row by row, but they differ.")
    joined = [joined_sources(row) if all(row) else "" for row in zip(*(own for own, _ in texts), strict=True)]
    whole = table_of_columns("the sources", [("source", joined), ("target", texts[0][1])])
    direction = "+".join(language for language, _ in languages), languages[0][1]
    read = replace(options, text_column=sum((own for own, _ in names), ()), label_column=names[0][1])
    return replace(pairs_of(whole, [0, 1], ReadOptions()), languages=direction), read


def read_source_rows(source: Any, options: ReadOptions, keep: Sequence[str]) -> Iterator[TextRow]:
    """`read_texts` on a file for each source, on a table's columns, or on lines with tabs between them."""
    files, columns = file_list(source), options.text_column or options.preferred_text
    parts = [(name, options) for name in files]
    if len(files) < 2 and len(columns) > 1 and not isinstance(source, io.IOBase):
        parts = [(source, replace(options, text_column=(name,))) for name in columns]
    if len(parts) < 2:
        yield from read_texts(source, options, keep)
        return
    sides = [read_texts(own, replace(read, language=None), keep) for own, read in parts]
    for rows in zip_longest(*sides):
        if None in rows:
            raise UserError(f"The sources must be equally long, but those in {source} are not.")
        yield TextRow(joined_sources(row.text for row in rows), rows[0].kept)
