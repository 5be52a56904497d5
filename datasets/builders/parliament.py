"""Translation sets from parliaments: Europarl, its COMTRANS sample, and the Canadian Hansards."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar
from xml.etree import ElementTree

from wordzoo.datasets.builders.archives import member_named
from wordzoo.datasets.builders.base import Files, Record, Splits
from wordzoo.datasets.builders.parallel import Parallel, configs_of, parallel_lines
from wordzoo.datasets.catalogue import ALL_SPLITS
from wordzoo.errors import UserError
from wordzoo.files import split_lines

EUROPARL_PAGE = "https://github.com/mjlaali/Europarl-ConcoDisco"
COMTRANS_PAGE = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/comtrans.zip"
HANSARDS = "hansards_gold_alignments/enfr"
HELD_OUT_PERCENT = 3  # of COMTRANS, for validation and again for test: 1,000 pairs
_DEBATE = re.compile(r"(?:^|/)(ep-(\d\d-\d\d-\d\d)[\d-]*)\.xml$")
_HELD_OUT_SITTINGS = {"10-12-15": "validation", "10-12-16": "test"}  # the last two of 2010
_INDENTATION = re.compile(r" *\n\s*")
_GOLD_LINK = re.compile(r"(\d+)([-p])(\d+)")


class WordzooEuroparl(Parallel):
    """Split by day of sitting."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs_of("europarl")
    further_features = ("document",)

    def splits(self, files: Files) -> Splits:
        splits: dict[str, list[Record]] = {split: [] for split in ALL_SPLITS}
        for name, content in sorted(files.collection("europarl_en_fr", EUROPARL_PAGE)):
            if match := _DEBATE.search(name):
                splits[_HELD_OUT_SITTINGS.get(match[2], "train")].extend(self._chunks(match[1], content))
        return dict(splits)

    def _chunks(self, document: str, content: bytes) -> Iterator[Record]:
        try:
            root = ElementTree.fromstring(content)
        except ElementTree.ParseError as error:
            raise UserError(f"{document}.xml of Europarl is not readable XML ({error}).") from error
        # The files were indented inside these marks, which would part a word from its comma.
        for mark in filter(len, root.iter("Alignment")):
            mark.text, mark[-1].tail = (mark.text or "").strip(), (mark[-1].tail or "").strip()
        for chunk in root.iter("ParallelChunk"):
            sides = (chunk.iterfind(language) for language in self.languages)
            texts = (" ".join("".join(part.itertext()) for part in side) for side in sides)
            yield self.record(*(_INDENTATION.sub(" ", text) for text in texts), document)


class WordzooComtrans(Parallel):
    """Tokenised pairs. `links` holds automatic word links as `i-j`, from 0, in the config's direction.

    The files mark no documents, so their end is held out: neighbouring sentences stay together.
    """

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs_of("comtrans")
    further_features = ("links",)

    def splits(self, files: Files) -> Splits:
        name = f"alignment-{self.builder_config.name}.txt"
        lines = split_lines(member_named(files.collection("comtrans", COMTRANS_PAGE), name).decode("latin-1"))
        if len(lines) % 3:
            raise UserError(f"{name} of COMTRANS has {len(lines)} lines, which is not three for each pair.")
        records = [self.record(*lines[at : at + 3]) for at in range(0, len(lines), 3)]
        held = max(len(records) * HELD_OUT_PERCENT // 100, 1)
        return {
            "train": records[: -2 * held],
            "validation": records[-2 * held : -held],
            "test": records[-held:],
        }


class WordzooHansards(Parallel):
    """Tokenised pairs. `sure` and `possible` hold people's word links as `i-j`, from 0, English first."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs_of("hansards")
    further_features = ("sure", "possible")

    def splits(self, files: Files) -> Splits:
        records = []
        for pair, gold in parallel_lines(files, f"{HANSARDS}.src-tgt", f"{HANSARDS}.gold"):
            english, _, french = pair.partition("|||")
            links = [(f"{int(i) - 1}-{int(j) - 1}", mark) for i, mark, j in _GOLD_LINK.findall(gold)]
            sure = " ".join(link for link, mark in links if mark == "-")
            records.append(self.record(english, french, sure, " ".join(link for link, _ in links)))
        return {"test": records}
