"""The Large Movie Review Dataset of Maas et al. 2011."""

import re

from wordzoo.datasets.builders.base import Builder, Files, Record, Splits

PAGE = "https://ai.stanford.edu/~amaas/data/sentiment/"
_REVIEW = re.compile(r"(?:^|/)(train|test)/(pos|neg|unsup)/\d+_\d+\.txt$")
_LABELS = {"neg": "negative", "pos": "positive", "unsup": -1}


class WordzooImdb(Builder):
    """Reviews as written, `<br />` included. The split `unsupervised` has no labels."""

    def splits(self, files: Files) -> Splits:
        splits: dict[str, list[Record]] = {"train": [], "test": [], "unsupervised": []}
        for name, content in sorted(files.collection("imdb", PAGE, download="aclImdb_v1.tar.gz")):
            if match := _REVIEW.search(name):
                split, kind = match.groups()
                record = {"text": content.decode(), "label": _LABELS[kind]}
                splits["unsupervised" if kind == "unsup" else split].append(record)
        return dict(splits)
