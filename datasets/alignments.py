"""The Hansards pairs whose words people linked: a test of alignments."""

from dataclasses import dataclass

from wordzoo.datasets.columns import locate
from wordzoo.datasets.options import ReadOptions

Links = frozenset[tuple[int, int]]  # positions of a source word and a target word, from 0


@dataclass(frozen=True)
class GoldAlignment:
    """One English sentence and its French translation."""

    source: tuple[str, ...]
    target: tuple[str, ...]
    sure: Links
    possible: Links  # includes the sure ones


def parse_links(pharaoh: str) -> Links:
    """Links written as `0-0 1-2`."""
    return frozenset((int(source), int(target)) for source, target in (x.split("-") for x in pharaoh.split()))


def read_gold_alignments(options: ReadOptions | None = None) -> list[GoldAlignment]:
    """All of the Hansards test set."""
    from wordzoo.datasets.prepared import read_split

    table = read_split("hansards/en-fr", options or ReadOptions(), "test")
    columns = [table.texts([at]) for at in locate(table, ("en", "fr", "sure", "possible"))]
    return [
        GoldAlignment(tuple(english.split()), tuple(french.split()), parse_links(sure), parse_links(possible))
        for english, french, sure, possible in zip(*columns, strict=True)
    ]
