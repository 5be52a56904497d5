"""The SavedModels that ship with the package. Nothing here imports TensorFlow."""

import os
from pathlib import Path
from typing import Any, NamedTuple


class Pretrained(NamedTuple):
    task: str
    summary: str


PRETRAINED = {
    "sentiment_en": Pretrained("classify", "Positive or negative film reviews, with explanations (han)"),
    "questions_en": Pretrained("classify", "The kind of answer that a question asks for (kim_cnn)"),
    "hotel_aspects_en": Pretrained("classify", "Star ratings for the aspects of a hotel (weighted_mil)"),
    "sentiment_multi": Pretrained("classify", "Product reviews in English, German and French (dan)"),
    "vectors_multi": Pretrained("embed", "Aligned English, German and French word vectors (bicvm)"),
    "translate_captions": Pretrained("translate", "Image captions, English to and from German and French"),
}

_FOLDER = Path(__file__).parent


def path(name: str) -> str:
    """The SavedModel of that name, for `tf.saved_model.load`. Its parent is a TF Serving folder."""
    return str(_FOLDER / name / "1")


def recipes(name: str) -> dict[str, Path]:
    """The flag files that rebuild it: to train any `vectors`, to train its `run`, and to `export`."""
    files = {"vectors": f"{name}.vectors.flags", "run": f"{name}.flags", "export": f"{name}.export.flags"}
    return {step: path for step, file in files.items() if (path := _FOLDER / "recipes" / file).exists()}


def located(source: Any) -> Path:
    """The folder of versions that a pretrained name stands for. An existing path wins over a name."""
    is_name = source in PRETRAINED and not os.path.exists(source)  # noqa: PTH110
    return _FOLDER / source if is_name else Path(source)
