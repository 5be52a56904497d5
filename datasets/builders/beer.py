"""BeerAdvocate reviews, as prepared by Yin et al. 2017."""

from typing import Any

import numpy as np

from wordzoo.datasets.builders.base import Builder, Files, Record, Splits, split_of_tenth
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.catalogue import ALL_SPLITS
from wordzoo.datasets.columns import locate
from wordzoo.datasets.line_formats import read_tang
from wordzoo.files import read_bytes

# The source does not name its ratings; this order is what its keyword lists suggest.
ASPECTS = ("look", "smell", "feel", "taste", "overall")


class WordzooBeer(Builder):
    """The authors' test file of 5,000 reviews, split again by position."""

    @property
    def label_names(self) -> tuple[str, ...]:
        return ASPECTS

    def features(self) -> dict[str, Any]:
        return {"text": tfds.features.Text(), **dict.fromkeys(ASPECTS, np.float32)}

    def splits(self, files: Files) -> Splits:
        path = files.path("dmsc/beer/test")
        table = read_tang(str(path), read_bytes(path).decode())
        texts = table.texts(locate(table, table.text_names))
        ratings = np.array([table.columns[at] for at in locate(table, table.label_names)], np.float32).T
        splits: dict[str, list[Record]] = {split: [] for split in ALL_SPLITS}
        for row, text in enumerate(texts):
            splits[split_of_tenth(row)].append(
                {"text": text, **dict(zip(ASPECTS, ratings[row], strict=True))}
            )
        return dict(splits)
