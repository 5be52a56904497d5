"""The hotel reviews of Wang, Lu and Zhai 2010."""

import re
import zlib
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from wordzoo.datasets.builders.base import Builder, Files, Record, Splits, split_of_tenth
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.catalogue import ALL_SPLITS

PAGE = "http://times.cs.uiuc.edu/~wang296/Data/"
ASPECTS = ("overall", "value", "rooms", "location", "cleanliness", "check_in", "service", "business")
STUB_MARK = "showReview("  # left where the crawler got only a review's opening words
_HOTEL_FILE = re.compile(r"(?:^|/)hotel_(\d+)[^/]*$")
_REVIEW = re.compile(r"^<Content>(.*?)^<Date>.*?^<Rating>([^\n]*)", re.DOTALL | re.MULTILINE)


class WordzooTripadvisor(Builder):
    """Split by hotel, so that no score comes from recognising one."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = [
        tfds.core.BuilderConfig(name=name) for name in ("stars", "aspects")
    ]
    classes = ("1", "2", "3", "4", "5")
    group_name = "hotel"

    @property
    def label_names(self) -> tuple[str, ...]:
        return ASPECTS if self.builder_config.name == "aspects" else ("label",)

    def features(self) -> dict[str, Any]:
        if self.label_names == ASPECTS:
            return {
                "text": tfds.features.Text(),
                "hotel": tfds.features.Text(),
                **dict.fromkeys(ASPECTS, np.float32),
            }
        return {**super().features(), "hotel": tfds.features.Text()}

    def splits(self, files: Files) -> Splits:
        splits: dict[str, list[Record]] = {split: [] for split in ALL_SPLITS}
        for name, content in sorted(files.collection("tripadvisor_lara", PAGE)):
            if match := _HOTEL_FILE.search(name):
                # A hash keeps each hotel in its split whichever other hotels the copy holds.
                split = split_of_tenth(zlib.crc32(match[1].encode()))
                splits[split].extend(self._reviews(match[1], content.decode("utf-8", "replace")))
        return dict(splits)

    def _reviews(self, hotel: str, content: str) -> Iterator[Record]:
        for text, scores in _REVIEW.findall(content):
            stars = [int(score) for score in scores.split()]
            if STUB_MARK in text or not text.strip() or stars[0] < 1:
                continue
            ratings = {name: star if star >= 1 else np.nan for name, star in zip(ASPECTS, stars, strict=True)}
            targets = ratings if self.label_names == ASPECTS else {"label": str(stars[0])}
            yield {"text": text.strip(), "hotel": hotel, **targets}
