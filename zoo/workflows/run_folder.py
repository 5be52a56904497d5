"""The folder of one training job. It belongs to one recipe and its data, and to one process at a time."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import numpy as np

from wordzoo.errors import UserError
from wordzoo.files import replacing
from wordzoo.storage import read_record, write_record

FORMAT = 1

RECORD = "run.json"
EXPORT = "export"
BOARD = "tensorboard"
SCORES = "scores"  # of each fold and seed
WORK = "work"  # what a resumed run needs; removed once the export is there

_SEEN = "training_fingerprints.npy"
_LOCK = ".lock"
_DRAFTS = ".*.tmp"


@contextmanager
def claimed(folder: Path, identity: dict[str, Any]) -> Iterator[None]:
    """Start the run that `identity` describes, or go on with it. Any other content is refused."""
    if folder.exists() and not (folder / RECORD).exists() and not _is_unused(folder):
        raise UserError(f"{folder} exists and is not a wordzoo run; give --out a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / _LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise UserError(f"Another process is training in {folder}.") from None
    with lock:
        if (folder / RECORD).exists():
            _check_same(read_record(folder / RECORD, FORMAT), json.loads(json.dumps(identity)), folder)
        else:
            write_record(folder / RECORD, FORMAT, identity)
        for draft in [
            *folder.glob(_DRAFTS),
            *(folder / EXPORT).glob(_DRAFTS),
            *(folder / WORK).rglob(_DRAFTS),
        ]:
            shutil.rmtree(draft) if draft.is_dir() else draft.unlink()
        try:
            yield
        except UserError:
            # A mistake that came before any result must not bar the corrected command from this folder.
            if not any(
                path.is_file() for name in (WORK, EXPORT, SCORES) for path in (folder / name).rglob("*")
            ):
                for name in (WORK, EXPORT, SCORES, BOARD):
                    shutil.rmtree(folder / name, ignore_errors=True)
                (folder / _SEEN).unlink(missing_ok=True)
                (folder / RECORD).unlink()
            raise


def _is_unused(folder: Path) -> bool:
    return folder.is_dir() and all(
        path.name == _LOCK or path.match(f".{RECORD}.*.tmp") for path in folder.iterdir()
    )


def _check_same(stored: dict[str, Any], wanted: dict[str, Any], folder: Path) -> None:
    """A key that the stored run lacks is a setting added since, which cannot have differed."""
    for name, value in stored.items():
        if isinstance(value, dict) and isinstance(wanted.get(name), dict) and name == "settings":
            _check_same(value, wanted[name], folder)
        elif wanted.get(name) != value:
            change = "other contents" if name.endswith("_digest") else f"{value}, not {wanted.get(name)}"
            raise UserError(
                f"{folder} holds a run whose {name.removesuffix('_digest')} had {change}; "
                "repeat its command to resume it, or give another --out."
            )


def save_fingerprints(folder: Path, fingerprints: np.ndarray) -> None:
    """Kept beside the export and not in it: they tell whether a known text was trained on."""
    with replacing(folder / _SEEN) as draft, draft.open("wb") as file:
        np.save(file, np.unique(fingerprints))


def load_fingerprints(folder: Path) -> np.ndarray | None:
    """None where they are missing or damaged: the model is whole without them."""
    try:
        return np.load(folder / _SEEN, allow_pickle=False)
    except (OSError, ValueError, EOFError):
        return None
