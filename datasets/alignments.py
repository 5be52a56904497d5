"""Links between the words of pairs: Pharaoh files, COMTRANS's, and those that people gave the Hansards."""

import os
import re
from dataclasses import dataclass
from typing import Any

from wordzoo.datasets.columns import locate
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.pair_reading import directed_name, pair_feature
from wordzoo.datasets.paths import read_lf_text
from wordzoo.datasets.sources import entry_of, existing_path, is_named_set
from wordzoo.errors import UserError
from wordzoo.files import split_lines

Links = frozenset[tuple[int, int]]  # positions of a source word and a target word, from 0
_LINK = re.compile(r"(\d{1,9})-(\d{1,9})")


@dataclass(frozen=True)
class GoldAlignment:
    """One English sentence and its French translation."""

    source: tuple[str, ...]
    target: tuple[str, ...]
    sure: Links
    possible: Links  # includes the sure ones


def parse_links(pharaoh: str, place: str = "A line") -> list[tuple[int, int]]:
    """Links written as `0-0 1-2`. `place` names the line in messages."""
    links = []
    for written in pharaoh.split():
        if not (link := _LINK.fullmatch(written)):
            raise UserError(f"{place} has {written[:40]!r} where a link such as 0-1 is expected.")
        links.append((int(link[1]), int(link[2])))
    return links


def read_links(
    source: Any, options: ReadOptions | None = None, split: str = "train"
) -> list[list[tuple[int, int]]]:
    """Each pair's links, from 0: a line of a Pharaoh file, or COMTRANS's in the order of `read_pairs`."""
    options = options or ReadOptions()
    if is_named_set(source):
        name = directed_name(source, options)
        entry = entry_of(name)
        is_reversed = entry is not None and "-".join(entry.direction) not in entry.pairs
        rows = map(parse_links, pair_feature(name, options, split, "links"))
        return [[(j, i) if is_reversed else (i, j) for i, j in links] for links in rows]
    if not isinstance(source, str | os.PathLike):
        return [parse_links(row) if isinstance(row, str) else [(i, j) for i, j in row] for row in source]
    path = existing_path(source)
    lines = split_lines(read_lf_text(path, options))
    found = [parse_links(line, f"Line {number} of {path}") for number, line in enumerate(lines, 1)]
    if not any(found):
        raise UserError(f"{path} has no links.")
    return found


def read_gold_alignments(options: ReadOptions | None = None) -> list[GoldAlignment]:
    """All of the Hansards test set."""
    from wordzoo.datasets.prepared import read_split

    table = read_split("hansards/en-fr", options or ReadOptions(), "test")
    columns = [table.texts([at]) for at in locate(table, ("en", "fr", "sure", "possible"))]
    return [
        GoldAlignment(
            tuple(english.split()), tuple(french.split()), *(frozenset(parse_links(x)) for x in links)
        )
        for english, french, *links in zip(*columns, strict=True)
    ]
