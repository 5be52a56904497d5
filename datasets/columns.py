"""Deciding which columns of a table hold the text and which the labels."""

from collections.abc import Sequence
from functools import cache

from wordzoo.datasets.clues import LABEL_NAMES, TEXT_NAMES, Profile, is_bookkeeping, name_key, name_words
from wordzoo.datasets.languages import tag_of
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.table import Table
from wordzoo.errors import UserError

CLEARLY_LONGER = 2.5  # how many times longer than any other a column must be to count as the text
FEW_ROWS = 20  # up to here, every label may well be different


class NoSuchColumn(UserError):
    """No column looks like the text, or like the label."""


def locate(table: Table, wanted: Sequence[str]) -> list[int]:
    """The positions of columns that the user gave by name or number."""
    return [_locate_one(table, str(name)) for name in wanted]


def text_positions(table: Table, options: ReadOptions) -> list[int]:
    """The text columns: those asked for, those the model or source knows, or the one that looks it."""
    if options.text_column:
        return locate(table, options.text_column)
    taken = locate(table, options.label_column)
    return known_positions(table, taken, options.preferred_text, table.text_names) or [
        _guess_text(table, taken)
    ]


def label_positions(table: Table, options: ReadOptions, texts: list[int]) -> list[int]:
    """The label columns, found in the same order."""
    if not options.label_column:
        return known_positions(table, texts, options.preferred_label, table.label_names) or [
            _guess_label(table, texts)
        ]
    labels = locate(table, options.label_column)
    if shared := [position for position in labels if position in texts]:
        raise UserError(f"Column {table.describe(shared)} cannot be both --text_column and --label_column.")
    return labels


def languages_in(table: Table, taken: list[int]) -> list[str] | None:
    """Each row's language, if a column is named for that."""
    found = known_positions(table, taken, ("language",), ("lang",))
    return list(map(cache(tag_of), table.texts(found))) if found else None


def names_of(table: Table, positions: list[int]) -> tuple[str, ...]:
    """The names of columns; none, unless all have one."""
    names = tuple(table.names[position] for position in positions)
    return names if all(names) else ()


def _matches(table: Table, name: str) -> list[int]:
    exact = [position for position, own in enumerate(table.names) if own == name]
    return exact or [position for position, own in enumerate(table.names) if name_key(own) == name_key(name)]


def _locate_one(table: Table, name: str) -> int:
    found = _matches(table, name)
    if len(found) == 1:
        return found[0]
    if found:
        numbers = " or ".join(str(position + 1) for position in found)
        raise UserError(f"{table.origin} has several columns named {name!r}: give the number, {numbers}.")
    if name.isdecimal() and 1 <= int(name) <= len(table.names):
        return int(name) - 1
    raise UserError(f"{table.origin} has no column {name!r}; its columns are: {_all_columns(table)}.")


def _all_columns(table: Table) -> str:
    return table.describe(range(len(table.names)))


def known_positions(table: Table, taken: list[int], *choices: tuple[str, ...]) -> list[int]:
    """The first choice of names that the table has in full."""
    for names in choices:
        found = [_matches(table, name) for name in names]
        if found and all(len(positions) == 1 and positions[0] not in taken for positions in found):
            return [positions[0] for positions in found]
    return []


def _profiles(table: Table, taken: list[int]) -> dict[int, Profile]:
    return {at: Profile.of(column) for at, column in enumerate(table.columns) if at not in taken}


def _named(table: Table, positions: list[int], names: frozenset[str]) -> list[int]:
    return [at for at in positions if name_key(table.names[at]) in names]


def _named_at_end(table: Table, positions: list[int], names: frozenset[str]) -> list[int]:
    return [at for at in positions if name_words(table.names[at])[-1] in names]


def _guess_text(table: Table, taken: list[int]) -> int:
    profiles = _profiles(table, taken)
    if len(profiles) == 1:
        return next(iter(profiles))
    if surely := _named(table, list(profiles), TEXT_NAMES[0]):
        return _only(table, surely, "text")
    labels = _named(table, list(profiles), LABEL_NAMES[0] | LABEL_NAMES[1])
    prose = [
        at
        for at, profile in profiles.items()
        if profile.prose_length and at not in labels and not is_bookkeeping(table.names[at])
    ]
    longest = max((profiles[at].prose_length for at in prose), default=0)
    long = [at for at in prose if profiles[at].prose_length * CLEARLY_LONGER > longest]
    varied = [at for at in long if not profiles[at].repeats] or long
    return _only(table, _named_at_end(table, varied, TEXT_NAMES[0] | TEXT_NAMES[1]) or varied, "text")


def _guess_label(table: Table, taken: list[int]) -> int:
    profiles = _profiles(table, taken)
    if surely := _named(table, list(profiles), LABEL_NAMES[0]):
        return _only(table, surely, "label")
    has_header = any(table.names)
    usable = [
        at
        for at, profile in profiles.items()
        if profile.values and bool(table.names[at]) == has_header and not is_bookkeeping(table.names[at])
    ]
    if usual := _named(table, usable, LABEL_NAMES[1]):
        return _only(table, usual, "label")
    full = [at for at in usable if profiles[at].filled >= 0.5]
    repeating = [at for at in full if profiles[at].repeats]
    varying = [at for at in repeating if profiles[at].distinct > 1]
    # Two rows labelled 0 and 1 look like a counter.
    small = [at for at in full if len(table) <= FEW_ROWS and (len(table) <= 2 or not profiles[at].is_counter)]
    candidates = varying or repeating or small
    hinted = _named_at_end(table, candidates, LABEL_NAMES[0] | LABEL_NAMES[1])
    return _only(table, hinted or candidates, "label")


def _only(table: Table, candidates: list[int], role: str) -> int:
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise UserError(
            f"The {role} of {table.origin} could be in any of the columns {table.describe(candidates)}: "
            f"choose one or several with --{role}_column."
        )
    raise NoSuchColumn(
        f"Found no {role} column in {table.origin}, whose columns are {_all_columns(table)}: "
        f"name it with --{role}_column."
    )
