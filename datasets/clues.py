"""What a column's name and content suggest about its role."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wordzoo.datasets.table import Cell

SAMPLED_ROWS = 2000
LONGEST_CODE = 10_000
LONGEST_NAME = 1000  # any cell may be tried as a name, however long


def words(listed: str) -> frozenset[str]:
    """A set, written as one string."""
    return frozenset(listed.split())


# In each pair, a name of the first set outranks those of the second.
TEXT_NAMES = (
    words("text texts texte texto testo tekst текст 文本"),
    words(
        "review reviews sentence sentences content body comment comments message tweet document doc article "
        "description abstract question query utterance feedback post phrase sms"
    ),
)
LABEL_NAMES = (
    words("label labels"),
    words(
        "class classes category categories target sentiment polarity topic topics tag tags intent rating "
        "stars score y klasse kategorie classe catégorie étiquette etiqueta categoría categoria метка 标签"
    ),
)
USUAL_NAMES = frozenset().union(*TEXT_NAMES, *LABEL_NAMES, {"id"})
MISSING_VALUES = frozenset({"", "na", "n/a", "nan", "null", "none", "-", "?"})
_BOOKKEEPING_WORDS = words("id idx index uuid guid url link date time timestamp split fold unnamed")
_NUMBER = re.compile(r"[-+]?(\d++([.,]\d*+)?|[.,]\d++)([eE][-+]?\d++)?")
_CODE = re.compile(r"(?=.*[\d/@_])[!-~]++|[\d\s:/.,+TZ-]++")  # ids, addresses, numbers and dates


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or comma."""
    return _NUMBER.fullmatch(cell) is not None


def name_key(name: str) -> str:
    """A name without the differences of case and spacing that people do not mean."""
    return "_".join(re.split(r"[\s_-]+", name.strip()[:LONGEST_NAME].casefold()))


def name_words(name: str) -> list[str]:
    """The words of `review_text`, `Review Text` or `reviewText`."""
    return name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:LONGEST_NAME])).replace(":", "").split("_")


def is_bookkeeping(name: str) -> bool:
    """Whether a name is that of an id, a date or the like."""
    parts = name_words(name)
    return parts[-1] in _BOOKKEEPING_WORDS or parts[0] in ("id", "unnamed")


@dataclass(frozen=True)
class Profile:
    """A column's content, from rows spread over the whole table because files are often sorted by label."""

    filled: float  # share of rows with a value
    values: int
    distinct: int
    numeric: bool
    prose_length: float  # characters a row, not counting numbers and codes
    is_counter: bool  # numbers the rows

    @classmethod
    def of(cls, column: Sequence[Cell]) -> "Profile":
        """Measure one column."""
        # An odd step does not lock on to labels that alternate.
        sample = column[:: len(column) // SAMPLED_ROWS | 1]
        cells = [cell if isinstance(cell, str) else " ".join(cell) for cell in sample if cell]
        prose = sum(len(cell) for cell in cells if len(cell) > LONGEST_CODE or not _CODE.fullmatch(cell))
        opening = list(column[:20])
        return cls(
            filled=len(cells) / max(len(sample), 1),
            values=len(cells),
            distinct=len(set(cells)),
            numeric=bool(cells) and all(map(is_number, cells)),
            prose_length=prose / max(len(sample), 1),
            is_counter=any(opening == [str(first + row) for row in range(len(opening))] for first in (0, 1)),
        )

    @property
    def repeats(self) -> bool:
        """Whether values recur as labels do."""
        return self.distinct < self.values and self.distinct <= max(0.7 * self.values, 3)
