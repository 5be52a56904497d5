"""Word lists in several languages: translations, and concepts with their sentiment."""

from typing import Any, ClassVar

from wordzoo.datasets.builders.base import Files, Splits, Unlabelled, configs
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.builders.parallel import Parallel, configs_of
from wordzoo.datasets.catalogue import MVSO_LANGUAGES
from wordzoo.datasets.concepts import read_concepts
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.word_rows import read_word_rows

_BLI_FILES = {"train": "train.freq.5k", "test": "test.freq.2k"}


class WordzooBli(Parallel):
    """Frequent English words, each with one translation."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs_of("bli")

    def splits(self, files: Files) -> Splits:
        def is_pair(cells: list[str]) -> bool:
            return len(cells) == 2

        splits: Splits = {}
        for split, stem in _BLI_FILES.items():
            path = files.path(f"xling_bli/yacle.{stem}.{self.builder_config.name}.tsv")
            found = read_word_rows(path, ReadOptions(), is_pair).fitting(is_pair, "two words")
            splits[split] = [self.record(*cells) for cells in found.rows.values()]
        return splits


class WordzooMvso(Unlabelled):
    """Adjective-noun pairs in each language's word order. `sentiment` is text: float32 would round it."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs(*MVSO_LANGUAGES)

    def features(self) -> dict[str, Any]:
        return {"text": tfds.features.Text(), "sentiment": tfds.features.Text()}

    def splits(self, files: Files) -> Splits:
        path = files.path(f"mvso/mvso_sentiment/{MVSO_LANGUAGES[self.builder_config.name]}.csv")
        return {"train": [{"text": text, "sentiment": str(own)} for text, own in read_concepts(path).items()]}
