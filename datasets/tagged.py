"""The entry point for reading sentences with a tag on each word."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from wordzoo.annotated import Tagged
from wordzoo.datasets import conll
from wordzoo.datasets.binary_formats import read_sheet
from wordzoo.datasets.clues import name_key, words
from wordzoo.datasets.columns import locate
from wordzoo.datasets.delimited import read_grid
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.paths import DELIMITED_SUFFIXES, FORMAT_SUFFIXES, SPREADSHEET_SUFFIXES, true_suffix
from wordzoo.datasets.sources import is_named_set, named_columns
from wordzoo.datasets.table import Table
from wordzoo.datasets.text_file import TextFile
from wordzoo.errors import UserError
from wordzoo.files import read_bytes

DOCUMENT_START = "-DOCSTART-"
NUMBERED_FIELDS = ("id", "form", "tag")  # how Universal NER's lines start
LONGEST_SENTENCE = 1000  # a file that is one longer sentence has lost its blank lines
_WORD_NAMES = words("word words token tokens form text")
_TAG_NAMES = words("tag tags label labels ner ner_tag ner_tags entity")
_SPARE_TAG_NAMES = words("pos upos xpos chunk")
_COMMENT = re.compile(r"# ?(newdoc|newpar|[\w.]+ = )")
Row = tuple[int, list[str]]  # a line's number and fields


def read_tagged(source: Any, options: ReadOptions | None = None, split: str = "train") -> Tagged:
    """From column files, CoNLL-U or a named set. `text_column` and `label_column` choose other columns."""
    options = options or ReadOptions()
    if isinstance(source, Tagged):
        return source
    if is_named_set(source):
        asked = _one(options.label_column, "--label_column").lower()
        feature = {"": "tags", "upos": "tags", "deprel": "relations"}.get(asked, asked)
        sentences, tags = named_columns(source, options, split, ("tag", "treebank"), f"words {feature}")
        return Tagged(list(map(list, sentences)), list(map(list, tags)))
    parts = [read_tagged_file(path, options) for path in conll.annotated_files(source)]
    return Tagged([row for part in parts for row in part.words], [row for part in parts for row in part.tags])


def read_tagged_file(path: Path, options: ReadOptions) -> Tagged:
    """The content decides the format."""
    suffix = true_suffix(path)
    if suffix in SPREADSHEET_SUFFIXES:
        return _of_rows(path, map(list, read_sheet(str(path), read_bytes(path))), options)
    if suffix in FORMAT_SUFFIXES and suffix not in DELIMITED_SUFFIXES:
        raise UserError(
            f"Cannot read tagged words from {suffix} files: give a word and its tag on each line."
        )
    file = TextFile(path, options.encoding)
    if conll.is_numbered(file.opening):
        return _of_numbered(file, conll.FIELDS, conll.UPOS, options)
    if conll.is_numbered(file.opening, len(NUMBERED_FIELDS)) and _counts_words(file.opening):
        return _of_numbered(file, NUMBERED_FIELDS, NUMBERED_FIELDS.index("tag"), options)
    spaced = sum(len(conll.fields_of(line)) > 1 for line in file.opening)
    if suffix == ".csv" or 2 * spaced < len(file.opening):
        return _of_rows(path, map(list, read_grid(str(path), "\n".join(file.lines()))), options)
    rows = (["#"] if _COMMENT.match(line) else conll.fields_of(line) for line in file.lines())
    return _of_rows(path, rows, options)


def _one(columns: tuple[str, ...], flag: str) -> str:
    if len(columns) > 1:
        raise UserError(f"Tagged words take one column for {flag}, not {len(columns)}.")
    return str(columns[0]) if columns else ""


def _counts_words(opening: list[str]) -> bool:
    """A word, too, may be `1`."""
    return all(line[0].isdecimal() for line in opening[:20] if not line.startswith("#"))


def _of_numbered(file: TextFile, names: tuple[str, ...], tag: int, options: ReadOptions) -> Tagged:
    sentences = list(conll.sentences_of(file, min(len(names), conll.RELATION + 1)))
    if not sentences:
        raise UserError(f"{file.path} has no sentences.")
    width = min(len(fields) for sentence in sentences for _, fields in sentence)
    positions = _chosen(file.path, [*names, *[""] * width][:width], (conll.FORM, tag), options)
    return _tagged(file.path, sentences, *positions)


def _of_rows(path: Path, grid: Iterable[list[str]], options: ReadOptions) -> Tagged:
    rows = [(number, fields if any(fields) else []) for number, fields in enumerate(grid, 1)]
    widths = Counter(len(fields) for _, fields in rows if len(fields) > 1)
    if not widths:
        raise UserError(f"{path} has no line with both a word and its tag.")
    width = widths.most_common(1)[0][0]
    names, rows = _without_header(path, rows, width, options)
    keys = list(map(name_key, names))
    word = next((at for at, key in enumerate(keys) if key in _WORD_NAMES), 0)
    last = max(at for _, fields in rows if len(fields) == width for at, cell in enumerate(fields) if cell)
    tag = next((at for at, key in enumerate(keys) if key in _TAG_NAMES), last)
    word, tag = _chosen(path, names, (word, tag), options)
    sentences = list(_sentences(path, rows, width))
    if numbering := [at for at, key in enumerate(keys) if key.startswith("sent") and at not in (word, tag)]:
        sentences = [part for sentence in sentences for part in _by_number(sentence, numbering[0])]
    if len(sentences) == 1 and len(sentences[0]) > LONGEST_SENTENCE:
        raise UserError(f"{path} has no sentence ends: put a blank line after each sentence.")
    return _tagged(path, sentences, word, tag)


def _without_header(
    path: Path, rows: list[Row], width: int, options: ReadOptions
) -> tuple[list[str], list[Row]]:
    given = {name_key(str(name)) for name in (*options.text_column, *options.label_column)}
    for at, (number, fields) in enumerate(rows[:20]):
        keys = {name_key(field) for field in fields if not field.isdecimal()}
        is_header = keys & (_WORD_NAMES | given) and keys & (_TAG_NAMES | _SPARE_TAG_NAMES | given)
        if len(fields) == width and is_header and at + 1 < len(rows):
            logging.getLogger("wordzoo").warning("Taking line %d of %s as a header.", number, path)
            return fields, [row for row in rows[at + 1 :] if row[1] != fields]
        if len(fields) == width and all(fields):
            break
    return [""] * width, rows


def _sentences(path: Path, rows: list[Row], width: int) -> Iterator[conll.Sentence]:
    sentence: conll.Sentence = []
    for number, fields in [*rows, (0, [])]:
        if not fields or fields[0] == DOCUMENT_START:
            if sentence:
                yield sentence
            sentence = []
        elif len(fields) == width:
            sentence.append((number, fields))
        elif sentence or not fields[0].startswith("#"):
            raise UserError(f"Line {number} of {path} has {len(fields)} field(s) where {width} are expected.")


def _by_number(rows: conll.Sentence, position: int) -> Iterator[conll.Sentence]:
    """A sentence's number may stand beside each of its words, or only beside the first."""
    current = ""

    def number_of(row: Row) -> str:
        nonlocal current
        current = row[1][position] or current
        return current

    return (list(sentence) for _, sentence in groupby(rows, number_of))


def _chosen(path: Path, names: list[str], usual: tuple[int, int], options: ReadOptions) -> tuple[int, int]:
    table = Table(str(path), names, [])
    asked = (_one(options.text_column, "--text_column"), _one(options.label_column, "--label_column"))
    word, tag = (locate(table, [name])[0] if name else at for name, at in zip(asked, usual, strict=True))
    if word == tag:
        raise UserError(f"Column {word + 1} of {path} cannot be both the words and their tags.")
    return word, tag


def _tagged(path: Path, sentences: list[conll.Sentence], word: int, tag: int) -> Tagged:
    for number, fields in (row for sentence in sentences for row in sentence):
        if not fields[word].strip() or not fields[tag].strip():
            raise UserError(f"Line {number} of {path} lacks its word or its tag.")
    tags = [conll.column_of(sentence, tag) for sentence in sentences]
    if all(own == "_" for sentence in tags for own in sentence):
        raise UserError(f"Column {tag + 1} of {path} holds no tags: choose another with --label_column.")
    return Tagged([conll.column_of(sentence, word) for sentence in sentences], tags)
