"""Test scores, wall-clock time and peak memory of `wordzoo train`. The runs stay in runs/benchmarks.

usage: python benchmarks/documents.py DATA MODEL ... [--flag=value ...]
"""

import os
import shutil
import subprocess
import sys
import time

import harness

import wordzoo

data, *models = (argument for argument in sys.argv[1:] if not argument.startswith("--"))
flags, rows = [argument for argument in sys.argv[1:] if argument.startswith("--")], []
for model in models:
    out = harness.RUNS / f"{model}-{data}"
    shutil.rmtree(out, ignore_errors=True)
    command = [
        sys.executable,
        "-P",
        "-m",
        "wordzoo",
        "train",
        f"--model={model}",
        f"--data={data}",
        f"--out={out}",
    ]
    start = time.perf_counter()
    process = subprocess.Popen([*command, *flags], stdout=subprocess.DEVNULL, env=harness.STOCK_ENVIRONMENT)
    _, status, usage = os.wait4(process.pid, 0)
    minutes = (time.perf_counter() - start) / 60
    if status:
        sys.exit(f"Training {model} failed.")
    scores = wordzoo.evaluate(out, data)
    error = f"{scores['mse']:.3f}" if "mse" in scores else ""
    rows.append(
        [model, f"{100 * scores['accuracy']:.2f}", error, f"{minutes:.1f}", f"{usage.ru_maxrss / 1e6:.2f}"]
    )
rows.append(
    ["majority", f"{100 * scores['baseline']['accuracy']:.2f}", error and f"{scores['baseline']['mse']:.3f}"]
)
harness.show(data, rows, ["model", "accuracy", "MSE", "minutes", "peak GB"])
