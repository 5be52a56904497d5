"""Tests of word vectors: analogies, and similarities with and without context."""

from collections.abc import Iterator
from typing import Any, ClassVar

from wordzoo.datasets.builders.base import Files, Record, Splits, Unlabelled, configs
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.word_tests import read_word_test
from wordzoo.errors import UserError
from wordzoo.word_tests import Analogies, Similarities

SIMILARITY_SETS = (
    *("MC-30", "MEN-TR-3k", "MTurk-287", "MTurk-771", "RG-65", "RW-STANFORD", "SIMLEX-999", "SimVerb-3500"),
    *("VERB-143", "WS-353-ALL", "WS-353-REL", "WS-353-SIM", "YP-130"),
)


def _read(files: Files, name: str, kind: type) -> Any:
    test = read_word_test(files.path(name), ReadOptions())
    if not isinstance(test, kind):
        raise UserError(f"The copy of {name} holds no {kind.__name__.lower()}.")
    return test


class WordzooAnalogy(Unlabelled):
    """word2vec's questions. The words of a phrase are joined by `_`."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs("words", "phrases")

    def features(self) -> dict[str, Any]:
        return {"words": tfds.features.Sequence(tfds.features.Text()), "section": tfds.features.Text()}

    def splits(self, files: Files) -> Splits:
        test = _read(files, f"analogy/questions-{self.builder_config.name}.txt", Analogies)
        rows = zip(test.questions, test.sections, strict=True)
        return {"test": [{"words": list(words), "section": section} for words, section in rows]}


class ScoredPairs(Unlabelled, skip_registration=True):
    """`before` and `after` hold each word's context, if any. `score` is text: float32 would round it."""

    file_names: ClassVar[dict[str, str]]  # by the name of each set

    def features(self) -> dict[str, Any]:
        lists = {name: tfds.features.Sequence(tfds.features.Text()) for name in ("words", "before", "after")}
        return {"set": tfds.features.Text(), "score": tfds.features.Text(), **lists}

    def splits(self, files: Files) -> Splits:
        return {"test": self._records(files)}

    def _records(self, files: Files) -> Iterator[Record]:
        for name, file_name in self.file_names.items():
            test = _read(files, file_name, Similarities)
            for at, (pair, score) in enumerate(zip(test.pairs, test.scores, strict=True)):
                contexts = test.contexts[at] if test.contexts else ()
                yield {
                    "set": name,
                    "words": list(pair),
                    "score": str(score),
                    "before": [before for before, _ in contexts],
                    "after": [after for _, after in contexts],
                }


class WordzooWordsim(ScoredPairs):
    """Each set has its own scale."""

    file_names: ClassVar[dict[str, str]] = {
        f"EN-{name}": f"wordsim/EN-{name}.txt" for name in SIMILARITY_SETS
    }


class WordzooScws(ScoredPairs):
    """The score is the mean of ten people's."""

    file_names: ClassVar[dict[str, str]] = {"scws": "scws/ratings.txt"}
