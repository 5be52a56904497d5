"""IMDB as files of lines, for the benchmarks of vectors."""

from pathlib import Path

import numpy as np

from wordzoo.datasets import read_corpus
from wordzoo.text.counting import tokenized
from wordzoo.text.tokenizer import tokenize

SIMILARITY_SETS = {"WS-353": "EN-WS-353-ALL", "MEN": "EN-MEN-TR-3k", "SimLex": "EN-SIMLEX-999"}


def all_reviews() -> list[str]:
    """The 100,000, shuffled."""
    texts = [*read_corpus("imdb"), *read_corpus("imdb", split="test")]
    return [texts[row] for row in np.random.default_rng(0).permutation(len(texts))]


def write_lines(texts: list[str], stem: Path) -> tuple[dict[str, str], int]:
    """The texts as they are, and as wordzoo's tokens for the peers; and the number of tokens."""
    raw, spaced, total = stem.with_suffix(".txt"), stem.with_suffix(".tokens"), 0
    lines = [" ".join(text.split()) for text in texts]
    raw.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    with spaced.open("w", encoding="utf-8") as file:
        for chunk in tokenized(lines, tokenize):
            total += len(chunk.positions)
            file.writelines(" ".join(own) + "\n" for own in chunk.documents())
    return {"raw": str(raw), "tokenised": str(spaced)}, total


def quality(scores: dict) -> list[str]:
    """Analogy accuracy, then Spearman's ρ on `SIMILARITY_SETS`, in points."""
    values = [scores["accuracy"], *(scores["sets"][name]["spearman"] for name in SIMILARITY_SETS.values())]
    return [f"{100 * value:.1f}" for value in values]
