"""Scores of predictions, all as fractions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

LOWER_IS_BETTER = ("log_loss", "mse", "mae")

_THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_LARGEST_CONFUSION = 100  # labels


def merit(scores: dict[str, Any], metric: str) -> tuple[float, float]:
    """Higher is better. The loss settles ties."""
    return (-scores[metric] if metric in LOWER_IS_BETTER else scores[metric]), -scores.get("log_loss", 0.0)


def indicators(labels: Sequence[Sequence[str]], names: Sequence[str]) -> np.ndarray:
    """float32 [texts, names]"""
    positions = {name: position for position, name in enumerate(names)}
    matrix = np.zeros((len(labels), len(names)), np.float32)
    for row, own in enumerate(labels):
        matrix[row, [positions[label] for label in own if label in positions]] = 1
    return matrix


def log_loss(probabilities_of_truth: np.ndarray) -> float:
    return float(-np.log(np.maximum(probabilities_of_truth, 1e-7)).mean())


def _per_class(truth: np.ndarray, predicted: np.ndarray, names: Sequence[str]) -> dict[str, Any]:
    from sklearn.metrics import precision_recall_fscore_support

    columns = precision_recall_fscore_support(truth, predicted, labels=range(len(names)), zero_division=0)
    table = {
        name: {"precision": float(precision), "recall": float(recall), "f1": float(f1), "texts": int(texts)}
        for name, precision, recall, f1, texts in zip(names, *columns, strict=True)
    }
    return {"macro_f1": float(columns[2].mean()), "per_class": table}


def of_one_label(truth: Sequence[str], predicted: Sequence[str], ordered: bool) -> dict[str, Any]:
    """Over the labels that are true or predicted at least once."""
    from sklearn.metrics import confusion_matrix

    names = sorted(sorted({*truth, *predicted}), key=float if ordered else None)
    positions = {name: position for position, name in enumerate(names)}
    actual, guessed = (np.array([positions[label] for label in labels]) for labels in (truth, predicted))
    scores = {"accuracy": float((actual == guessed).mean()), **_per_class(actual, guessed, names)}
    if ordered:
        values = np.array([float(name) for name in names])
        scores["mse"] = float(np.square(values[actual] - values[guessed]).mean())
    if 1 < len(names) <= _LARGEST_CONFUSION:
        scores["confusion"] = confusion_matrix(actual, guessed).tolist()  # rows: truth, in per_class's order
    return scores


def of_several_labels(truth: np.ndarray, chosen: np.ndarray, names: Sequence[str]) -> dict[str, Any]:
    """`accuracy` is the share of texts whose whole set of labels is right."""
    scores = _per_class(truth, chosen, names)
    present = (truth | chosen).any(0)
    scores["macro_f1"] *= len(names) / max(int(present.sum()), 1)
    return {
        "micro_f1": float(2 * (truth & chosen).sum() / max(truth.sum() + chosen.sum(), 1)),
        "accuracy": float((truth == chosen).all(1).mean()),
        **scores,
    }


def of_confidence(confidence: np.ndarray, correct: np.ndarray) -> dict[str, Any]:
    """Precision against coverage of the top label, and the expected calibration error over ten bins."""
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - correct)
    table = [
        {"threshold": threshold, "coverage": float(kept.mean()), "precision": float(correct[kept].mean())}
        for threshold in _THRESHOLDS
        if (kept := confidence >= threshold).any()
    ]
    return {"calibration_error": float(np.abs(gaps).sum() / len(correct)), "coverage": table}


def of_ratings(truth: np.ndarray, predicted: np.ndarray, names: Sequence[str]) -> dict[str, Any]:
    """Errors on the ratings' own scale, over the ratings that are given."""

    def errors(differences: np.ndarray) -> dict[str, Any]:
        given = differences[~np.isnan(differences)]
        return {
            "mse": float(np.square(given).mean()),
            "mae": float(np.abs(given).mean()),
            "ratings": len(given),
        }

    differences = (truth - predicted).astype(np.float64)
    table = {
        name: errors(column)
        for name, column in zip(names, differences.T, strict=True)
        if np.isfinite(column).any()
    }
    return {**errors(differences), "per_aspect": table}
