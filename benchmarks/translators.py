"""Test BLEU of translators on Multi30k. The runs stay in runs/benchmarks.

usage: python benchmarks/translators.py en-de --minutes=10 [ROW ...]

A row is a model with any settings, as in `luong,window=local_p`. `gnmt,refine=true` starts from the run of
`gnmt`, `luong+gnmt` is an ensemble of earlier runs, and a run's folder is only scored. With no row: all five
papers and their variants.
"""

import os
import sys
from pathlib import Path
from typing import Any

import harness
import sacrebleu
from sacremoses import MosesPunctNormalizer, MosesTokenizer

import wordzoo
from wordzoo.datasets import read_pairs
from wordzoo.files import split_lines

PAPERS = ["rnn_encdec", "seq2seq,reading=forward", "seq2seq", "rnnsearch", "luong", "gnmt"]
EXTRAS = ["gnmt,refine=true", "rnnsearch+luong+gnmt"]

direction, *models = (argument for argument in sys.argv[1:] if not argument.startswith("--"))
flags = [argument for argument in sys.argv[1:] if argument.startswith("--")]
data, language = f"multi30k/{direction}", direction.partition("-")[2]
test = read_pairs(data, split="test")[0]
published = Path(os.environ["WORDZOO_DATA"], f"multi30k/test_2016_flickr.lc.norm.tok.{language}")
normalizer, tokenizer = MosesPunctNormalizer(language), MosesTokenizer(language)


def scores(model: Any) -> list[str]:
    """As published, on lowercased Moses tokens; then cased sacreBLEU."""
    translations = wordzoo.load(model).translate(test.sources)
    tokens = [
        tokenizer.tokenize(normalizer.normalize(text.lower()), return_str=True) for text in translations
    ]
    references = split_lines(published.read_text("utf-8"))
    return [
        f"{sacrebleu.corpus_bleu(tokens, [references], tokenize='none', force=True).score:.1f}",
        f"{sacrebleu.corpus_bleu(translations, [test.targets]).score:.1f}",
    ]


def run_of(title: str) -> Path:
    return harness.RUNS / f"{title.replace(',', '-')}-{direction}"


def row(title: str) -> list[str]:
    if Path(title).is_dir():
        return [title, *scores(title)]
    if "+" in title:
        return [title, *scores(list(map(run_of, title.split("+"))))]
    name, *settings = title.split(",")
    own = [f"--set={setting}" for setting in settings]
    if "refine=true" in settings:
        own.append(f"--init_from={run_of(name)}")
    costs = harness.train(name, data, run_of(title), flags + own)
    return [title, *scores(run_of(title)), *costs]


rows = [row(title) for title in models or PAPERS + EXTRAS]
harness.show(data, rows, ["model", "BLEU, lowercased Moses tokens", "cased sacreBLEU", "minutes", "peak GB"])
