"""Publishing a model as the next version of a TF Serving folder."""

import dataclasses
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

from wordzoo import catalogue
from wordzoo.errors import UserError
from wordzoo.export import card, checks, layout, packing, warm_up
from wordzoo.model import ZooModel
from wordzoo.storage import write_record

_DRAFT = ".draft.tmp"


@contextmanager
def publishing(base: Path) -> Iterator[None]:
    """One process at a time changes a folder of versions. The lock lies beside the versions."""
    if (base / "saved_model.pb").exists():
        raise UserError(f"{base} is one SavedModel; give the folder of versions above it.")
    base.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(base / ".lock", is_singleton=True):
        yield


def publish(model: ZooModel, base: str | os.PathLike[str], precision: str = "float32") -> Path:
    """Write, check, and only then rename into place, so a server never sees half a version."""
    if precision not in packing.PRECISIONS:
        raise UserError(f"The precision is {', '.join(packing.PRECISIONS)}, not '{precision}'.")
    base = Path(base)
    with publishing(base):
        draft = base / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)  # of a process that was killed
        try:
            _write(model, draft, precision)
            checks.check_saved_model(draft)
            return draft.rename(base / str(layout.next_version(base)))
        except tf.errors.OpError as error:
            raise UserError(f"The export cannot be written in {base}: is the disk full?") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def roll_back(base: str | os.PathLike[str]) -> Path:
    """Withdraw the newest version, which stays on disk under another name. Returns the one before it."""
    base = Path(base)
    if len(layout.versions(base)) < 2:
        raise UserError(f"{base} has no earlier version to go back to.")
    with publishing(base):
        *_, earlier, newest = layout.versions(base)
        (base / str(newest)).rename(base / f"{layout.WITHDRAWN}{newest}")
    return base / str(earlier)


def _write(model: ZooModel, folder: Path, precision: str) -> None:
    signatures, resources, example = model.serving()
    root = tf.Module()  # not the model itself, which would bring its optimiser along
    weights = {
        name: packing.PackedWeight(own.value, precision) if packing.is_packed(own, precision) else own.value
        for name, own in model.named_weights().items()
    }
    setattr(root, layout.WEIGHTS, weights)
    root.resources = resources
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(root, str(folder), signatures, options)
    _forget_custom_gradients(folder / "saved_model.pb")
    (folder / layout.RECORD).parent.mkdir()
    record = {
        "model": catalogue.name_of(type(model)),
        "config": model.get_config(),
        "provenance": dataclasses.asdict(model.provenance),
    }
    write_record(folder / layout.RECORD, layout.FORMAT, record)
    warm_up.write(folder / layout.WARM_UP, signatures, example)
    (folder / layout.CARD).write_text(card.render(model, signatures, precision), "utf-8")


def _forget_custom_gradients(path: Path) -> None:
    """The gradients are not saved, and each node that still named one would draw a warning at every load."""
    saved = saved_model_pb2.SavedModel.FromString(path.read_bytes())
    for function in saved.meta_graphs[0].graph_def.library.function:
        for node in function.node_def:
            if node.op == "IdentityN" and "_gradient_op_type" in node.attr:
                del node.attr["_gradient_op_type"]
    path.write_bytes(saved.SerializeToString())
