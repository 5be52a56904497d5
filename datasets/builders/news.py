"""Topic sets: 20 Newsgroups, Reuters-21578, BBC News and 10kGNAD."""

import csv
import re
from typing import Any

from wordzoo.datasets.builders.base import Builder, Files, Record, Splits
from wordzoo.datasets.builders.offline import tfds
from wordzoo.errors import UserError
from wordzoo.files import read_bytes, split_lines

NEWSGROUPS_PAGE = "http://qwone.com/~jason/20Newsgroups/"
REUTERS_PAGE = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/reuters.zip"
BBC_PAGE = "http://mlg.ucd.ie/datasets/bbc.html"
ENCODING = "latin-1"
_POST = re.compile(r"20news-bydate-(train|test)/([^/]+)/\d+$")
_REUTERS_SPLITS = {"training": "train", "test": "test"}


class WordzooNewsgroups(Builder):
    """The by-date version: whole posts, with headers and quotations."""

    def features(self) -> dict[str, Any]:
        return {"text": tfds.features.Text(), "label": tfds.features.Text()}

    def splits(self, files: Files) -> Splits:
        splits: dict[str, list[Record]] = {"train": [], "test": []}
        for name, content in sorted(files.collection("20newsgroups", NEWSGROUPS_PAGE)):
            if match := _POST.search(name):
                splits[match[1]].append({"text": content.decode(ENCODING).strip(), "label": match[2]})
        return dict(splits)


class WordzooReuters(Builder):
    """The ModApte split, with the 90 topics that occur on both sides of it."""

    def features(self) -> dict[str, Any]:
        return {"text": tfds.features.Text(), "label": tfds.features.Sequence(tfds.features.Text())}

    def splits(self, files: Files) -> Splits:
        members = files.collection("reuters21578", REUTERS_PAGE)
        texts = {name.removeprefix("reuters/"): content.decode(ENCODING) for name, content in members}
        splits: dict[str, list[Record]] = {"train": [], "test": []}
        try:
            for name, *topics in filter(None, map(str.split, texts["cats.txt"].splitlines())):
                split = _REUTERS_SPLITS[name.partition("/")[0]]
                splits[split].append({"text": texts[name].strip(), "label": topics})
        except KeyError as error:
            raise UserError(f"The local copy of Reuters-21578 lacks {error.args[0]}.") from error
        return dict(splits)


class WordzooBbcNews(Builder):
    """A headline, a blank line and the article. Repeated articles are kept, as published."""

    classes = ("business", "entertainment", "politics", "sport", "tech")

    def splits(self, files: Files) -> Splits:
        article = re.compile(rf"(?:^|/)({'|'.join(self.classes)})/\d+\.txt$")
        records = []
        for name, content in sorted(files.collection("bbc_news", BBC_PAGE, "bbc-fulltext.zip")):
            if match := article.search(name):
                try:
                    text = content.decode()
                except UnicodeDecodeError:
                    text = content.decode(ENCODING)
                records.append({"text": text.strip(), "label": match[1]})
        return {"train": records}


class WordzooGnad10k(Builder):
    """The published test file, a tenth of the corpus."""

    def features(self) -> dict[str, Any]:
        return {"text": tfds.features.Text(), "label": tfds.features.Text()}

    def splits(self, files: Files) -> Splits:
        path = files.path("gnad10k/test.csv")
        try:
            rows = csv.reader(split_lines(read_bytes(path).decode()), delimiter=";", quotechar="'")
            return {"train": [{"text": text.strip(), "label": label} for label, text in filter(None, rows)]}
        except (ValueError, csv.Error) as error:
            raise UserError(f"{path} is not UTF-8 text with a topic and an article on each line.") from error
