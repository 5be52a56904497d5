"""word2vec's text and binary files, and the files of TensorBoard's projector."""

import gzip
import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from wordzoo.errors import UserError
from wordzoo.files import format_suffix, replacing
from wordzoo.vectors.reading import FLOAT32
from wordzoo.vectors.word_vectors import WordVectors

_SEPARATORS = re.compile(r"[ \t\n\r\f\v]")
_PROJECTOR_CONFIG = """\
embeddings {
  tensor_name: "words"
  tensor_path: "vectors.tsv"
  metadata_path: "words.tsv"
}
"""


def _spellings(vectors: WordVectors) -> list[bytes]:
    """No format can hold a space inside a word, so it becomes `_`."""
    spelled = [_SEPARATORS.sub("_", word).encode(errors="replace") for word in vectors.words]
    if len(set(spelled)) < len(spelled):
        raise UserError(
            "Two words differ only in spaces and underscores, which a vectors file cannot tell apart."
        )
    return spelled


def _numbers(matrix: np.ndarray, separator: bytes) -> Iterator[bytes]:
    layout = separator.join([b"%.9g"] * matrix.shape[1])  # enough digits to give every float32 back
    return (layout % tuple(row.tolist()) for row in matrix)


def write_vectors(vectors: WordVectors, path: str | os.PathLike[str]) -> None:
    """Binary if the name ends in `.bin`, else text; gzipped if it ends in `.gz`."""
    path, spelled = Path(path), _spellings(vectors)
    if path.is_dir():
        raise UserError(f"Cannot write {path}: it is a folder.")
    rows = _numbers(vectors.matrix, b" ")
    if format_suffix(path) == ".bin":
        rows = (row.tobytes() for row in vectors.matrix.astype(FLOAT32, copy=False))
    with (
        replacing(path) as draft,
        gzip.open(draft, "wb", 1) if path.suffix.lower() == ".gz" else draft.open("wb") as file,
    ):
        file.write(b"%d %d\n" % vectors.matrix.shape)
        file.writelines(b"%b %b\n" % entry for entry in zip(spelled, rows, strict=True))


def write_projector(vectors: WordVectors, folder: str | os.PathLike[str]) -> None:
    """For `tensorboard --logdir=FOLDER`."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        "vectors.tsv": _numbers(vectors.matrix, b"\t"),
        "words.tsv": iter(_spellings(vectors)),
        "projector_config.pbtxt": iter(_PROJECTOR_CONFIG.encode().splitlines()),
    }
    for name, lines in files.items():
        with replacing(folder / name) as draft, draft.open("wb") as file:
            file.writelines(line + b"\n" for line in lines)
