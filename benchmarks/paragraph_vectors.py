"""Paragraph vectors on IMDB: beside gensim at equal settings, and as a classifier with the defaults.

usage: python benchmarks/paragraph_vectors.py [dbow] [dm] [classifier]
"""

import dataclasses
import sys
import time
from pathlib import Path

import harness
import numpy as np
import reviews
from sklearn.linear_model import LogisticRegression
from word_vectors import GENSIM, OURS

import wordzoo
from wordzoo.datasets import read_examples
from wordzoo.embeddings.paragraph_vectors import ParagraphSettings
from wordzoo.examples import Examples
from wordzoo.vectors import WordVectors
from wordzoo.vectors.word_vectors import unit_rows
from wordzoo.workflows.splits import hold_out

NEW, OWN = 10_000, 1000  # test and training reviews whose vectors are inferred


def shuffled(split: str) -> Examples:
    examples = read_examples("imdb", split=split)
    return examples.take(np.random.default_rng(0).permutation(len(examples)))


def retrieved(trained: np.ndarray, inferred: np.ndarray) -> float:
    """The share of the first training texts whose inferred vector is nearest to their own trained one."""
    nearest = WordVectors([""] * len(trained), trained).nearest(inferred, 1, None)[0]
    return float(np.mean(nearest[:, 0] == np.arange(len(inferred))))


def compare(architecture: str, folder: Path) -> None:
    train, test = shuffled("train"), shuffled("test").take(range(NEW))
    files, tokens = reviews.write_lines(train.texts, folder / "train")
    new = reviews.write_lines(test.texts + train.texts[:OWN], folder / "new")[0]
    settings = ParagraphSettings(architecture=architecture, ngrams=1, learning_rate=0.025)  # gensim's rate
    job = files | {f"new_{kind}": path for kind, path in new.items()}
    job |= {"model": "paragraph_vectors", "settings": dataclasses.asdict(settings)}
    results, rows = {}, []
    for contender in (GENSIM, OURS):
        out = folder / f"{architecture}-{contender.name}.npz"
        result = results[contender] = harness.once(contender, job | {"out": str(out)})
        with np.load(out) as vectors:
            trained, inferred = vectors["trained"], vectors["new"]
        features = [unit_rows(part - part.mean(0)) for part in (trained, inferred[:NEW])]
        accuracy = (
            LogisticRegression()
            .fit(features[0], np.ravel(train.labels))
            .score(features[1], np.ravel(test.labels))
        )
        rates = (
            f"{size / result[task]:,.0f} ({results[GENSIM][task] / result[task]:.1f}×)"
            for task, size in (("training", tokens * settings.epochs), ("inference", NEW + OWN))
        )
        rows.append([contender.name, *rates, f"{accuracy:.2%}", f"{retrieved(trained, inferred[NEW:]):.1%}"])
    harness.show(
        architecture, rows, ["", "training words/s", "new texts/s", "accuracy", "retrieve themselves"]
    )


def classifier() -> None:
    (train, valid), start = hold_out(shuffled("train"), 0), time.perf_counter()
    model = wordzoo.train("paragraph_vectors", train, valid=valid, unlabelled="imdb")
    minutes = (time.perf_counter() - start) / 60
    found = retrieved(model.encoder.training_vectors(), model.embed(train.texts[: 5 * OWN]))
    row = [f"{minutes:.1f}", f"{wordzoo.evaluate(model, 'imdb')['accuracy']:.2%}", f"{found:.1%}"]
    harness.show(
        "Defaults, with the unlabelled reviews", [row], ["minutes", "accuracy", "retrieve themselves"]
    )


if __name__ == "__main__":
    with harness.scratch() as scratch:
        for case in sys.argv[1:] or ["dbow", "dm", "classifier"]:
            classifier() if case == "classifier" else compare(case, scratch)
