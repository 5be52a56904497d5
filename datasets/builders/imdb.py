"""The Large Movie Review Dataset of Maas et al. 2011."""

import re
from typing import Any

import tensorflow_datasets as tfds

from wordzoo.datasets.builders.base import Builder, Files, Record, Splits

PAGE = "https://ai.stanford.edu/~amaas/data/sentiment/"
_REVIEW = re.compile(r"(?:^|/)(train|test)/(pos|neg|unsup)/(\d+)_\d+\.txt$")
_FILM_LIST = re.compile(r"(?:^|/)(train|test)/urls_(pos|neg|unsup)\.txt$")  # line n: the film of review n
_LABELS = {"neg": "negative", "pos": "positive", "unsup": -1}


class WordzooImdb(Builder):
    """Reviews as written, `<br />` included. The split `unsupervised` has no labels.

    Train and test share no film, so a validation part must be held out by film to be as hard as the test.
    """

    group_name = "film"

    def features(self) -> dict[str, Any]:
        return {**super().features(), "film": tfds.features.Text()}

    def splits(self, files: Files) -> Splits:
        splits: dict[str, list[Record]] = {"train": [], "test": [], "unsupervised": []}
        members = sorted(files.collection("imdb", PAGE, download="aclImdb_v1.tar.gz"))
        films = {
            (*match.groups(), str(number)): address
            for name, content in members
            if (match := _FILM_LIST.search(name))
            for number, address in enumerate(content.decode().split())
        }
        for name, content in members:
            if match := _REVIEW.search(name):
                split, kind, _ = match.groups()
                record = {
                    "text": content.decode(),
                    "label": _LABELS[kind],
                    "film": films.get(match.groups(), name),
                }
                splits["unsupervised" if kind == "unsup" else split].append(record)
        return dict(splits)
