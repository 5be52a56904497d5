"""Which models a server offers: `[NAME=]PATH[@VERSION]`, resolved to folders."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from wordzoo import pretrained
from wordzoo.errors import UserError
from wordzoo.export import layout
from wordzoo.export.reading import Export

_NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)  # safe in a URL, a path and a Dockerfile
_SOURCE = re.compile(r"(?:([^=/]*)=)?(.*?)(?:@([0-9]+))?", re.DOTALL)


@dataclass(frozen=True)
class Served:
    name: str
    folder: Path  # the SavedModel that is served first
    pinned: bool  # otherwise the server follows the newest version beside it

    @property
    def has_base(self) -> bool:
        """Whether it lies in a folder of versions. The server reads no other kind."""
        return _is_version(self.folder)

    @property
    def version(self) -> int:
        return int(self.folder.name) if self.has_base else 1

    def example(self) -> dict[str, str]:
        """One valid row of `serving_default`'s inputs."""
        path = self.folder / layout.WARM_UP
        try:
            for record in tf.data.TFRecordDataset(str(path)).as_numpy_iterator():
                request = prediction_log_pb2.PredictionLog.FromString(record).predict_log.request
                if request.model_spec.signature_name == "serving_default":
                    return {key: request.inputs[key].string_val[0].decode() for key in sorted(request.inputs)}
        except tf.errors.OpError:
            pass
        raise UserError(f"{path} is missing or damaged.")


def _is_version(folder: Path) -> bool:
    return re.fullmatch("0|[1-9][0-9]*", folder.name) is not None


def _name_of(folder: Path) -> str:
    """That of the run, and not of its `export/1`."""
    folder = folder.parent if _is_version(folder) else folder
    name = folder.parent.name if folder.name == "export" else folder.name
    return "_".join(_NAME.findall(name)) or "model"


def _served(source: str, find: Callable[[str], Export]) -> Served:
    parts = None if Path(source).exists() else _SOURCE.fullmatch(source)
    name, path, version = parts.groups() if parts else (None, source, None)
    if not source or not path:
        raise UserError(f"--model={source} names no model; write it as [NAME=]PATH[@VERSION].")
    if name is not None and not _NAME.fullmatch(name):
        raise UserError(f"'{name}' cannot name a model; use ASCII letters and digits, then also _ . and -.")
    if not Path(path).exists() and "," in path and pretrained.located(path.split(",")[0]).exists():
        raise UserError("Repeat --model to serve several models, or export an ensemble first to serve it.")
    found = find(path).folder
    is_single = found == pretrained.located(path)
    folder = found.resolve() if is_single else found.parent.resolve() / found.name
    served = Served(name or _name_of(folder), folder, is_single)
    if version is None:
        return served
    known = [served.version] if is_single else layout.versions(folder.parent)
    if int(version) not in known:
        raise UserError(f"{path} has no version {version}; it has {', '.join(map(str, known))}.")
    return served if is_single else Served(served.name, folder.with_name(str(int(version))), True)


def resolve(sources: Sequence[str], find: Callable[[str], Export]) -> list[Served]:
    """`find` gives the newest export of a run, a folder or a pretrained name."""
    models = [_served(source, find) for source in sources]
    names = [model.name for model in models]
    for name in (name for name in names if names.count(name) > 1):
        raise UserError(f"Two models are called {name}; name them, as in --model=NAME=PATH.")
    return models
