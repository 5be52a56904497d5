"""The Stanford Sentiment Treebank: its sentences, or for training every phrase of their trees."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from wordzoo.datasets.builders.archives import members
from wordzoo.datasets.builders.base import Builder, Files, Record, Splits
from wordzoo.datasets.builders.offline import tfds
from wordzoo.files import split_lines

TREES = "sst_trees/trainDevTestTrees_PTB.zip"
_FILE_ENDINGS = {"train": "train", "validation": "dev", "test": "test"}
_TREE_TOKEN = re.compile(r"\((\d) |\)|([^() ]+)")  # only a plain space separates: some words hold others


def phrases_of(tree: str) -> Iterator[tuple[str, int]]:
    """The words under each node of a bracketed tree, and the node's sentiment from 0 to 4."""
    words: list[str] = []
    open_nodes: list[tuple[int, int]] = []
    for sentiment, word in _TREE_TOKEN.findall(tree):
        if sentiment:
            open_nodes.append((len(words), int(sentiment)))
        elif word:
            words.append(word)
        else:
            first_word, node_sentiment = open_nodes.pop()
            yield " ".join(words[first_word:]), node_sentiment


class Sst(Builder, skip_registration=True):
    """Validation and test are always whole sentences."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = [
        tfds.core.BuilderConfig(name=name) for name in ("sentences", "phrases")
    ]
    granularity: ClassVar[str]
    class_of_sentiment: ClassVar[dict[int, int]]

    def splits(self, files: Files) -> Splits:
        splits: Splits = {split: self._sentences(files, ending) for split, ending in _FILE_ENDINGS.items()}
        if self.builder_config.name == "phrases":
            splits["train"] = self._phrases(files)
        return splits

    def _sentences(self, files: Files, ending: str) -> Iterator[Record]:
        for line in filter(None, files.lines(f"kim2014/stsa.{self.granularity}.{ending}")):
            label, _, text = line.partition(" ")
            yield {"text": text.strip(), "label": int(label)}

    def _phrases(self, files: Files) -> Iterator[Record]:
        """Each distinct phrase once, in lower case like the sentences."""
        trees = dict(members(files.path(TREES)))["trees/train.txt"].decode().lower()
        distinct = dict.fromkeys(phrase for tree in split_lines(trees) for phrase in phrases_of(tree))
        for text, sentiment in distinct:
            if sentiment in self.class_of_sentiment:
                yield {"text": text, "label": self.class_of_sentiment[sentiment]}


class WordzooSst1(Sst):
    """All five classes."""

    classes = ("very negative", "negative", "neutral", "positive", "very positive")
    granularity = "fine"
    class_of_sentiment: ClassVar[dict[int, int]] = {0: 0, 1: 1, 2: 2, 3: 3, 4: 4}


class WordzooSst2(Sst):
    """Positive against negative, without the neutral texts."""

    granularity = "binary"
    class_of_sentiment: ClassVar[dict[int, int]] = {0: 0, 1: 0, 3: 1, 4: 1}
