"""Labelled texts in several languages: Webis-CLS-10, MasakhaNEWS and Reuters' RCV1 and RCV2."""

import logging
import zlib
from collections.abc import Iterator
from typing import Any, ClassVar
from xml.etree import ElementTree

from wordzoo.datasets.builders.base import Builder, Files, Record, Splits, configs, split_of_tenth
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.catalogue import ALL_SPLITS, CATALOGUE
from wordzoo.datasets.columns import locate
from wordzoo.datasets.languages import code_of, known_tag
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.paths import read_path
from wordzoo.datasets.table import SENTENCE_BREAK
from wordzoo.errors import UserError

CLS10_PAGE = "https://webis.de/data/webis-cls-10.html"
RCV_PAGE = "https://trec.nist.gov/data/reuters/reuters.html"
NEUTRAL_STARS = 3
_MASAKHANE_FOLDERS = {"en": "eng", "fr": "fra"}
_MASAKHANE_FILES = {"train": "dev", "test": "test"}
_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


class InLanguage(Builder, skip_registration=True):
    """A config's name starts with the code of its language, which each example has as `language`."""

    @property
    def language(self) -> str:
        return self.builder_config.name.partition("-")[0]

    def features(self) -> dict[str, Any]:
        return {**super().features(), "language": tfds.features.Text()}

    def record(self, parts: list[str | None], label: str) -> Record:
        """An example from its title and paragraphs."""
        text = SENTENCE_BREAK.join(filter(None, ((part or "").strip() for part in parts)))
        return {"text": text, "label": label, "language": self.language}


class WordzooCls10(InLanguage):
    """A review's summary and body. One and two stars are negative, four and five positive."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs(*CATALOGUE["cls10"].configs)

    def splits(self, files: Files) -> Splits:
        folder = self.builder_config.name.replace("-", "/")
        splits: dict[str, list[Record]] = {"train": [], "test": []}
        for name, content in files.collection("webis_cls10", CLS10_PAGE):
            for split, records in splits.items():
                if f"/{name}".endswith(f"/{folder}/{split}.review"):
                    records.extend(self._reviews(name, content))
            if all(splits.values()):
                break
        return dict(splits)

    def _reviews(self, name: str, content: bytes) -> Iterator[Record]:
        try:
            for item in ElementTree.fromstring(content).iter("item"):
                label = self.classes[float(item.findtext("rating", "")) > NEUTRAL_STARS]
                yield self.record([item.findtext("summary"), item.findtext("text")], label)
        except (ElementTree.ParseError, ValueError) as error:
            raise UserError(f"{name} of Webis-CLS-10 is not XML with a rating for each review.") from error


class WordzooMasakhanews(InLanguage):
    """Headline and text; the address is left out, as it often names the topic. `train` is the `dev` file."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs(*_MASAKHANE_FOLDERS)

    def features(self) -> dict[str, Any]:
        return {**super().features(), "label": tfds.features.Text()}  # the languages' topics differ

    def splits(self, files: Files) -> Splits:
        splits: Splits = {}
        for split, stem in _MASAKHANE_FILES.items():
            path = files.path(f"masakhanews/{_MASAKHANE_FOLDERS[self.language]}/{stem}.tsv")
            table = read_path(path, ReadOptions())
            columns = [table.texts([at]) for at in locate(table, ("headline", "text", "category"))]
            splits[split] = [self.record(parts, label) for *parts, label in zip(*columns, strict=True)]
        return splits


class WordzooRcv(InLanguage):
    """The articles with exactly one of the four top topics, split 80/10/10 by a hash of their id."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs(*CATALOGUE["rcv"].configs)
    classes = ("CCAT", "ECAT", "GCAT", "MCAT")

    def splits(self, files: Files) -> Splits:
        articles: dict[str, Record] = {}  # by id, in case a copy is there both packed and unpacked
        unreadable = []
        for name, content in files.licensed("rcv", RCV_PAGE, ".xml"):
            try:
                item = ElementTree.fromstring(content)
            except (ElementTree.ParseError, ValueError):
                unreadable.append(name)
                continue
            topics = {code.get("code", "") for code in item.iter("code")}.intersection(self.classes)
            if len(topics) == 1 and _language_of(name, item) == self.language:
                parts = [item.findtext("headline"), *("".join(p.itertext()) for p in item.iterfind("text/p"))]
                articles[item.get("itemid", name)] = self.record(parts, *topics)
        if unreadable:
            logging.getLogger("wordzoo").warning(
                "Skipped %d file(s) of RCV that are not readable XML, such as %s.",
                len(unreadable),
                unreadable[0],
            )
        splits: dict[str, list[Record]] = {split: [] for split in ALL_SPLITS}
        for key in sorted(articles):
            splits[split_of_tenth(zlib.crc32(key.encode()))].append(articles[key])
        return dict(splits)


def _language_of(name: str, item: ElementTree.Element) -> str:
    """That of the article, or else of a folder named like `german`."""
    clues = (item.get(_XML_LANGUAGE, ""), *reversed(name.split("/")[:-1]))
    return code_of(next(filter(None, map(known_tag, clues)), ""))
