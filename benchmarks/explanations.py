"""How good the explanations of IMDB runs are. Train them first with `documents.py imdb MODEL`.

usage: python benchmarks/explanations.py MODEL ...
"""

import sys
from typing import Any

import harness
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import wordzoo
from wordzoo.classification.explanation import summary
from wordzoo.datasets import ReadOptions, read_examples, read_spot

SHARE, REVIEWS = 0.2, 5000

random = np.random.default_rng(0)
train, test = read_examples("imdb"), read_examples("imdb", split="test")
test = test.take(random.permutation(len(test))[:REVIEWS])
bayes = make_pipeline(CountVectorizer(), MultinomialNB()).fit(train.texts, np.ravel(train.labels))
spot = read_spot(ReadOptions())


def summary_accuracy(explained: list[dict[str, Any]]) -> float:
    """Denil's test: Naive Bayes, trained on whole reviews, sees only the summaries."""
    return 100 * bayes.score([summary(record, SHARE, None) for record in explained], np.ravel(test.labels))


def shuffled(record: dict[str, Any]) -> dict[str, Any]:
    return {"sentences": [span | {"weight": random.random()} for span in record["sentences"]]}


def spot_scores(model: Any) -> np.ndarray:
    """Evidence for `positive` and weight [sentences, 2], summed within each labelled sentence."""
    scores = []
    for document, record in zip(
        spot, model.explain(["\n\n".join(own.sentences) for own in spot], "positive"), strict=True
    ):
        own, ends = (
            np.zeros((len(document.sentences), 2)),
            np.cumsum([len(text) + 2 for text in document.sentences]),
        )
        for span in record["sentences"]:
            own[np.searchsorted(ends, span["start"], "right")] += span["evidence"], span["weight"]
        scores.append(own * [1 / (np.abs(own[:, 0]).max() or 1), len(own)])  # comparable across reviews
    return np.concatenate(scores)


def agreement(scores: np.ndarray) -> list[str]:
    polarity = np.concatenate([document.polarities for document in spot])
    polar = polarity != 0
    return [
        f"{roc_auc_score(polarity[polar] > 0, scores[polar, 0]):.3f}",
        f"{roc_auc_score(polar, scores[:, 1]):.3f}",
    ]


rows = []
for name in sys.argv[1:]:
    model = wordzoo.load(harness.RUNS / f"{name}-imdb")
    explained = model.explain(test.texts)
    scores = spot_scores(model)
    rows.append([name, f"{summary_accuracy(explained):.1f}", *agreement(scores)])
rows.append(
    [
        "random",
        f"{summary_accuracy(list(map(shuffled, explained))):.1f}",
        *agreement(random.random(scores.shape)),
    ]
)
rows.append(["whole reviews", f"{100 * bayes.score(test.texts, np.ravel(test.labels)):.1f}"])
headers = [
    "model",
    "Naive Bayes on 20% summaries",
    "SPOT AUC, positive against negative",
    "SPOT AUC, polar against neutral",
]
harness.show("Explanations", rows, headers)
