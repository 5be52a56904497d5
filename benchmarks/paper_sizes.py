"""Builds translators at their papers' sizes, and takes two training steps with each. GNMT needs about 10 GB.

usage: python benchmarks/paper_sizes.py MODEL ...
"""

import sys
import time

import harness
import numpy as np

from wordzoo import catalogue
from wordzoo.datasets import read_pairs
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner
from wordzoo.translation.job import Lesson, TranslationJob
from wordzoo.workflows.translating import start


def two_steps(name: str) -> list[str]:
    kind, pairs = catalogue.model_class(name), read_pairs("multi30k/en-de")[0]
    model = start(kind, kind.settings_class().changed(kind.settings_class.PAPER), pairs)
    step = Runner(TranslationJob(model, Lesson(pairs, pairs.take([0]))), make_cluster(), Plan()).step
    first, started = float(step(np.arange(8), 1, 0.1)), time.perf_counter()
    second = float(step(np.arange(8), 2, 0.1))
    return [
        name,
        f"{model.count_params() / 1e6:.0f}",
        f"{first:.3f}, {second:.3f}",
        f"{time.perf_counter() - started:.1f}",
    ]


headers = ["model", "million parameters", "loss", "seconds a step"]
harness.show("Steps on eight pairs", list(map(two_steps, sys.argv[1:])), headers)
