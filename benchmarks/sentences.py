"""Kim CNN accuracy beside the paper's.

usage: python benchmarks/sentences.py [SET ...]        CNN-rand
       python benchmarks/sentences.py --vectors FILE   the three pretrained variants, on MR and TREC
"""

import statistics
import sys
from typing import Any

import harness
from sklearn.model_selection import KFold

import wordzoo
from wordzoo.datasets import read_examples, splits_of
from wordzoo.workflows.loading import word_vectors_of

# The paper trains on SST's phrases, which make an epoch twenty times as long.
PAPER = {
    "mr": 76.1,
    "sst1/phrases": 45.0,
    "sst2/phrases": 82.7,
    "subj": 89.6,
    "trec": 91.2,
    "cr": 79.8,
    "mpqa": 83.4,
}


def accuracy(data: str, **options: Any) -> str:
    """As in the paper: the test split, here over three seeds, or else ten random folds."""
    if "test" in splits_of(data):
        options |= {"epochs": 2} if data.endswith("phrases") else {}
        models = (wordzoo.train("kim_cnn", data, seed=seed, **options) for seed in range(3))
        scores = [wordzoo.evaluate(model, data)["accuracy"] for model in models]
    else:
        examples = read_examples(data)
        scores = [
            wordzoo.train("kim_cnn", examples.take(rest), **options).score(examples.take(fold))["accuracy"]
            for rest, fold in KFold(10, shuffle=True, random_state=0).split(examples.texts)
        ]
    return f"{100 * statistics.fmean(scores):.1f} ± {100 * statistics.stdev(scores):.1f}"


if sys.argv[1:2] == ["--vectors"]:
    vectors = word_vectors_of(sys.argv[2])
    rows = [
        [variant, *(accuracy(data, vectors=vectors, variant=variant) for data in ("mr", "trec"))]
        for variant in ("static", "non_static", "multichannel")
    ]
    harness.show("Pretrained variants", rows, ["variant", "mr", "trec"])
else:
    rows = [[data, accuracy(data), PAPER[data]] for data in sys.argv[1:] or PAPER]
    harness.show("CNN-rand", rows, ["set", "accuracy", "paper"])
