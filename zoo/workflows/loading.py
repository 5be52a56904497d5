"""Opening a run or an export."""

import os
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from wordzoo import pretrained
from wordzoo.classification.served import ServedClassifier
from wordzoo.crosslingual.aligned import Aligned
from wordzoo.embeddings.embedder import Embedder
from wordzoo.errors import UserError
from wordzoo.export import Export, newest_version
from wordzoo.model import ZooModel
from wordzoo.translation.ensemble import Ensemble
from wordzoo.translation.served import ServedTranslator
from wordzoo.translation.settings import SearchSettings
from wordzoo.vectors import WordVectors, read_vectors
from wordzoo.vectors.languages import grouped
from wordzoo.workflows import run_folder


def find_export(source: str | os.PathLike[str]) -> Export:
    path = pretrained.located(source)
    is_run = (path / run_folder.RECORD).exists()
    version = newest_version(path / run_folder.EXPORT if is_run else path)
    if version is None and is_run:
        raise UserError(f"The run in {path} has not finished; repeat its train command to resume it.")
    if version is None and not path.exists():
        raise UserError(f"There is no run or SavedModel in {path}, which does not exist.")
    if version is None:
        raise UserError(f"There is no run or SavedModel in {path}.")
    return Export(version)


def _ensemble(sources: Sequence[Any]) -> Ensemble:
    members = [source if isinstance(source, ZooModel) else load(source) for source in sources]
    if not members or any(member.task != "translate" for member in members):
        raise UserError("Only translators form an ensemble; --model=auto blends classifiers.")
    for member in members:
        if isinstance(member, ServedTranslator):
            raise UserError(f"Import {member.location} before loading it into an ensemble.")
    first = members[0]
    model = Ensemble(
        members, {item.name: getattr(first.settings, item.name) for item in fields(SearchSettings)}
    )
    model.provenance, model.seen = replace(first.provenance, validation={}), first.seen
    return model


def load(source: str | os.PathLike[str] | Sequence[Any]) -> Any:
    """The Keras model of a run, of a SavedModel folder, or of the newest version in a folder of them.

    Several translators, in a list or separated by commas, give their ensemble.
    """
    if not isinstance(source, str | os.PathLike):
        return _ensemble(source)
    if "," in str(source) and not Path(source).exists():
        return _ensemble(str(source).split(","))
    export = find_export(source)
    model: ZooModel
    if export.model_class() is not None:
        model = export.rebuild()
    elif "targets" in export.config:
        model = ServedClassifier(
            export.saved_model(), export.config["targets"], export.name, export.config.get("languages", ())
        )
    elif "words" in export.config:
        raise UserError(f"Import {export.name} before loading this model, or use tf.saved_model.load.")
    else:
        model = ServedTranslator(export.saved_model(), export.config, export.name)
    model.provenance = export.provenance
    runs = [
        folder for folder in export.folder.resolve().parents[1:2] if (folder / run_folder.RECORD).exists()
    ]
    model.seen = run_folder.load_fingerprints(runs[0]) if runs else None
    return model


def model_or_vectors(source: Any) -> Any:
    """`load`, but a file is read as word vectors."""
    is_file = isinstance(source, str | os.PathLike) and Path(source).is_file()
    return read_vectors(source) if is_file else load(source)


def word_vectors_of(source: Any) -> WordVectors:
    """From a file, a trained model or its folder."""
    if isinstance(source, str | os.PathLike):
        source = model_or_vectors(source)
    if isinstance(source, WordVectors):
        return source
    if not hasattr(source, "word_vectors"):
        raise UserError("Give a vectors file, or a model that has word vectors.")
    return source.word_vectors()


def embedder_of(source: str | os.PathLike[str]) -> Any:
    """A model with `embed`. Where there are only word vectors, a text's vector is their mean."""
    model = model_or_vectors(source)
    if hasattr(model, "embed"):
        return model
    vectors = word_vectors_of(model)
    return Aligned.of(grouped(vectors)) if vectors.languages else Embedder.of(vectors)
