"""Deciding which columns of a table hold the two sides of its pairs."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wordzoo.datasets.clues import Profile
from wordzoo.datasets.columns import known_positions, locate
from wordzoo.datasets.languages import code_of, matching, tag_of
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.pair_header import ROWS_A_CATEGORY, SOURCE, SPARE, TARGET, Meaning
from wordzoo.datasets.table import Table
from wordzoo.errors import UserError

ATTRIBUTIONS = ("CC-BY", "CC BY", "CC0")  # how the last column of a Tatoeba download starts


@dataclass(frozen=True)
class _Side:
    """What the user and the source say of one side."""

    role: str
    column_flag: str
    language_flag: str
    columns: tuple[str, ...]
    language: str | None
    preferred: tuple[str, ...]
    own: tuple[str, ...]


def _sides(table: Table, options: ReadOptions) -> tuple[_Side, _Side]:
    source = (options.text_column, options.language, options.preferred_text, table.text_names)
    target = (options.label_column, options.target_language, options.preferred_label, table.label_names)
    return (
        _Side(SOURCE, "--text_column", "--language", *source),
        _Side(TARGET, "--label_column", "--target_language", *target),
    )


def pair_positions(table: Table, options: ReadOptions) -> list[int]:
    """The source column and the target column. A rule is tried on both sides before the next one is."""
    finder, sides = _Finder(table), _sides(table, options)
    for rule in (finder.asked, finder.in_language, finder.preferred, finder.own, finder.in_role):
        for side in sides:
            if side.role not in finder.found and len(positions := rule(side)) == 1:
                finder.take(side, positions[0])
    if rest := [side for side in sides if side.role not in finder.found]:
        finder.take_in_order(rest)
    return [finder.found[side.role] for side in sides]


def pair_languages(table: Table, options: ReadOptions, positions: Sequence[int]) -> tuple[str, str]:
    """The languages of those columns, with regions only where they alone tell the two apart."""
    tags = []
    for side, at in zip(_sides(table, options), positions, strict=True):
        tag = _tag(table, at)
        if tag and side.language and not matching(side.language, [tag]):
            raise UserError(
                f"The {side.role} side of {table.origin} is in {tag}, "
                f"but {side.language_flag} says {side.language}."
            )
        tags.append(tag or tag_of(side.language or ""))
    source, target = tags
    return (source, target) if code_of(source) == code_of(target) else (code_of(source), code_of(target))


def _tag(table: Table, at: int) -> str:
    return tag_of(table.languages[at]) if table.languages else Meaning.of(table.names[at]).language


class _Finder:
    """The rules, each giving a side's candidates, and the columns taken so far."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.found: dict[str, int] = {}
        self.profiles = [Profile.of(column) for column in table.columns]
        self.meanings = [Meaning.of(name) for name in table.names]
        # A column of numbers named `No` is not Norwegian.
        self.tags = [
            "" if profile.numeric and not table.languages else _tag(table, at)
            for at, profile in enumerate(self.profiles)
        ]
        self.is_by_language = sum(map(bool, self.tags)) > 1

    def take(self, side: _Side, position: int) -> None:
        if position in self.found.values():
            raise UserError(
                f"{self.table.describe([position])} in {self.table.origin} cannot be both source and target: "
                f"change {side.column_flag if side.columns else side.language_flag}."
            )
        self.found[side.role] = position

    def asked(self, side: _Side) -> list[int]:
        if len(side.columns) > 1:
            raise UserError(f"The {side.role} of a translation is one column: give {side.column_flag} one.")
        return locate(self.table, side.columns)

    def in_language(self, side: _Side) -> list[int]:
        if not side.language:
            return []
        positions = matching(side.language, self.tags) or known_positions(self.table, [], (side.language,))
        positions = self._free(positions) or positions
        if len(positions) > 1:
            raise self._undecided([side], positions)
        if not positions and self.is_by_language:
            raise UserError(
                f"{self.table.origin} has no text in {side.language} ({side.language_flag}), "
                f"only in: {', '.join(filter(None, self.tags))}."
            )
        return positions

    def preferred(self, side: _Side) -> list[int]:
        # Otherwise `German, English` would validate a model of `en, de` in the wrong direction.
        language = Meaning.of(side.preferred[0]).language if side.preferred else ""
        return self._named(side.preferred) or self._free(matching(language, self.tags) if language else [])

    def own(self, side: _Side) -> list[int]:
        return self._named(side.own)

    def in_role(self, side: _Side) -> list[int]:
        positions = self._free([at for at in self._texts() if self.meanings[at].role == side.role])
        # In `translation.en, translation.de` the word says nothing of either side.
        shared = any(self.meanings[at].role == side.role for at in self.found.values())
        return [] if shared else positions

    def take_in_order(self, sides: list[_Side]) -> None:
        positions = self._free(self._texts())
        named = [at for at in positions if self.tags[at] or self.meanings[at].role]
        positions = named if len(named) >= len(sides) else positions
        if len(positions) > len(sides):
            raise self._undecided(sides, positions)
        if len(positions) < len(sides):
            columns = self.table.describe(range(len(self.tags)))
            fix = "name them with --text_column and --label_column, or give two files as in train.en,train.de"
            raise UserError(
                f"{self.table.origin} has only one language, {columns}."
                if self.table.languages
                else f"Found no source and target in {self.table.origin}, with columns {columns}: {fix}."
            )
        if len(sides) > 1 and self.is_by_language:
            source, target = (self.tags[at] for at in positions)
            logging.getLogger("wordzoo").info(
                "Reading %s from %s to %s; --language changes that.", self.table.origin, source, target
            )
        for side, position in zip(sides, positions, strict=True):
            self.take(side, position)

    def _free(self, positions: list[int]) -> list[int]:
        return [at for at in positions if at not in self.found.values()]

    def _named(self, names: tuple[str, ...]) -> list[int]:
        return known_positions(self.table, list(self.found.values()), names)

    def _texts(self) -> list[int]:
        """The columns that may be a side. Each sign of a spare column counts only while two others remain."""
        if self.is_by_language:
            return [at for at, tag in enumerate(self.tags) if tag]
        profiles, columns = self.profiles, self.table.columns
        signs: list[Callable[[int], bool]] = [
            lambda at: not profiles[at].values and not self.meanings[at].role,
            lambda at: self.meanings[at].role == SPARE,
            lambda at: str(next(filter(None, columns[at]), "")).startswith(ATTRIBUTIONS),
            lambda at: bool(profiles[at].values) and not profiles[at].prose_length,
            lambda at: (
                profiles[at].repeats
                and profiles[at].distinct <= max(1, profiles[at].values / ROWS_A_CATEGORY)
            ),
            lambda at: profiles[at].filled < 0.5 and self.meanings[at] == Meaning(),
        ]
        positions = [at for at, profile in enumerate(profiles) if not profile.numeric]
        for is_spare in signs:
            if len(rest := [at for at in positions if not is_spare(at)]) > 1:
                positions = rest
        return positions

    def _undecided(self, sides: list[_Side], positions: list[int]) -> UserError:
        tags = [self.tags[at] for at in positions]
        roles = " and ".join(side.role for side in sides)
        if all(tags) and len(set(tags)) == len(tags):
            choices, flags = f"languages {', '.join(tags)}", [side.language_flag for side in sides]
        else:
            choices, flags = f"columns {self.table.describe(positions)}", [side.column_flag for side in sides]
        return UserError(
            f"The {roles} of {self.table.origin} could be in any of the {choices}: "
            f"choose with {' and '.join(flags)}."
        )
