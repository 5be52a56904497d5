"""Test scores, wall-clock time and peak memory of `wordzoo train`. The runs stay in runs/benchmarks.

usage: python benchmarks/documents.py DATA MODEL ... [--flag=value ...]
"""

import sys

import harness

import wordzoo

data, *models = (argument for argument in sys.argv[1:] if not argument.startswith("--"))
flags, rows = [argument for argument in sys.argv[1:] if argument.startswith("--")], []
for model in models:
    out = harness.RUNS / f"{model}-{data}"
    costs = harness.train(model, data, out, flags)
    scores = wordzoo.evaluate(out, data)
    error = f"{scores['mse']:.3f}" if "mse" in scores else ""
    rows.append([model, f"{100 * scores['accuracy']:.2f}", error, *costs])
rows.append(
    ["majority", f"{100 * scores['baseline']['accuracy']:.2f}", error and f"{scores['baseline']['mse']:.3f}"]
)
harness.show(data, rows, ["model", "accuracy", "MSE", "minutes", "peak GB"])
