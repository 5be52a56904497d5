"""TF-IDF + linear SVM, and fastText with autotune, each from raw text to a test score."""

import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import protocol
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

job = protocol.job()
texts, labels, several = job["texts"], job["labels"], job["multi_label"]
names = MultiLabelBinarizer().fit(labels + job["test_labels"])
Predictor = Callable[[list[str]], np.ndarray]  # gives scores [texts, names]; above 0 means chosen


def scored(train: Callable[[], Predictor]) -> protocol.Task:
    """Micro-F1, which for one label is the accuracy. As in wordzoo, the best label is always chosen."""

    def task() -> dict[str, float]:
        start = time.perf_counter()
        predict = train()
        seconds = time.perf_counter() - start
        scores = predict(job["test_texts"])
        chosen = np.eye(scores.shape[1], dtype=bool)[scores.argmax(1)] | ((scores > 0) & several)
        truth = names.transform(job["test_labels"])
        return {
            "seconds": seconds,
            "score": f1_score(truth, chosen, average="micro"),
            "mse": squared_error(scores),
        }

    return task


def squared_error(scores: np.ndarray) -> float:
    if not all(name.isdigit() for name in names.classes_):
        return 0.0
    truth = np.array([int(label) for (label,) in job["test_labels"]])
    return float(np.square(names.classes_[scores.argmax(1)].astype(int) - truth).mean())


def svm() -> Predictor:
    vectorizer, truth = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), names.transform(labels)
    if several:
        return make_pipeline(vectorizer, OneVsRestClassifier(LinearSVC())).fit(texts, truth).decision_function
    model = make_pipeline(vectorizer, LinearSVC()).fit(texts, truth.argmax(1))
    return lambda new: np.eye(truth.shape[1])[model.predict(new)]


def fasttext_autotuned() -> Predictor:
    import fasttext

    def plain(text: str) -> str:
        return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))

    def written(path: Path, lines: list[str]) -> str:
        path.write_text("".join(lines), "utf-8")
        return str(path)

    rows = names.transform(labels)
    lines = [
        " ".join(f"__label__{label}" for label in np.flatnonzero(row)) + f" {plain(text)}\n"
        for row, text in zip(rows, texts, strict=True)
    ]
    options: dict[str, Any] = {"loss": "ova"} if several else {}
    with tempfile.TemporaryDirectory() as folder:
        parts = train_test_split(lines, test_size=0.1, random_state=0)
        train, valid = (
            written(Path(folder, name), part) for name, part in zip(("train", "valid"), parts, strict=True)
        )
        options |= {"autotuneValidationFile": valid, "autotuneDuration": job["seconds"]}
        try:
            model = fasttext.train_supervised(train, thread=job["threads"], verbose=0, **options)
        except RuntimeError:  # its last fit sometimes diverges, so it gets a second search
            model = fasttext.train_supervised(train, thread=job["threads"], verbose=0, seed=1, **options)

    def predict(new: list[str]) -> np.ndarray:
        scores = np.full((len(new), rows.shape[1]), -1.0)
        for row, found, probabilities in zip(
            scores, *model.predict([plain(text) for text in new], k=-1), strict=True
        ):
            row[[int(label.removeprefix("__label__")) for label in found]] = probabilities - 0.5
        return scores

    return predict


protocol.serve({"svm": scored(svm), "fasttext": scored(fasttext_autotuned)})
