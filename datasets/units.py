"""Tables from translation units, each of which has its own set of languages."""

import logging
from collections.abc import Iterable

from wordzoo.datasets.languages import code_of, matching, tag_of
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.table import Table

Unit = Iterable[tuple[str, str]]  # a language and a text


def table_of_units(origin: str, units: Iterable[Unit], options: ReadOptions, source: str = "") -> Table:
    """A column a language. `source` is the language that the data says it was translated from."""
    texts: dict[str, dict[int, str]] = {}
    tags: dict[str, str] = {}
    rows = alternatives = 0
    for unit in units:
        for language, text in unit:
            column = texts.setdefault(tags.get(language) or tags.setdefault(language, tag_of(language)), {})
            if text.strip():
                alternatives += rows in column
                column.setdefault(rows, text)
        rows += 1
    if alternatives:
        logging.getLogger("wordzoo").warning(
            "Skipped %s text(s) of %s that follow another in the same unit and language.",
            f"{alternatives:,}",
            origin,
        )
    texts = _with_regions_merged(texts, options)
    names = list(texts)
    return Table(
        origin,
        names,
        [[column.get(row, "") for row in range(rows)] for column in texts.values()],
        text_names=tuple(names[at] for at in matching(source, names)),
        languages=tuple(names),
    )


def _with_regions_merged(texts: dict[str, dict[int, str]], options: ReadOptions) -> dict[str, dict[int, str]]:
    """Variants of a language are one column, unless a unit has two of them or the user asks for one."""
    given = (options.language, options.target_language, *options.text_column, *options.label_column)
    regional = {code_of(tag) for tag in (tag_of(name or "") for name in given) if tag != code_of(tag)}
    merged: dict[str, dict[int, str]] = {}
    for code in dict.fromkeys(map(code_of, texts)):
        variants = {tag: column for tag, column in texts.items() if code_of(tag) == code}
        union = {row: text for column in variants.values() for row, text in column.items()}
        overlap = len(union) < sum(map(len, variants.values()))
        merged |= variants if overlap or code in regional else {code: union}
    return merged
