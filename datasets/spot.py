"""SPOT's reviews with the polarity that people gave each sentence: a test of explanations."""

from dataclasses import dataclass

from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.table import SENTENCE_BREAK


@dataclass(frozen=True)
class SpotDocument:
    """One review."""

    sentences: tuple[str, ...]
    polarities: tuple[int, ...]  # -1, 0 or 1 for each sentence
    label: str  # stars: 1 to 5 on Yelp, 1 to 10 on IMDB
    source: str  # "yelp" or "imdb"

    @property
    def text(self) -> str:
        """The review as a model reads it."""
        return SENTENCE_BREAK.join(self.sentences)


def read_spot(options: ReadOptions | None = None) -> list[SpotDocument]:
    """All of SPOT."""
    from wordzoo.datasets.prepared import read_split

    table = read_split("spot", options or ReadOptions(), "test")
    columns = [table.columns[table.names.index(name)] for name in ("text", "polarities", "label", "source")]
    return [
        SpotDocument(tuple(sentences), tuple(map(int, polarities)), str(label), str(source))
        for sentences, polarities, label, source in zip(*columns, strict=True)
    ]
