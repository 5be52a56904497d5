"""The entry point for reading analogy and similarity tests."""

import re
from itertools import groupby
from pathlib import Path
from typing import Any

from wordzoo.datasets.clues import is_number, name_key
from wordzoo.datasets.file_lists import files_in, paths_of
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.scored_rows import scored_rows, words_then_number
from wordzoo.datasets.sources import is_named_set, named_columns
from wordzoo.datasets.word_rows import Cells, WordRows, read_word_rows
from wordzoo.word_tests import Analogies, Context, Similarities

SCWS_WORDS, SCWS_CONTEXTS, SCWS_MEAN = (1, 3), (5, 6), 7
_MARKED_WORD = re.compile(r"<b>.*?</b>")
_is_scored_pair = words_then_number(2)


def read_word_tests(source: Any, options: ReadOptions | None = None) -> list[Analogies | Similarities]:
    """A test for each file, named after it, or the tests of a named set."""
    options = options or ReadOptions()
    if isinstance(source, Analogies | Similarities):
        return [source]
    if isinstance(source, list | tuple):
        return [test for item in source for test in read_word_tests(item, options)]
    if is_named_set(source):
        return _of_named_set(source, options)
    return [read_word_test(file, options) for path in paths_of(source) for file in files_in(path)]


def read_word_test(path: Path, options: ReadOptions) -> Analogies | Similarities:
    """The content decides the kind."""
    name = Path(path.name.removesuffix(".gz")).stem
    found = read_word_rows(path, options, lambda cells: _is_scored_pair(cells) or _is_question(cells))
    rows = found.rows.values()
    if any(map(_is_in_context, rows)):
        return _in_context(name, found)
    if any(map(_is_section, rows)) or sum(map(_is_question, rows)) > sum(map(_is_scored_pair, rows)):
        return _analogies(name, found)
    (firsts, seconds), scores = scored_rows(found, 2, "two words and a number", options)
    return Similarities(name, list(zip(firsts, seconds, strict=True)), scores)


def _is_section(cells: Cells) -> bool:
    return cells[0].startswith(":") and not _is_scored_pair(cells)


def _is_question(cells: Cells) -> bool:
    is_header = all(re.fullmatch(r"word_?[1-4a-d]", name_key(cell)) for cell in cells)
    return len(cells) == 4 and all(cells) and not is_header and not _is_scored_pair(cells)


def _is_in_context(cells: Cells) -> bool:
    return (
        len(cells) > SCWS_MEAN
        and is_number(cells[SCWS_MEAN])
        and all(_MARKED_WORD.search(cells[at]) for at in SCWS_CONTEXTS)
    )


def _analogies(name: str, found: WordRows) -> Analogies:
    def fits(cells: Cells) -> bool:
        # Under a section, numbers may be words too.
        return _is_section(cells) or _is_question(cells) or (len(cells) == 4 and all(cells) and has_sections)

    form = "four words, or a colon and a section's name"
    has_sections = any(map(_is_section, found.rows.values()))
    questions, sections, section = [], [], name
    for cells in found.fitting(fits, form).rows.values():
        if _is_section(cells):
            section = " ".join(cells).removeprefix(":").strip()
        else:
            questions.append((cells[0], cells[1], cells[2], cells[3]))
            sections.append(section)
    if not questions:
        raise found.misfit(max(found.rows), "followed by any question")
    return Analogies(name, questions, sections)


def _in_context(name: str, found: WordRows) -> Similarities:
    rows = found.fitting(_is_in_context, "a row of SCWS, with each word between <b> and </b>").rows.values()
    return Similarities(
        name,
        [(cells[SCWS_WORDS[0]], cells[SCWS_WORDS[1]]) for cells in rows],
        [float(cells[SCWS_MEAN].replace(",", ".")) for cells in rows],
        [(_around(cells[SCWS_CONTEXTS[0]]), _around(cells[SCWS_CONTEXTS[1]])) for cells in rows],
    )


def _around(context: str) -> Context:
    before, after = _MARKED_WORD.split(context, maxsplit=1)
    return before.strip(), re.sub(r"</?b> ?", "", after).strip()


def _of_named_set(name: str, options: ReadOptions) -> list[Analogies | Similarities]:
    def columns(features: str) -> list[Any]:
        return named_columns(name, options, "test", ("word_tests",), features)

    if name.startswith("analogy"):
        questions, sections = columns("words section")
        return [Analogies(name, list(questions), list(sections))]
    tests: list[Analogies | Similarities] = []
    for own, rows in groupby(zip(*columns("set words score before after"), strict=True), lambda row: row[0]):
        _, pairs, scores, befores, afters = zip(*rows, strict=True)
        contexts: list[Any] = [tuple(zip(*sides, strict=True)) for sides in zip(befores, afters, strict=True)]
        tests.append(
            Similarities(own, list(pairs), list(map(float, scores)), contexts if contexts[0] else None)
        )
    return tests
