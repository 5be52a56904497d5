"""JSON: records one after another or in an array, and the tables that programs write as one object."""

import json
import re
from collections.abc import Iterator
from typing import Any

from wordzoo.datasets.clues import TEXT_NAMES, name_key
from wordzoo.datasets.table import Table, flattened, table_of_records
from wordzoo.errors import UserError

_NEXT_VALUE = re.compile(r"[^\s\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Numbers stay strings so that they come back as written.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_json(
    origin: str, text: str, *, pairs: bool = False, first_line: int = 1, whole: bool = False
) -> Table:
    """A row for each object. With `whole`, a text that is one object may be the table itself."""
    values = list(json_values(origin, text, first_line))
    if whole and len(values) == 1 and isinstance(values[0], dict):
        values = _records_in(values[0])
    records: list[dict[str, Any]] = []
    for record in (own for value in values for own in (value if isinstance(value, list) else [value])):
        if not isinstance(record, dict):
            number = (
                f"Record {len(records) + 1}" if first_line == 1 else f"A record after line {first_line - 1}"
            )
            raise UserError(f'{number} of {origin} is not an object like {{"text": ...}}.')
        records.append({name: _as_written(cell) for name, cell in flattened(record).items()})
    return table_of_records(origin, records, pairs=pairs)


def json_values(origin: str, text: str, first_line: int = 1) -> Iterator[Any]:
    """Each value at the top of a text."""
    position = 0
    while start := _NEXT_VALUE.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            # A record cut short is noticed only on the next line.
            is_line = start.group() == "{" and not text.startswith("{\n", start.start())
            line = first_line + text.count("\n", 0, start.start() if is_line else error.pos)
            raise UserError(f"Line {line} of {origin} is not valid JSON ({error.msg}).") from error
        except RecursionError as error:
            raise UserError(f"{origin} is nested too deeply to be a table.") from error
        yield value


def _records_in(table: dict[str, Any]) -> list[Any]:
    """The rows of what pandas's `to_json` writes, of a dict of columns, or of `{"data": [...]}`."""
    values = list(table.values())
    if _are_all(list, [table.get("columns"), table.get("data")]) and _are_all(list, table["data"]):
        return [dict(zip(map(str, table["columns"]), row, strict=False)) for row in table["data"]]
    if _are_all(dict, values):
        if all(map(str.isdecimal, table)):
            return values
        rows = dict.fromkeys(row for column in values for row in column)
        if all(map(str.isdecimal, rows)):
            return [{name: column.get(row) for name, column in table.items()} for row in rows]
    lists = [value for value in values if isinstance(value, list) and _are_all(dict, value)]
    if len(values) > 1 and _are_all(list, values) and len(set(map(len, values))) == 1 and not lists:
        return [dict(zip(table, row, strict=True)) for row in zip(*values, strict=True)]
    has_text = any(name_key(name) in TEXT_NAMES[0] for name in table)
    return lists[0] if len(lists) == 1 and not has_text else [table]


def _are_all(kind: type, values: list[Any]) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _as_written(value: Any) -> Any:
    if isinstance(value, str):
        # Half an emoji, as where a tweet was cut, could not be written out again.
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return list(map(_as_written, value))
    return json.dumps(value) if isinstance(value, bool) else value
