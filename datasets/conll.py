"""CoNLL-U and CoNLL-X: a numbered word a line, and a blank line after each sentence."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from wordzoo.annotated import Tree
from wordzoo.datasets.file_lists import files_in, paths_of
from wordzoo.datasets.text_file import TextFile
from wordzoo.errors import UserError
from wordzoo.files import format_suffix

FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
FORM, UPOS, HEAD, RELATION = map(FIELDS.index, ("form", "upos", "head", "deprel"))
Sentence = list[tuple[int, list[str]]]  # each word's line number and fields
_WORD_ID = re.compile(r"\d{1,9}([-.]\d+)?")  # with an ending, a multiword range or an empty node


def annotated_files(source: Any) -> list[Path]:
    """A treebank's folder also holds its licence and the like, so CoNLL suffixes decide if it has any."""
    chosen = []
    for path in paths_of(source):
        files = files_in(path)
        marked = [file for file in files if format_suffix(file).startswith((".conll", ".iob", ".bio"))]
        if 0 < len(marked) < len(files):
            logging.getLogger("wordzoo").warning(
                "Skipped %d file(s) of %s with no CoNLL suffix.", len(files) - len(marked), path
            )
        chosen += marked or files
    return chosen


def fields_of(line: str) -> list[str]:
    """Between tabs, a word may hold spaces."""
    line = line.strip(" \t\r")
    return line.split("\t") if "\t" in line else [field for field in line.split(" ") if field]


def is_numbered(opening: Sequence[str], least_fields: int = RELATION + 1) -> bool:
    """Whether a file's first lines are numbered words, after any comments."""
    rows = [fields_of(line) for line in opening[:200] if not line.startswith("#")][:3]
    if not rows or not all(len(row) >= least_fields and _WORD_ID.fullmatch(row[0]) for row in rows):
        return False
    # Lines of prose may be numbered too.
    return rows[0][0].partition("-")[0] in ("1", "0.1") and (
        least_fields <= HEAD or all(row[HEAD] == "_" or row[HEAD].isdecimal() for row in rows)
    )


def sentences_of(file: TextFile, least_fields: int = RELATION + 1) -> Iterator[Sentence]:
    """The words alone: no comments, multiword ranges or empty nodes."""
    sentence: Sentence = []
    for number, line in enumerate(file.lines(), 1):
        if line.startswith("#") or not (fields := fields_of(line)):
            continue
        if not _WORD_ID.fullmatch(fields[0]) or (fields[0].isdecimal() and len(fields) < least_fields):
            raise UserError(
                f"Line {number} of {file.path} is not a CoNLL word: a number, then at least "
                f"{least_fields - 1} more fields between tabs."
            )
        if not fields[0].isdecimal():
            continue
        # The numbers part sentences even where blank lines were lost or added.
        if fields[0] == "1" and sentence:
            yield sentence
            sentence = []
        if int(fields[0]) != len(sentence) + 1:
            raise UserError(
                f"Line {number} of {file.path} has word {fields[0]} where word {len(sentence) + 1} is due."
            )
        sentence.append((number, fields))
    if sentence:
        yield sentence


def column_of(sentence: Sentence, position: int) -> list[str]:
    """One field of each word."""
    return [fields[position].strip() for _, fields in sentence]


def tree_of(sentence: Sentence, path: Path) -> Tree:
    """A sentence's dependencies, which it must have."""
    heads = column_of(sentence, HEAD)
    for (number, _), head in zip(sentence, heads, strict=True):
        if not head.isdecimal() or not _WORD_ID.fullmatch(head):
            raise UserError(f"Line {number} of {path} has no head: parse the text first, or give a treebank.")
        if int(head) > len(sentence):
            raise UserError(
                f"Line {number} of {path} has head {head} in a sentence of {len(sentence)} words."
            )
    return Tree(column_of(sentence, FORM), list(map(int, heads)), column_of(sentence, RELATION))
