"""SPOT, by Angelidis and Lapata 2018."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from wordzoo.datasets.builders.base import Builder, Files, Record, Splits
from wordzoo.datasets.builders.offline import tfds

_FILES = {"yelp": "spot/spot-yelp13-sent.txt", "imdb": "spot/spot-imdb-sent.txt"}
_POLARITIES = {"-": -1, "0": 0, "+": 1}


class WordzooSpot(Builder):
    """The label is the review's stars, of 5 on Yelp and of 10 on IMDB."""

    classes = tuple(str(stars) for stars in range(1, 11))

    def features(self) -> dict[str, Any]:
        return {
            **super().features(),
            "text": tfds.features.Sequence(tfds.features.Text()),
            "polarities": tfds.features.Sequence(np.int64),
            "source": tfds.features.ClassLabel(names=list(_FILES)),
        }

    def splits(self, files: Files) -> Splits:
        return {
            "test": [
                review for source, name in _FILES.items() for review in _reviews(source, files.lines(name))
            ]
        }


def _reviews(source: str, lines: list[str]) -> Iterator[Record]:
    for is_review, block in groupby(map(str.strip, lines), key=bool):
        if is_review:
            heading, *rows = block
            marked = [row.partition("\t") for row in rows]
            yield {
                "text": [sentence for _, _, sentence in marked],
                "polarities": [_POLARITIES[mark] for mark, _, _ in marked],
                "label": str(int(heading.split()[0]) + 1),  # the files count from 0
                "source": source,
            }
