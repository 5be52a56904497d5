"""Publishing a model: made smaller, scored before and after, and compared with the version it replaces."""

import dataclasses
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordzoo import catalogue
from wordzoo.errors import UserError
from wordzoo.export import newest_version, packing, writing
from wordzoo.workflows.evaluation import evaluate, main_score
from wordzoo.workflows.loading import load
from wordzoo.workflows.sources import origin_of


def _kept_rows(model: Any, max_words: int) -> np.ndarray:
    """The unknown word's row, and those of each language's first words, which are its commonest."""
    vocabulary = model.vocabulary
    runs = [vocabulary.ids_in(language) for language in model.languages] or [range(1, len(vocabulary))]
    return np.array([0, *(row for run in runs for row in run[:max_words])])


def shrunk(model: Any, precision: str, max_words: int | None) -> Any:
    """A copy with the vocabulary and the rounded weights that its export will have."""
    config, arrays = model.get_config(), model.arrays()
    if max_words is not None:
        if "words" not in config or model.task == "model language":
            raise UserError(
                f"{catalogue.name_of(type(model))} has no list of words that --max_words can cut."
            )
        rows, size = _kept_rows(model, max_words), len(model.vocabulary)
        config["words"] = [config["words"][row - 1] for row in rows[1:]]
    copy = type(model).from_config(config)
    for name, weight in copy.named_weights().items():
        if arrays[name].shape != tuple(weight.shape):
            each = arrays[name].reshape(size, -1)  # a word can have several rows, as for its senses
            arrays[name] = each[rows].reshape(weight.shape)
        if packing.is_packed(weight, precision):
            arrays[name] = packing.unpacked(packing.packed(arrays[name], precision).get)
    copy.assign(arrays)
    copy.provenance, copy.seen = model.provenance, model.seen
    return copy


def export(
    model: Any,
    to: str | os.PathLike[str],
    data: Sequence[Any] = (),
    precision: str = "float32",
    max_words: int | None = None,
    tolerance: float = 0.0,
    notes: Sequence[str] = (),
    **reading: Any,
) -> dict[str, Any]:
    """Publish a model, or the path of one, as the next version in `to`. Returns its `folder` and `scores`.

    It is scored on each of `data`, and refused if it is more than `tolerance` worse than the current version.
    """
    original = load(model) if isinstance(model, str | os.PathLike) else model
    is_shrunk = precision != "float32" or max_words is not None
    if is_shrunk and hasattr(original, "location"):
        raise UserError(f"Import {original.location} before loading this model in order to export it again.")
    model = shrunk(original, precision, max_words) if is_shrunk else original
    if is_shrunk and not data:
        logging.getLogger("wordzoo").info("Give --data to see what the smaller size costs.")
    with writing.publishing(Path(to)):
        current = newest_version(Path(to)) if data else None
        models = {"current": current and load(current), "full size": is_shrunk and original, "new": model}
        rows = [
            _compared(models, own, tolerance, reading)
            for own in ([data] if isinstance(data, str | os.PathLike) else data)
        ]
        tests = [{key: value for key, value in row.items() if key != "current"} for row in rows]
        earlier = model.provenance
        model.provenance = dataclasses.replace(earlier, tests=tests, notes=[*notes] or earlier.notes)
        folder = writing.publish(model, to, precision)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return {"folder": str(folder), "bytes": size, "scores": rows}


def _compared(models: dict[str, Any], data: Any, tolerance: float, reading: dict[str, Any]) -> dict[str, Any]:
    if models["current"] and models["current"].task != models["new"].task:
        raise UserError("The current version does another task, so nothing was published.")
    found = {title: evaluate(own, data, **reading) for title, own in models.items() if own}
    (metric, sign), name = main_score(found["new"]), origin_of(data)[0]
    values = {title: scores[metric] for title, scores in found.items()}
    if "current" in values and sign * (values["current"] - values["new"]) > tolerance:
        raise UserError(
            f"On {name} the new model's {metric} is {values['new']:.4f} and the current version's "
            f"{values['current']:.4f}, so nothing was published; --tolerance allows a loss."
        )
    return {"data": name, "score": metric, **values}
