"""Language models on the Penn Treebank, and `rnn_lm`'s speed beside PyTorch.

usage: python benchmarks/language_models.py [speed] [ROW ...]
"""

import dataclasses
import sys
import time

import harness
import numpy as np
from harness import Contender

import wordzoo
from wordzoo.datasets import read_corpus
from wordzoo.language.language_model import tokens_of_all
from wordzoo.language.rnn_lm import RnnLm, RnnLmSettings

ROWS = {
    "ngram_lm": ("ngram_lm", []),
    "nade_lm": ("nade_lm", []),
    "no_document": ("nade_lm", ["--set=document=false"]),
    "rnn_lm": ("rnn_lm", []),
}
STEPS, ROUNDS = 25, 5


def speed() -> None:
    settings, lines = RnnLmSettings(tokens="spaces", min_count=1), list(read_corpus("ptb"))
    words = RnnLm.words_of(lines, settings)
    ids = tokens_of_all(RnnLm, lines, words, settings).ids
    starts = settings.window * np.arange(STEPS)[:, None] + len(ids) // settings.batch_size * np.arange(
        settings.batch_size
    )
    windows = ids[starts[..., None] + np.arange(settings.window + 1)]
    job = {"settings": dataclasses.asdict(settings), "words": len(words) + 1, "windows": windows.tolist()}
    peer = Contender("PyTorch", "torch_language_model.py", peer_packages=True)
    rates = harness.race(
        {peer: ["train"], Contender("wordzoo", "zoo_language_model.py"): ["train"]}, job, ROUNDS
    )["train"]
    rows = [
        [name, f"{own['rate']:,.0f}", f"{own['rate'] / rates[peer.name]['rate']:.2f}×"]
        for name, own in rates.items()
    ]
    harness.show(f"rnn_lm, median of {ROUNDS} rounds", rows, ["", "training tokens/s", "ratio"])


def row(name: str) -> list[str]:
    out = harness.RUNS / f"ptb-{name}"
    costs = harness.train(ROWS[name][0], "ptb", out, ROWS[name][1])
    model = wordzoo.load(out)
    model.predict("warm")
    start = time.perf_counter()
    scores = wordzoo.evaluate(model, "ptb")
    rate = scores["tokens"] / (time.perf_counter() - start)
    perplexities = (f"{own['perplexity']:.1f}" for own in (model.provenance.validation, scores))
    return [name, *perplexities, *costs, f"{rate:,.0f}"]


if __name__ == "__main__":
    cases = sys.argv[1:] or ["speed", *ROWS]
    if "speed" in cases:
        speed()
    rows = [row(name) for name in cases if name != "speed"]
    if rows:
        headers = ["", "validation", "test", "minutes", "peak GB", "tokens scored/s"]
        harness.show("Perplexity on PTB", rows, headers)
