"""Publishing a model as the next version of a TF Serving folder."""

import dataclasses
import os
import shutil
from pathlib import Path

import tensorflow as tf
from tensorflow.core.protobuf import saved_model_pb2

from wordzoo import catalogue
from wordzoo.errors import UserError
from wordzoo.export import card, checks, layout, warm_up
from wordzoo.model import ZooModel
from wordzoo.storage import write_record


def publish(model: ZooModel, base: str | os.PathLike[str]) -> Path:
    """Write, check, and only then rename into place, so a server never sees half a version."""
    base = Path(base)
    base.mkdir(parents=True, exist_ok=True)
    draft = base / f".draft.{os.getpid()}.tmp"
    try:
        _write(model, draft)
        checks.check_saved_model(draft)
        return draft.rename(base / str(max(layout.versions(base), default=0) + 1))
    except tf.errors.ResourceExhaustedError as error:
        raise UserError(f"There is no room to write the export in {base}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _write(model: ZooModel, folder: Path) -> None:
    signatures, resources = model.serving()
    root = tf.Module()  # not the model itself, which would bring its optimiser along
    setattr(root, layout.WEIGHTS, {name: weight.value for name, weight in model.named_weights().items()})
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
    warm_up.write(folder / layout.WARM_UP, signatures)
    (folder / layout.CARD).write_text(card.render(model, signatures), "utf-8")


def _forget_custom_gradients(path: Path) -> None:
    """The gradients are not saved, and each node that still named one would draw a warning at every load."""
    saved = saved_model_pb2.SavedModel.FromString(path.read_bytes())
    for function in saved.meta_graphs[0].graph_def.library.function:
        for node in function.node_def:
            if node.op == "IdentityN" and "_gradient_op_type" in node.attr:
                del node.attr["_gradient_op_type"]
    path.write_bytes(saved.SerializeToString())
