"""Checkpoints as NumPy archives: each appears whole or not at all, and holds no code."""

import json
import logging
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from wordzoo.files import replacing
from wordzoo.storage import check_format

FORMAT = 1

_KEPT = 2
_log = logging.getLogger("wordzoo")


def save(folder: Path, step: int, state: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / f"step-{step:010d}.npz") as path, path.open("wb") as file:
        np.savez(file, allow_pickle=False, state=json.dumps({"format": FORMAT, **state}), **arrays)
    for old in sorted(folder.glob("step-*.npz"))[:-_KEPT]:
        old.unlink()


def latest(folder: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]] | None:
    """The newest checkpoint that is intact."""
    for path in sorted(folder.glob("step-*.npz"), reverse=True):
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
                arrays = dict(archive)
            state = json.loads(str(arrays.pop("state")))
        except (zipfile.BadZipFile, EOFError, ValueError, KeyError, NotImplementedError, RuntimeError):
            _log.warning("The checkpoint %s is damaged, so training resumes from before it.", path)
            path.rename(path.with_suffix(".damaged"))
            continue
        check_format(state.pop("format"), FORMAT, path)
        return state, arrays
    return None
