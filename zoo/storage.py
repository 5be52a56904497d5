"""Versioned JSON records, which every stored run and export starts with."""

import json
from pathlib import Path
from typing import Any

from wordzoo.errors import UserError
from wordzoo.files import replacing


def check_format(found: Any, newest: int, path: Path) -> None:
    if not isinstance(found, int) or found > newest:
        raise UserError(f"{path} has format {found}, and this wordzoo reads up to {newest}; upgrade wordzoo.")


def write_record(path: Path, version: int, record: dict[str, Any]) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps({"format": version, **record}, separators=(",", ":")), "utf-8")


def read_record(path: Path, newest: int) -> dict[str, Any]:
    try:
        record = json.loads(path.read_text("utf-8"))
        version = record.pop("format")
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is missing or damaged.") from error
    check_format(version, newest, path)
    return record
