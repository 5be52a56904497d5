"""Sentences in their order: the Penn Treebank's text, Universal Dependencies and Universal NER."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from wordzoo.datasets import conll
from wordzoo.datasets.builders.base import Files, Record, Splits, Unlabelled, configs
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.tagged import read_tagged_file
from wordzoo.datasets.text_file import TextFile

_PTB_FILES = {"train": "train", "validation": "valid", "test": "test"}
_UD_FILES = {"train": "train", "validation": "dev", "test": "test"}
_TREEBANKS = {"en": "UD_English-EWT/en_ewt", "fr": "UD_French-Sequoia/fr_sequoia"}
_NER_FILES = {
    "en": {"train": ["en_ewt-ud-dev", "en_ewt-ud-test"], "test": ["en_pud-ud-test"]},
    "de": {"test": ["de_pud-ud-test"]},
}


def _word_lists(*names: str) -> dict[str, Any]:
    return {name: tfds.features.Sequence(tfds.features.Text()) for name in names}


class WordzooPtb(Unlabelled):
    """Mikolov's version, in which `<unk>` stands for a rare word and `N` for a number."""

    def features(self) -> dict[str, Any]:
        return {"text": tfds.features.Text()}

    def splits(self, files: Files) -> Splits:
        return {
            split: [{"text": line.strip()} for line in files.lines(f"ptb/ptb.{stem}.txt")]
            for split, stem in _PTB_FILES.items()
        }


class WordzooUd(Unlabelled):
    """Syntactic words, so French `du` is `de le`. `tags` are UPOS; `text` is the words, joined."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs(*_TREEBANKS)

    def features(self) -> dict[str, Any]:
        lists = _word_lists("words", "tags", "relations")
        return {"text": tfds.features.Text(), "heads": tfds.features.Sequence(np.int64), **lists}

    def splits(self, files: Files) -> Splits:
        stem = f"ud/{_TREEBANKS[self.builder_config.name]}-ud"
        return {split: _trees(files.path(f"{stem}-{own}.conllu")) for split, own in _UD_FILES.items()}


def _trees(path: Path) -> Iterator[Record]:
    for sentence in conll.sentences_of(TextFile(path, "utf-8")):
        tree = conll.tree_of(sentence, path)
        yield {"text": " ".join(tree.words), "tags": conll.column_of(sentence, conll.UPOS), **tree._asdict()}


class WordzooUniversalNer(Unlabelled):
    """BIO tags of PER, LOC and ORG. The languages' test sentences (PUD) translate each other."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs(*_NER_FILES)

    def features(self) -> dict[str, Any]:
        return {"text": tfds.features.Text(), **_word_lists("words", "tags")}

    def splits(self, files: Files) -> Splits:
        return {
            split: [record for stem in stems for record in _tagged(files.path(f"universal_ner/{stem}.iob2"))]
            for split, stems in _NER_FILES[self.builder_config.name].items()
        }


def _tagged(path: Path) -> Iterator[Record]:
    tagged = read_tagged_file(path, ReadOptions())
    for text, words, tags in zip(tagged.texts, tagged.words, tagged.tags, strict=True):
        yield {"text": text, "words": words, "tags": tags}
