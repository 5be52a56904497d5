"""`translate_captions`, fine-tuned on 500 familiar or new pairs, at its own choice of rate and at fixed ones.

usage: python benchmarks/fine_tuning.py
"""

import harness

import wordzoo
from wordzoo.datasets import read_pairs

START = "translate_captions"
RATES = {"default": {}, "0.003": {"learning_rate": 0.003}, "0.0003": {"learning_rate": 0.0003}}

rows = []
for name in ("multi30k/en-de", "multi30k/fr-en", "tatoeba/en-de"):
    pairs = read_pairs(name, split="validation")[0]  # the model was not trained on these
    pairs = pairs.take([row * len(pairs) // 1000 for row in range(1000)])
    train, valid = (pairs.take(range(first, 1000, 2)) for first in range(2))
    tuned = (wordzoo.train(data=train, valid=valid, init_from=START, set=own) for own in RATES.values())
    scores = [wordzoo.evaluate(START, valid), *(model.provenance.validation for model in tuned)]
    rows.append([name, *(f"{own['bleu']:.1f}" for own in scores)])
harness.show("Validation BLEU", rows, ["pairs", "before", *RATES])
