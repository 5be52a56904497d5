"""Formats with one record a line: fastText's, and that of Tang's review sets."""

import re

from wordzoo.datasets.table import Table, labelled_table, table_of_columns
from wordzoo.errors import UserError
from wordzoo.files import split_lines

FASTTEXT_PREFIX = "__label__"
_FASTTEXT_LABEL = re.compile(rf"(?<!\S){FASTTEXT_PREFIX}(\S+)[ \t]*")
_TANG_LINE = re.compile(r"([^\t]+)\t\t([^\t]+)\t\t(-?\d[\d. -]*)\t\t(.*)")
_TANG_SENTENCE_END = re.compile(r"<s{5,6}>")


def _numbered_lines(text: str, first_line: int = 1) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(split_lines(text), first_line) if line.strip()]


def is_fasttext(line: str) -> bool:
    """Whether a line carries a fastText label."""
    return _FASTTEXT_LABEL.search(line) is not None


def without_labels(line: str) -> str:
    """The text of a line in fastText's format."""
    return _FASTTEXT_LABEL.sub("", line).strip()


def read_fasttext(origin: str, text: str) -> Table:
    """Lines of text with `__label__NAME` words among them."""
    lines = [line for _, line in _numbered_lines(text)]
    labels = [_FASTTEXT_LABEL.findall(line) for line in lines]
    several = any(len(found) > 1 for found in labels)
    return labelled_table(
        origin,
        map(without_labels, lines),
        ((found if several else found[0]) if found else None for found in labels),
    )


def is_tang(line: str) -> bool:
    """Whether a line is user, product, ratings and text, with two tabs between them."""
    return _TANG_LINE.fullmatch(line) is not None


def read_tang(origin: str, text: str, first_line: int = 1) -> Table:
    """Reviews split into sentences. One rating is the `label`; several are `rating_1`, `rating_2`..."""
    users, products, sentences = [], [], []
    ratings: list[list[str]] = []
    for number, line in _numbered_lines(text, first_line):
        fields = _TANG_LINE.fullmatch(line)
        if fields is None or (ratings and len(fields[3].split()) != len(ratings[0])):
            raise UserError(
                f"Line {number} of {origin} is not a user, product, ratings and text like the rest."
            )
        users.append(fields[1])
        products.append(fields[2])
        ratings.append(fields[3].split())
        sentences.append([part.strip() for part in _TANG_SENTENCE_END.split(fields[4]) if part.strip()])
    count = len(ratings[0]) if ratings else 0
    names = ("label",) if count == 1 else tuple(f"rating_{number + 1}" for number in range(count))
    rating_columns = zip(names, zip(*ratings, strict=True), strict=True)
    columns = [("user", users), ("product", products), *rating_columns, ("text", sentences)]
    return table_of_columns(origin, columns, text_names=("text",), label_names=names)
