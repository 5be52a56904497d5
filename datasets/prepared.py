"""Preparing a TFDS set once, and reading its splits as tables."""

import importlib
import io
import logging
import os
import re
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.error import URLError

import numpy as np
from filelock import FileLock
from requests.exceptions import ChunkedEncodingError, RequestException, SSLError

from wordzoo.datasets.builders.base import Builder
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.builders.parallel import Parallel
from wordzoo.datasets.catalogue import ALL_SPLITS, TFDS_PREFIX, entry_named
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.table import Table, table_of_columns
from wordzoo.datasets.units import table_of_units
from wordzoo.errors import UserError
from wordzoo.runtime import tf

RECORDS_A_BATCH = 4096


def builder_of(name: str) -> Any:
    """The TFDS builder of a catalogue name or of `tfds:NAME`."""
    data_dir = os.environ.get("TFDS_DATA_DIR")  # TFDS itself reads it only on import
    if entry := entry_named(name):
        if entry.configs:
            raise UserError(
                f"{name} has {', '.join(entry.configs)}: choose one, as in {name}/{entry.configs[0]}."
            )
        module, _, rest = entry.builder.partition(":")
        class_name, _, config = rest.partition("/")
        builder_class = getattr(importlib.import_module(f"wordzoo.datasets.builders.{module}"), class_name)
        return builder_class(config=config or None, data_dir=data_dir)
    try:
        return tfds.builder(name.removeprefix(TFDS_PREFIX), data_dir=data_dir)
    except (tfds.core.DatasetNotFoundError, ValueError) as error:
        raise UserError(f"TFDS has no data set named {name.removeprefix(TFDS_PREFIX)!r}.") from error


def tfds_splits(name: str) -> tuple[str, ...]:
    """A set's splits are known only once it is prepared."""
    splits = _prepared(name, ReadOptions()).info.splits
    return tuple(split for split in ALL_SPLITS if split in splits)


def is_translation_set(name: str) -> bool:
    """Whether a set holds translations, which is known before it is downloaded."""
    builder = builder_of(name)
    return isinstance(builder, Parallel) or bool(_translation_features(builder))


def read_split(name: str, options: ReadOptions, split: str) -> Table:
    """One split's text, number and label features, in stored order."""
    builder = _prepared(name, options)
    if split not in builder.info.splits:
        raise UserError(f"{name} has no {split} split, only: {', '.join(map(str, builder.info.splits))}.")
    features = _flat_features(name, builder)
    try:
        values = _read_features(builder, split, features)
    except (tf.errors.DataLossError, tf.errors.NotFoundError) as error:
        raise UserError(f"{builder.data_dir} is damaged: remove it to have it prepared again.") from error
    columns = [(key, _with_class_names(feature, values[key])) for key, feature in features.items()]
    table = table_of_columns(name, columns, **_roles(builder))
    if not _translation_features(builder):
        return table
    if any(isinstance(feature, tfds.features.Sequence) for feature in features.values()):
        return table_of_units(name, map(zip, *table.columns), options)
    languages = [key.rpartition("/")[2] for key in table.names]
    return replace(table, names=languages, languages=tuple(languages))


def _prepared(name: str, options: ReadOptions) -> Any:
    builder = builder_of(name)
    if builder.is_prepared():
        return builder
    _flat_features(name, builder)  # refuses a set with no text before downloading it
    logging.getLogger("wordzoo").info("Preparing %s in %s.", name, builder.data_dir)
    config = tfds.download.DownloadConfig(manual_dir=options.manual_dir, try_download_gcs=False)
    locks = Path(builder.data_dir_root) / "downloads"
    try:
        locks.mkdir(parents=True, exist_ok=True)
        # The workers of one job may all get here at once; TFDS prints its notices among the results.
        with FileLock(locks / f"{builder.name}.lock"), redirect_stdout(io.StringIO()):
            builder = builder_of(name)
            builder.download_and_prepare(download_config=config)
    except tfds.download.download_manager.NonMatchingChecksumError as error:
        raise UserError(f"A file downloaded for {name} does not match its pinned checksum.") from error
    except (RequestException, URLError, tfds.download.DownloadError) as error:
        raise UserError(
            f"Could not download {name}, as {_download_fault(error)}: try again, "
            "or name local copies with --manual_dir."
        ) from error
    except (OSError, tf.errors.OpError, RuntimeError) as error:
        fault = (
            error.__cause__ if isinstance(error, RuntimeError) else error
        )  # TFDS wraps what it cannot reword
        if not isinstance(fault, OSError | tf.errors.OpError):
            raise
        cause = str(fault) if isinstance(fault, OSError) else fault.message.rpartition("; ")[2]
        raise UserError(
            f"Could not prepare {name} in {builder.data_dir_root} (TFDS_DATA_DIR): {' '.join(cause.split())}."
        ) from error
    return builder


def _download_fault(error: Exception) -> str:
    if status := re.search(r"HTTP code: (\d+)|too many (\d+) error", str(error)):
        return f"the server answered {status[1] or status[2]}"
    if isinstance(error, ChunkedEncodingError):
        return "the connection broke part of the way"
    if isinstance(error, SSLError):
        return "no trusted connection could be made"
    return "the server could not be reached or did not answer"


def _item_feature(feature: Any) -> Any:
    return feature.feature if isinstance(feature, tfds.features.Sequence) else feature


def _translation_features(builder: Any) -> dict[str, Any]:
    """The parts of a set's one translation feature, by stored key. A labelled set, like XNLI, has none."""
    kinds = (tfds.features.Translation, tfds.features.TranslationVariableLanguages)
    top = builder.info.features
    is_plain = hasattr(top, "items") and not isinstance(top, kinds)
    features = {f"{key}/": feature for key, feature in top.items()} if is_plain else {"": top}
    found = [(prefix, feature) for prefix, feature in features.items() if isinstance(feature, kinds)]
    if len(found) != 1 or any(isinstance(feature, tfds.features.ClassLabel) for feature in features.values()):
        return {}
    prefix, feature = found[0]
    if isinstance(feature, tfds.features.Translation):
        return {prefix + language: text for language, text in feature.items()}
    return {prefix + key: tfds.features.Sequence(tfds.features.Text()) for key in ("language", "translation")}


def _flat_features(name: str, builder: Any) -> dict[str, Any]:
    """The features that hold one value or one list a row."""
    features = _translation_features(builder) or builder.info.features
    flat = {
        key: feature
        for key, feature in (features.items() if hasattr(features, "items") else ())
        if isinstance(_item_feature(feature), tfds.features.Tensor) and _item_feature(feature).shape == ()
    }
    if not any(feature.tf_dtype == tf.string for feature in flat.values()):
        raise UserError(f"{name} has no text feature.")
    return flat


def _read_features(builder: Any, split: str, features: dict[str, Any]) -> dict[str, list[Any]]:
    """Parsing records in batches is several times quicker than `as_dataset`, which takes them singly."""
    if builder.info.file_format != tfds.core.FileFormat.TFRECORD:
        raise UserError(f"{builder.data_dir} is not in TFRecord format: remove it to have it prepared again.")
    specs = {}
    for key, feature in features.items():
        dtype = feature.tf_dtype
        stored = tf.string if dtype == tf.string else tf.float32 if dtype.is_floating else tf.int64
        is_list = isinstance(feature, tfds.features.Sequence)
        specs[key] = tf.io.RaggedFeature(stored) if is_list else tf.io.FixedLenFeature((), stored)
    values: dict[str, list[Any]] = {key: [] for key in features}
    files = [str(path) for path in builder.info.splits[split].filepaths]
    for records in tf.data.TFRecordDataset(files).batch(RECORDS_A_BATCH):
        for key, batch in tf.io.parse_example(records, specs).items():
            values[key].extend(batch.to_list() if isinstance(batch, tf.RaggedTensor) else batch.numpy())
    return values


def _with_class_names(feature: Any, values: list[Any]) -> list[Any]:
    if not isinstance(_item_feature(feature), tfds.features.ClassLabel):
        return values
    names = dict(enumerate(_item_feature(feature).names))  # an unlabelled row holds -1
    if isinstance(feature, tfds.features.Sequence):
        return [[names.get(index) for index in row] for row in values]
    return [names.get(index) for index in np.asarray(values).tolist()]


def _roles(builder: Any) -> dict[str, Any]:
    if isinstance(builder, Builder):
        return {
            "text_names": (builder.text_name,),
            "label_names": builder.label_names,
            "group_name": builder.group_name,
        }
    keys = builder.info.supervised_keys
    if not keys:
        return {}
    return {"text_names": tuple(tf.nest.flatten(keys[0])), "label_names": tuple(tf.nest.flatten(keys[1]))}
