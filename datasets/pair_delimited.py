"""CSV and TSV of pairs, where sentences often start with a quote and only LF ends a line."""

import re
from itertools import islice

from wordzoo.datasets.delimited import SAMPLED_ROWS, read_grid
from wordzoo.files import split_lines

# The csv module ends a row at a lone CR. No decoded text holds a lone surrogate, so one can stand in.
_HIDDEN_CR = "\ud800"
_QUOTED_FIELD = re.compile(r'(?<![^\t\n])"((?:[^"]++|"")*+)"(?![^\t\n])')
FEWEST_QUOTED_COMMAS = 5  # fewer may be chance


def read_pair_grid(origin: str, text: str) -> list[tuple[str, ...]]:
    """The rows of a delimited file, with stripped cells."""
    opening = [line.group() for line in islice(re.finditer(r"(?m)^[^\S\n]*+\S.*", text), SAMPLED_ROWS)]
    has_tabs = 2 * sum("\t" in line for line in opening) >= len(opening)
    if has_tabs and not _is_quoted(text) and not _is_quoted_csv(opening):
        return [tuple(map(str.strip, line.split("\t"))) for line in split_lines(text)]
    rows = read_grid(origin, text.replace("\r", _HIDDEN_CR))
    if "\r" not in text:
        return rows
    return [tuple(cell.replace(_HIDDEN_CR, "\r").strip() for cell in row) for row in rows]


def _is_quoted_csv(lines: list[str]) -> bool:
    """Whether the tabs all lie inside quoted fields of a CSV file."""
    in_field = re.compile(r'(?:^|(?<=[,;|]))"(?:[^"]|"")*"(?=[,;|]|$)')
    rests = [in_field.sub("", line) for line in lines]
    return all("\t" not in rest and rest for rest in rests)


def _is_quoted(text: str) -> bool:
    """Whether the quotes of a TSV file are a CSV writer's, and so no part of the sentences."""
    fields = _QUOTED_FIELD.findall(text)
    rest = _QUOTED_FIELD.sub("", text)
    if not fields or '"' in rest:
        return False
    if spanning := [field for field in fields if "\t" in field or "\n" in field]:
        # A speech may open in one cell and close in another, and would swallow the pairs between.
        tabs = {line.count("\t") for line in split_lines(text) if line}
        swallows = any("\t" in field and "\n" in field for field in spanning)
        return 0 in tabs or (len(tabs) > 1 and not swallows)
    quotes_all = not re.search(r"[^\W\d_]", rest)
    # Excel quotes commas even between tabs.
    quotes_commas = len(fields) >= FEWEST_QUOTED_COMMAS and "," not in rest and all("," in f for f in fields)
    return quotes_all or quotes_commas or any('"' in field or "\r" in field for field in fields)
