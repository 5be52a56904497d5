"""`nbsvm` and `auto` beside scikit-learn and fastText, from raw text to a test score.

usage: python benchmarks/whole_jobs.py nbsvm,svm imdb
       python benchmarks/whole_jobs.py auto,svm,fasttext trec mr:1 reuters 20newsgroups gnad10k

A set with no test split is scored on five folds, or as `SET:N` on the first N of them. Each fit has three
minutes. Against each other, nbsvm and svm run three rounds.
"""

import os
import statistics
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import harness
import joblib
from harness import Contender

from wordzoo.datasets import read_examples, splits_of
from wordzoo.examples import Examples
from wordzoo.workflows.splits import folds_of

SECONDS = 180
FOLDS = 5

ZOO = Contender("wordzoo", "zoo_whole_job.py")
PEERS = Contender("peers", "linear_peers.py", peer_packages=True)


def parts_of(data: str) -> Iterator[tuple[Examples, Examples]]:
    if "test" in splits_of(data):
        return iter([(read_examples(data), read_examples(data, split="test"))])
    source = Path(os.environ["WORDZOO_DATA"], "gnad10k/test.csv") if data == "gnad10k" else data
    return folds_of(read_examples(source), FOLDS, seed=1)


methods = sys.argv[1].split(",")
contenders = {
    ZOO: [name for name in methods if name in ("nbsvm", "auto")],
    PEERS: [name for name in methods if name in ("svm", "fasttext")],
}
for data, _, count in (argument.partition(":") for argument in sys.argv[2:]):
    results = []
    for train, test in islice(parts_of(data), int(count or FOLDS)):
        job = {
            "texts": train.texts,
            "labels": train.labels,
            "test_texts": test.texts,
            "test_labels": test.labels,
        }
        job |= {
            "multi_label": train.multi_label,
            "seconds": SECONDS,
            "threads": joblib.cpu_count(),
        }
        results.append(
            harness.race(
                {key: tasks for key, tasks in contenders.items() if tasks},
                job,
                3 if "nbsvm" in methods else 1,
            )
        )
    rows = []
    for name in methods:
        runs = [run for result in results for run in result[name].values()]
        score, error, seconds = (
            statistics.fmean(run[key] for run in runs) for key in ("score", "mse", "seconds")
        )
        rows.append([name, f"{100 * score:.2f}", f"{error:.3f}" if error else "", f"{seconds:.1f}"])
    harness.show(data, rows, ["method", "accuracy or micro-F1", "MSE", "seconds a fit"])
