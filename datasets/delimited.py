"""CSV and TSV."""

import csv
import io
from typing import Any

from wordzoo.errors import UserError

SEPARATORS = [",", ";", "\t", "|"]
SAMPLE_CHARACTERS = 30_000
NO_SEPARATOR = "\x1f"  # for files of one column
LARGEST_FIELD = 2**31 - 1


def read_grid(origin: str, text: str) -> list[tuple[str, ...]]:
    """The rows of a delimited file, with stripped cells."""
    csv.field_size_limit(LARGEST_FIELD)
    text = text.replace("\r\n", "\n")
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, **_dialect(text))
    rows: list[tuple[str, ...]] = []
    lines_read = 0
    try:
        for row in reader:
            rows.append(tuple(map(str.strip, row)))
            lines_read = reader.line_num
    except csv.Error as error:
        raise UserError(
            f"The row on line {lines_read + 1} of {origin} has an unclosed or stray quote: "
            "close it, and double any quote inside a quoted text."
        ) from error
    return rows


def _dialect(text: str) -> dict[str, Any]:
    from clevercsv import Detector

    sample = text[:SAMPLE_CHARACTERS]
    found = Detector().detect(sample, delimiters=SEPARATORS)
    if found is None:
        return {}
    separator = found.delimiter or NO_SEPARATOR
    return {"delimiter": separator, "quotechar": found.quotechar or '"', "skipinitialspace": True}
