"""The sentence sets of Kim 2014, other than SST: MR, Subj, CR, MPQA and TREC."""

from collections.abc import Iterator
from typing import ClassVar

from wordzoo.datasets.builders.base import Builder, Files, Record, Splits

FOLDER = "kim2014/raw"
ENCODING = "cp1252"


class FilePerLabel(Builder, skip_registration=True):
    """A sentence a line. These sets have no standard test split: they are cross-validated."""

    file_names: ClassVar[tuple[str, ...]]  # in the order of `classes`

    def splits(self, files: Files) -> Splits:
        records = [
            {"text": line.strip(), "label": label}
            for label, name in zip(self.classes, self.file_names, strict=True)
            for line in files.lines(f"{FOLDER}/{name}", ENCODING)
        ]
        return {"train": records}


class WordzooMr(FilePerLabel):
    """Movie review sentences."""

    file_names = ("rt-polarity.neg", "rt-polarity.pos")


class WordzooSubj(FilePerLabel):
    """Plot summaries against review snippets."""

    classes = ("objective", "subjective")
    file_names = ("subj.objective", "subj.subjective")


class WordzooCr(FilePerLabel):
    """Customer review sentences."""

    file_names = ("custrev.neg", "custrev.pos")


class WordzooMpqa(FilePerLabel):
    """Opinion phrases."""

    file_names = ("mpqa.neg", "mpqa.pos")


class WordzooTrec(Builder):
    """Questions, with their coarse class."""

    classes = ("ABBR", "DESC", "ENTY", "HUM", "LOC", "NUM")

    def splits(self, files: Files) -> Splits:
        return {
            split: _questions(files.lines(f"{FOLDER}/TREC.{split}", ENCODING)) for split in ("train", "test")
        }


def _questions(lines: list[str]) -> Iterator[Record]:
    for line in filter(None, lines):
        classes, _, question = line.partition(" ")  # `COARSE:fine question`
        yield {"text": question.strip(), "label": classes.partition(":")[0]}
