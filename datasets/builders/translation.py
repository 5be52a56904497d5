"""Translation sets with a pair a line: Multi30k, WMT's news test sets, Tatoeba and NTREX."""

import re
import zlib
from typing import Any, ClassVar

from wordzoo.datasets.builders.archives import member_named, members
from wordzoo.datasets.builders.base import Files, Record, Splits
from wordzoo.datasets.builders.parallel import Parallel, configs_of, parallel_lines
from wordzoo.datasets.catalogue import ALL_SPLITS
from wordzoo.files import split_lines

_THREE_LETTERS = {"en": "eng", "de": "deu", "fr": "fra", "es": "spa", "cs": "ces"}
_MULTI30K_FILES = {"train": "train", "validation": "val", "test": "test_2016_flickr"}
_NEWS_YEARS = {"en-de": range(2008, 2019), "en-fr": range(2008, 2015)}
_NEWS_SPLITS = {2013: "validation", 2014: "test"}  # as in the papers


class WordzooMulti30k(Parallel):
    """The raw, cased captions of task 1."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs_of("multi30k")

    def splits(self, files: Files) -> Splits:
        names = {
            split: [f"multi30k/{stem}.{language}.gz" for language in self.languages]
            for split, stem in _MULTI30K_FILES.items()
        }
        return {
            split: [self.record(*pair) for pair in parallel_lines(files, *names[split])] for split in names
        }


class WordzooNewstest(Parallel):
    """Split by year."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs_of("newstest")
    further_features = ("year",)

    def splits(self, files: Files) -> Splits:
        codes = [_THREE_LETTERS[language] for language in self.languages]
        splits: dict[str, list[Record]] = {split: [] for split in ALL_SPLITS}
        for year in _NEWS_YEARS[self.builder_config.name]:
            stem = f"wmt_newstest/{'-'.join(codes)}/{'news-test' if year == 2008 else 'newstest'}{year}"
            pairs = parallel_lines(files, *(f"{stem}.{code}" for code in codes))
            splits[_NEWS_SPLITS.get(year, "train")].extend(self.record(*pair, str(year)) for pair in pairs)
        return dict(splits)


class WordzooTatoeba(Parallel):
    """Split 98/1/1 by English sentence, which recurs with each of its translations."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs_of("tatoeba")

    def splits(self, files: Files) -> Splits:
        code = _THREE_LETTERS[self.languages[1]]
        content = member_named(members(files.path(f"tatoeba_anki/{code}-eng.zip")), f"{code}.txt")
        splits: dict[str, list[Record]] = {split: [] for split in ALL_SPLITS}
        for line in filter(None, split_lines(content.decode("utf-8-sig", "replace"))):
            english, translation, *_ = f"{line}\t".split("\t")
            # `Run!` and `Run.` stay together too.
            hundredth = zlib.crc32(re.sub(r"\W", "", english.casefold()).encode()) % 100
            splits[{98: "validation", 99: "test"}.get(hundredth, "train")].append(
                self.record(english, translation)
            )
        return dict(splits)


class WordzooNtrex(Parallel):
    """The English news of WMT 2019 and its translations, in the order of their documents."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs_of("ntrex")
    further_features = ("document",)

    def splits(self, files: Files) -> Splits:
        first, second = (
            f"ntrex128/newstest2019-{'src' if language == 'en' else 'ref'}.{_THREE_LETTERS[language]}.txt"
            for language in self.languages
        )
        rows = parallel_lines(files, first, second, "ntrex128/DOCUMENT_IDS.tsv")
        return {"test": [self.record(*row) for row in rows]}
