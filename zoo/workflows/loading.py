"""Opening a run or an export."""

import os
from pathlib import Path
from typing import Any

from wordzoo.classification.served import ServedClassifier
from wordzoo.errors import UserError
from wordzoo.export import Export, newest_version
from wordzoo.workflows import run_folder


def find_export(source: str | os.PathLike[str]) -> Export:
    path = Path(source)
    is_run = (path / run_folder.RECORD).exists()
    version = newest_version(path / run_folder.EXPORT if is_run else path)
    if version is None and is_run:
        raise UserError(f"The run in {path} has not finished; repeat its train command to resume it.")
    if version is None:
        raise UserError(f"There is no run or SavedModel in {path}.")
    return Export(version)


def load(source: str | os.PathLike[str]) -> Any:
    """The Keras model of a run, of a SavedModel folder, or of the newest version in a folder of them."""
    export = find_export(source)
    if export.model_class() is None:
        model = ServedClassifier(export.saved_model(), export.config["targets"], export.name)
        model.provenance = export.provenance
    else:
        model = export.rebuild()
    runs = [
        folder for folder in export.folder.resolve().parents[1:2] if (folder / run_folder.RECORD).exists()
    ]
    model.seen = run_folder.load_fingerprints(runs[0]) if runs else None
    return model
