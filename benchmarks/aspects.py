"""Test MSE of weighted MIL beside its baselines, on the ratings' own scale.

usage: python benchmarks/aspects.py [SET ...]
"""

import sys

import harness

import wordzoo

FIXED = {"encoder": "tfidf", "solver": "projections"}
METHODS = {
    **{
        f"TF-IDF, {name}": {**FIXED, "assumption": name}
        for name in ("aggregated", "instance", "prime", "clustering")
    },
    "TF-IDF, weighted, alternating projections": FIXED,
    "TF-IDF, weighted, SGD": {"encoder": "tfidf"},
    "Dense, average": {"encoder": "dense", "assumption": "aggregated"},
    "Dense + MIL": {"encoder": "dense"},
    "GRU, average": {"encoder": "gru", "assumption": "aggregated"},
    "GRU + MIL": {"encoder": "gru"},
}

for data in sys.argv[1:] or ["beer", "tripadvisor/aspects"]:
    scores = {
        name: wordzoo.evaluate(wordzoo.train("weighted_mil", data, **settings), data)
        for name, settings in METHODS.items()
    }
    rows = [["mean rating", f"{scores['GRU + MIL']['baseline']['mse']:.4f}"]]
    harness.show(
        data, rows + [[name, f"{own['mse']:.4f}"] for name, own in scores.items()], ["method", "MSE"]
    )
