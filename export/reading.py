"""Rebuilding the Keras model of an export from its settings and named weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf.message import DecodeError

from wordzoo import catalogue
from wordzoo.errors import UserError
from wordzoo.export import checks, layout, packing
from wordzoo.model import Provenance
from wordzoo.storage import read_record


def newest_version(base: Path) -> Path | None:
    """The SavedModel in `base`, or else its highest version."""
    if (base / "saved_model.pb").exists():
        return base
    found = layout.versions(base)
    return base / str(found[-1]) if found else None


class Export:
    """One version on disk."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        record = read_record(folder / layout.RECORD, layout.FORMAT)
        with self._intact("settings"):
            self.name: str = record["model"]
            self.config: dict[str, Any] = record["config"]
            self.provenance = Provenance(**record["provenance"])

    @contextmanager
    def _intact(self, part: str) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except (
            tf.errors.OpError,
            DecodeError,
            OSError,
            ValueError,
            LookupError,
            TypeError,
            RuntimeError,
        ) as error:
            raise UserError(f"The export {self.folder} has missing or damaged {part}.") from error

    def model_class(self) -> Any:
        return catalogue.imported_class(self.name)

    def rebuild(self) -> Any:
        with self._intact("settings"):
            model = self.model_class().from_config(self.config)
        with self._intact("weights"):
            stored = tf.train.load_checkpoint(str(self.folder / "variables" / "variables"))
            model.assign({name: _weight(stored, name) for name in model.named_weights()})
        model.provenance = self.provenance
        return model

    def saved_model(self) -> Any:
        """The graphs themselves, as TF Serving would run them."""
        with self._intact("graphs"):
            checks.check_harmless(self.folder)
            return tf.saved_model.load(str(self.folder))


def _weight(stored: Any, name: str) -> Any:
    prefix = f"{layout.WEIGHTS}/{name}/.ATTRIBUTES/"
    if stored.has_tensor(f"{prefix}VARIABLE_VALUE"):
        return stored.get_tensor(f"{prefix}VARIABLE_VALUE")
    return packing.unpacked(lambda part: stored.get_tensor(prefix + part))
