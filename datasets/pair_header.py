"""What the column names of a table of pairs mean, and whether its first row holds names at all."""

import logging
import re
from dataclasses import dataclass
from itertools import zip_longest

from wordzoo.datasets.clues import (
    LABEL_NAMES,
    MISSING_VALUES,
    TEXT_NAMES,
    Profile,
    is_bookkeeping,
    is_number,
    name_key,
    name_words,
    words,
)
from wordzoo.datasets.grid import HEADER_SEARCH_ROWS, Row, filled_cells, is_wordy, sample_of
from wordzoo.datasets.languages import known_tag
from wordzoo.datasets.options import ReadOptions

SOURCE, TARGET, TEXT, SPARE = "source", "target", "text", "spare"
ROWS_A_CATEGORY = 20  # a value that fills one row in so many is a category, not a sentence or a name
# A name with words of several roles has the first.
_ROLE_WORDS = {
    SOURCE: words(
        "source sources src original orig from input inputs question prompt "
        "quelle quelltext ausgangstext origen"
    ),
    TARGET: words(
        "target targets tgt trg translation translations translated reference ref to output outputs answer "
        "response ziel zieltext übersetzung cible traduction destino traducción"
    ),
    TEXT: TEXT_NAMES[0] | words("sentence sentences sent segment phrase string term word words satz"),
}
_NAME_WORDS = frozenset().union(*_ROLE_WORDS.values())
_SPARE_WORDS = LABEL_NAMES[0].union(
    LABEL_NAMES[1] - {TARGET},
    words("attribution license licence author comment comments note notes context domain key lang language"),
)
_NUMBERING = re.compile(r"[\s_.-]*\d$|[\s_.-][ab]$", re.IGNORECASE)
_WORDLIKE_CODE = re.compile(r"(?!eng?$)(?=.*[aeiou])[a-z]{2,3}", re.IGNORECASE)


@dataclass(frozen=True)
class Meaning:
    """What a name such as `tgt`, `translation.de` or `Source (English)` says of its column."""

    role: str = ""
    language: str = ""

    @classmethod
    def of(cls, name: str) -> "Meaning":
        """Nothing, unless every word of the name is understood."""
        if not name or is_wordy(name):
            return cls()
        parts = name_words(re.sub(r"[./()\[\]]", " ", name))
        role = next((role for role, known in _ROLE_WORDS.items() if known.intersection(parts)), "")
        rest = [part for part in parts if part not in _NAME_WORDS]
        if is_bookkeeping(name) or parts[-1] in _SPARE_WORDS:
            return cls(SPARE)
        if not rest:
            return cls(role)
        # `en-US` and `English (US)` are languages, but `it is` is not.
        is_joined = len(rest) == 1 or re.search(r"[-_(]", name)
        language = known_tag("-".join(rest)) if is_joined else ""
        language = language or (known_tag(rest[0]) if "(" in name else "")
        return cls(role, language) if language else cls()


def find_pair_start(origin: str, rows: list[Row], options: ReadOptions) -> tuple[int, bool]:
    """Where the table starts, and whether that row is a header. A row in doubt is a pair."""
    top = rows[:HEADER_SEARCH_ROWS]
    start = next((at for at, row in enumerate(top) if filled_cells(row) > 1), 0)
    asked = {name_key(name) for name in (*options.text_column, *options.label_column) if not name.isdecimal()}
    hints = (*options.preferred_text, *options.preferred_label, options.language, options.target_language)
    given = asked | {name_key(name) for name in hints if name}
    sample = sample_of(rows[start + 1 :])
    is_word_list = 2 * sum(" " not in "".join(row) for row in sample) > len(sample)
    for at in range(start, len(top)):
        cells = _without_categories(top[at], sample)
        keys = set(map(name_key, cells))
        is_first = all(filled_cells(row) < filled_cells(top[at]) for row in top[:at])
        if (is_first and keys & asked) or len(keys & given) > 1:
            return at, True
        # `No, Ne` and `it, es` are pairs as well as codes.
        may_be_words = all(map(_WORDLIKE_CODE.fullmatch, cells)) and (
            is_word_list or not is_first or any(map(str.istitle, cells))
        )
        if (is_first or not is_word_list) and not may_be_words and _are_names(cells, surely=not is_first):
            return at, True
    if _unlike_pairs(rows[start], sample):
        logging.getLogger("wordzoo").warning(
            "Taking the first row of %s as column names: %s.", origin, ", ".join(rows[start])
        )
        return start, True
    return 0, False


def _without_categories(first: Row, body: list[Row]) -> list[str]:
    """A row's cells, less those that recur below, as `eng, deu` do where each row names its languages."""
    others = [row for row in body if row != first]
    often = max(len(others) / ROWS_A_CATEGORY, min(len(others), 2), 1)
    columns = zip_longest(first, *others, fillvalue="")
    return [cell for cell, *below in columns if cell and below.count(cell) < often]


def _are_names(cells: list[str], *, surely: bool) -> bool:
    """The sides of a pair mean the same, as `German, Deutsch` do; names mean different things."""
    meanings = {meaning.language or meaning.role for meaning in map(Meaning.of, cells)} - {""}
    wordy = sum(map(is_wordy, cells))
    if surely or wordy:
        meanings -= {SPARE, TEXT}
    return len(meanings) > 1 and wordy < 2


def _unlike_pairs(first: Row, body: list[Row]) -> bool:
    """Whether unfamiliar words are names: numbered, as in `col1, col2`, or above a column of numbers."""
    cells = [cell for cell in first if cell]
    if len(cells) < 2:
        return False
    if cells == [str(number) for number in range(len(cells))]:
        return True  # what pandas writes for unnamed columns
    columns = zip(first, zip_longest(*body, fillvalue=""), strict=False)
    above_numbers = {cell for cell, column in columns if Profile.of(column).numeric}
    if any(is_number(cell) or (is_wordy(cell) and cell not in above_numbers) for cell in cells):
        return False
    is_numbered = len({_NUMBERING.sub("", cell) for cell in cells}) == 1 and len(set(cells)) == len(cells)
    has_id = len(cells) > 2 and name_key(cells[0]) == "id"
    return is_numbered or has_id or any(cell.lower() not in MISSING_VALUES for cell in above_numbers)
