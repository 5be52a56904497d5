"""mhan beside a monolingual HAN, on news in three languages with unlike label sets.

usage: python benchmarks/news_languages.py [SHARING ...]

The small language has 100 labelled articles, of which 20 validate; its other articles are the test.
Both models have the same fixed vectors,
sigmoid heads, and number of updates.
"""

import math
import statistics
import sys
from dataclasses import replace

import harness
import numpy as np

import wordzoo
from wordzoo.datasets import read_examples, splits_of
from wordzoo.text.languages import repeats
from wordzoo.workflows.loading import word_vectors_of
from wordzoo.workflows.splits import folds_of

SETS = {"en": ["bbc_news"], "de": ["gnad10k"], "fr": ["masakhanews/fr"]}
EPOCHS, SEEDS = 3, 3

vectors, rows = word_vectors_of("vectors_multi"), []
sharings = sys.argv[1:] or ["both"]
news = {}
for language, names in SETS.items():
    first, *rest = (read_examples(name, split=split) for name in names for split in splits_of(name))
    news[language] = replace(first.joined(*rest), multi_label=True)
for small in ("de", "fr"):
    scores: dict[str, list[float]] = {}
    for seed in range(SEEDS):
        test, labelled = next(folds_of(news[small], len(news[small]) // 100, seed))
        labelled = labelled.take(np.random.default_rng(seed).permutation(len(labelled))[:100])
        train, valid = next(folds_of(labelled, 5, seed))
        together = news | {small: train}
        sizes = list(map(len, together.values()))
        updates = EPOCHS * math.ceil(np.dot(sizes, repeats(sizes, 0.3)) / 32)
        common = {
            "valid": {small: valid},
            "vectors": vectors,
            "seed": seed,
            "patience": 0,
            "metric": "log_loss",
        }
        for sharing in ["alone", *sharings]:
            own = {"data": together, "epochs": EPOCHS, "sharing": sharing}
            if sharing == "alone":
                own = {"data": {small: train}, "batch_size": 16, "min_steps": updates}
            found = wordzoo.evaluate(wordzoo.train("mhan", **own, **common), test, language=small)
            scores.setdefault(sharing, []).append(100 * found["micro_f1"])
            print(small, seed, sharing, scores[sharing][-1], file=sys.stderr)
    rows += [
        [small, len(test), name, f"{statistics.fmean(own):.1f} ± {statistics.stdev(own):.1f}"]
        for name, own in scores.items()
    ]
harness.show("100 labelled articles", rows, ["language", "scored", "sharing", "micro-F1"])
