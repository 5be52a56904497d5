"""Whether a source is labelled, for models that can use labels but do not need them."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from wordzoo.annotated import Tagged
from wordzoo.datasets import conll
from wordzoo.datasets.clues import SAMPLED_ROWS, USUAL_NAMES, Profile, name_key
from wordzoo.datasets.columns import NoSuchColumn, label_positions, text_positions
from wordzoo.datasets.corpus import Corpus, has_records
from wordzoo.datasets.delimited import read_grid
from wordzoo.datasets.file_lists import is_folder_per_label, names_paths, paths_of
from wordzoo.datasets.grid import find_labelled_start, from_header, is_wordy, table_of_grid
from wordzoo.datasets.line_formats import is_fasttext
from wordzoo.datasets.memory import is_word_lists
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.paths import FORMAT_SUFFIXES, OPENING_LINES, without_fence
from wordzoo.datasets.reading import table_of
from wordzoo.datasets.sources import entry_of, is_named_set, is_parallel, splits_of
from wordzoo.datasets.table import Table
from wordzoo.datasets.text_file import TextFile
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.files import format_suffix

LEAST_EVEN_ROWS = 0.75  # leaves room for a title


def has_labels(source: Any, options: ReadOptions | None = None) -> bool:
    """Only the start of a plain file is read. A one-shot iterator is left unread, as unlabelled."""
    options = options or ReadOptions()
    if options.label_column:
        return True
    if isinstance(source, Examples):
        return source.labels is not None or source.ratings is not None
    if entry := entry_of(source):
        return entry.task == "classify"
    if isinstance(source, Corpus | Tagged | Iterator) or is_word_lists(source):
        return False
    with _quietly():
        if names_paths(source) and not is_named_set(source):
            source, *others = paths_of(source)
            if others or source.is_dir():
                return not others and is_folder_per_label(source)
            if format_suffix(source) not in FORMAT_SUFFIXES:
                file = TextFile(source, options.encoding)
                if not has_records(file):
                    return _lines_have_labels(file, options)
        if not isinstance(source, list | tuple) and is_parallel(source):
            return False
        split = next(iter(splits_of(source)), "train")
        return bool(_label_columns(table_of(source, options, split), options))


@contextmanager
def _quietly() -> Iterator[None]:
    """The reading that follows gives the same warnings."""

    def is_not_warning(record: logging.LogRecord) -> bool:
        return record.levelno != logging.WARNING

    log = logging.getLogger("wordzoo")
    log.addFilter(is_not_warning)
    try:
        yield
    finally:
        log.removeFilter(is_not_warning)


def _label_columns(table: Table, options: ReadOptions) -> list[int]:
    try:
        return label_positions(table, options, text_positions(table, options)) if len(table) else []
    except NoSuchColumn:
        return []


def _lines_have_labels(file: TextFile, options: ReadOptions) -> bool:
    if any(map(is_fasttext, file.opening[:OPENING_LINES])):
        return True
    if conll.is_numbered(file.opening) or not any(mark in line for line in file.opening for mark in "\t,;|"):
        return False
    lines = _first_lines(file)
    table = _even_table(str(file.path), lines, options)
    if table is None:
        return False
    if any(name_key(name) in USUAL_NAMES for name in table.names):
        return bool(_label_columns(table, options))
    has_tabs = sum("\t" in line.strip() for line in lines) >= len(table)
    if not has_tabs and not _has_bare_separators(lines):
        return False
    could_be_labels = any(_could_be_labels(table.texts([at]), has_tabs) for at in range(len(table.names)))
    return could_be_labels and bool(_label_columns(table, options))


def _could_be_labels(cells: list[str], has_tabs: bool) -> bool:
    if 2 * sum(map(is_wordy, cells)) >= len(cells):
        return False
    profile = Profile.of(cells)
    # The start of a sorted file has one label.
    return has_tabs or (profile.repeats and (profile.distinct > 1 or " " not in cells[0]))


def _first_lines(file: TextFile) -> list[str]:
    lines, size = [], 0
    for line in islice(file.lines(), SAMPLED_ROWS):
        lines.append(line)
        if (size := size + len(line)) > 1_000_000:
            break
    return lines


def _has_bare_separators(lines: list[str]) -> bool:
    """Prose puts a space after its commas."""
    bare = sum(any(line.count(mark) > line.count(f"{mark} ") for mark in ",;|") for line in lines)
    return 2 * bare > sum(map(bool, lines))


def _even_table(origin: str, lines: list[str], options: ReadOptions) -> Table | None:
    # The sample may end inside a quoted text.
    text = without_fence("\n".join(lines))
    samples = (text, f'{text}"') if text.count('"') % 2 else (text,)
    for sample in samples:
        try:
            grid = read_grid(origin, sample)
            widths = Counter(map(len, from_header([row for row in grid if any(row)])))
            if any(width > 1 and rows >= LEAST_EVEN_ROWS * widths.total() for width, rows in widths.items()):
                return table_of_grid(origin, grid, options, find_labelled_start)
        except UserError:
            continue
    return None
