"""Formats with one record a line: JSON Lines, fastText's, and that of Tang's review sets."""

import json
import re
from typing import Any

from wordzoo.datasets.table import Table, flattened, labelled_table, table_of_columns, table_of_records
from wordzoo.errors import UserError
from wordzoo.files import split_lines

FASTTEXT_PREFIX = "__label__"
_FASTTEXT_LABEL = re.compile(rf"(?<!\S){FASTTEXT_PREFIX}(\S+)[ \t]*")
_TANG_LINE = re.compile(r"([^\t]+)\t\t([^\t]+)\t\t(-?\d[\d. -]*)\t\t(.*)")
_TANG_SENTENCE_END = re.compile(r"<s{5,6}>")


def _numbered_lines(text: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(split_lines(text), 1) if line.strip()]


def read_json(origin: str, text: str, *, pairs: bool = False) -> Table:
    """JSON objects, one after another or in one array."""
    # Numbers stay strings so that they come back as written.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
    next_value = re.compile(r"[^\s\ufeff]")
    records: list[dict[str, Any]] = []
    position = 0
    while start := next_value.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            line = text.count("\n", 0, start.start()) + 1 if start.group() == "{" else error.lineno
            raise UserError(f"Line {line} of {origin} is not valid JSON ({error.msg}).") from error
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise UserError(
                    f'Record {len(records) + 1} of {origin} is not an object like {{"text": ...}}.'
                )
            records.append({name: _as_written(cell) for name, cell in flattened(record).items()})
    return table_of_records(origin, records, pairs=pairs)


def _as_written(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, bool) else value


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


def read_tang(origin: str, text: str) -> Table:
    """Reviews split into sentences. One rating is the `label`; several are `rating_1`, `rating_2`..."""
    users, products, sentences = [], [], []
    ratings: list[list[str]] = []
    for number, line in _numbered_lines(text):
        fields = _TANG_LINE.fullmatch(line)
        if fields is None or (ratings and len(fields[3].split()) != len(ratings[0])):
            raise UserError(
                f"Line {number} of {origin} is not a user, product, ratings and text like the rest."
            )
        users.append(fields[1])
        products.append(fields[2])
        ratings.append(fields[3].split())
        sentences.append([part.strip() for part in _TANG_SENTENCE_END.split(fields[4]) if part.strip()])
    count = len(ratings[0])
    names = ("label",) if count == 1 else tuple(f"rating_{number + 1}" for number in range(count))
    rating_columns = zip(names, zip(*ratings, strict=True), strict=True)
    columns = [("user", users), ("product", products), *rating_columns, ("text", sentences)]
    return table_of_columns(origin, columns, text_names=("text",), label_names=names)
