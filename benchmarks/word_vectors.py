"""word2vec beside gensim on all of IMDB, and its memory at ten times that.

usage: python benchmarks/word_vectors.py [skip_gram] [cbow] [memory]
"""

import dataclasses
import sys
from pathlib import Path

import harness
import reviews
from harness import Contender

from wordzoo.datasets import read_word_tests
from wordzoo.embeddings.word2vec import Word2VecSettings
from wordzoo.vectors import read_vectors
from wordzoo.vectors.scores import score_tests

OURS, GENSIM = (
    Contender("wordzoo", "zoo_vectors.py"),
    Contender("gensim", "gensim_vectors.py", peer_packages=True),
)


def compare(architecture: str, files: dict[str, str], tokens: int, folder: Path) -> None:
    settings, results = Word2VecSettings(architecture=architecture), {}
    job = files | {"model": "word2vec", "settings": dataclasses.asdict(settings)}
    job["other_out"] = str(folder / f"{architecture}-{OURS.name}.bin")
    for contender in (OURS, GENSIM):
        out = str(folder / f"{architecture}-{contender.name}.bin")
        results[contender.name] = harness.once(contender, job | {"out": out}) | {"out": out}
    tests, peer = read_word_tests("analogy") + read_word_tests("wordsim"), results[GENSIM.name]
    words = tokens * settings.epochs
    rows = [
        [
            name,
            f"{words / result['training']:,.0f} ({peer['training'] / result['training']:.1f}×)",
            f"{result['seconds']:.0f} ({peer['seconds'] / result['seconds']:.1f}×)",
            f"{result['peak']:.2f}",
            *reviews.quality(score_tests(read_vectors(result["out"]), tests)),
        ]
        for name, result in results.items()
    ]
    headers = ["", "training words/s", "file to vectors, s", "peak GB", "analogies", *reviews.SIMILARITY_SETS]
    harness.show(f"{architecture}, {tokens:,} tokens", rows, headers)


def memory(raw: str, folder: Path) -> None:
    rows = []
    for times in (1, 10):
        path = folder / f"{times}.txt"
        with path.open("wb") as file:
            file.writelines([Path(raw).read_bytes()] * times)
        flags = [f"--set=min_count={5 * times}", "--epochs=1"]
        rows.append([times, *harness.train("word2vec", str(path), folder / "run", flags)])
    harness.show("One epoch, with the same vocabulary", rows, ["copies of IMDB", "minutes", "peak GB"])


if __name__ == "__main__":
    with harness.scratch() as scratch:
        written, count = reviews.write_lines(reviews.all_reviews(), scratch / "imdb")
        for case in sys.argv[1:] or ["skip_gram", "cbow", "memory"]:
            memory(written["raw"], scratch) if case == "memory" else compare(case, written, count, scratch)
