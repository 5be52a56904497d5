"""Rows of words with a number: similarities, sentiments and counts."""

import logging
import re
from collections import Counter
from dataclasses import replace

from wordzoo.datasets.clues import Profile, is_bookkeeping, is_number, name_words, words
from wordzoo.datasets.columns import locate
from wordzoo.datasets.grid import check_width
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.table import Table
from wordzoo.datasets.word_rows import Cells, Fit, WordRows
from wordzoo.errors import UserError

_SCORE_NAMES = words("score similarity sim simlex999 mean average sentiment count")
_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
# What shows that a first row is no header, but data whose number is unreadable.
_FAILED_NUMBER = re.compile(
    r"[\W\d]*\d[\W\d]*|.*\d[.,]\d.*|#\S+[!?]|#?n/?a|nan|null|-?inf(inity)?|[-?]", re.I
)
_TOTAL_ROWS = (["Total"], ["TOTAL"], ["Total:"])
MOST_CATEGORIES = 6  # of a spare column, such as the part of speech


def words_then_number(count: int) -> Fit:
    """The fit of rows that have so many words."""

    def fits(cells: Cells) -> bool:
        is_pandas_header = [cell for cell in cells if cell] == list(map(str, range(sum(map(bool, cells)))))
        return len(cells) > count and any(map(is_number, cells[:1] + cells[count:])) and not is_pandas_header

    return fits


def scored_rows(
    found: WordRows, count: int, form: str, options: ReadOptions
) -> tuple[list[list[str]], list[float]]:
    """`count` columns of words, and the numbers. `text_column` and `label_column` choose among more."""
    check_width(found.origin, found.rows.values())
    found = _without_total(_with_plain_minus(found)).fitting(words_then_number(count), form)
    width = Counter(map(len, found.rows.values())).most_common(1)[0][0]
    if found.header and found.separator == " " and len(found.header) > width:
        found = replace(found, header=None)  # a title, or names with spaces in them
    width = max(width, len(found.header or ()))
    for number, cells in found.rows.items():
        if len(cells) > width or (len(cells) < width and not found.header):
            raise found.misfit(number, f"{form}, in {width} fields like the rest")
    rows = [cells + [""] * (width - len(cells)) for cells in found.rows.values()]
    names = found.header if found.header and len(found.header) == width else [""] * width
    table = Table(found.origin, names, list(zip(*rows, strict=True)))
    texts, score = _positions(table, count, options)
    if found.header_line and _FAILED_NUMBER.fullmatch(names[score][:100]) and names[score] != str(count):
        raise found.misfit(found.header_line, form)
    for number, cells in zip(found.rows, rows, strict=True):
        if not is_number(cells[score]) or not all(cells[at] for at in texts):
            raise found.misfit(number, form)
    scores = replace(found, rows={number: [cells[score]] for number, cells in found.rows.items()})
    return [table.texts([at]) for at in texts], _numbers(scores)


def _with_plain_minus(found: WordRows) -> WordRows:
    rows = {
        number: [f"-{cell[1:]}" if cell[:1] == "\u2212" and is_number(cell[1:]) else cell for cell in cells]
        for number, cells in found.rows.items()
    }
    return replace(found, rows=rows)


def _without_total(found: WordRows) -> WordRows:
    *others, last = found.rows
    if not others or [cell for cell in found.rows[last] if cell and not is_number(cell)] not in _TOTAL_ROWS:
        return found
    logging.getLogger("wordzoo").warning("Skipped the total on line %d of %s.", last, found.origin)
    return replace(found, rows={number: found.rows[number] for number in others})


def _positions(table: Table, count: int, options: ReadOptions) -> tuple[list[int], int]:
    texts, scores = locate(table, options.text_column), locate(table, options.label_column)
    free = [at for at in range(len(table.names)) if at not in texts + scores]
    profiles = {at: Profile.of(table.columns[at]) for at in free}
    if len(table.names) > count + 1:
        free = [at for at in free if profiles[at].values and not is_bookkeeping(table.names[at])]
        free = [at for at in free if at or not profiles[at].is_counter]
    numeric = [at for at in free if profiles[at].numeric]
    if not texts + scores and len(free) == count + 1 and numeric == free[:1]:
        return free[1:], free[0]
    if not texts:
        texts = (
            free[:count] if len(free + scores) == count + 1 else _word_columns(table, free, profiles, count)
        )
    if len(texts) != count:
        raise UserError(
            f"Cannot tell the words in {table.origin}: name {count} column(s) with --text_column."
        )
    if not scores:
        scores = [at for at in free if at not in texts]
        if len(scores) > 1:
            scores = [at for at in scores if any(map(is_number, table.texts([at])))]
        scores = [at for at in scores if _SCORE_NAMES.intersection(name_words(table.names[at]))] or scores
    if len(scores) != 1:
        raise UserError(
            f"The number in {table.origin} could be in any of the columns "
            f"{table.describe(scores or range(len(table.names)))}: choose one with --label_column."
        )
    return texts, scores[0]


def _word_columns(table: Table, free: list[int], profiles: dict[int, Profile], count: int) -> list[int]:
    wordy = [at for at in free if not profiles[at].numeric]
    if any(table.names):
        return wordy[:count]
    # With no header, a further column may be the rest of a phrase that was cut at its spaces.
    return wordy[:count] + [
        at for at in wordy[count:] if not (profiles[at].repeats and profiles[at].distinct <= MOST_CATEGORIES)
    ]


def _numbers(scores: WordRows) -> list[float]:
    marked = {number: cell for number, (cell,) in scores.rows.items() if "," in cell or "." in cell}
    # Semicolons come from places where a point marks thousands.
    may_group = any("," in cell for cell in marked.values()) or (
        scores.separator == ";" and len(marked) < len(scores.rows)
    )
    if marked and may_group and all(map(_THOUSANDS_OR_DECIMALS.fullmatch, marked.values())):
        number, cell = next(iter(marked.items()))
        raise UserError(
            f"The mark in {cell} on line {number} of {scores.origin} could be for thousands or decimals: "
            "write numbers as 1234 or 1.2340."
        )
    return [float(cell.replace(",", ".")) for (cell,) in scores.rows.values()]
