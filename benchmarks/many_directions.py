"""Multilingual translators on Multi30k, each beside its single-pair twin of equal size and equal updates.

usage: python benchmarks/many_directions.py [sources] [targets] [multiway] [speed]

The runs stay in runs/benchmarks, and a finished one is only scored again.
"""

import resource
import statistics
import sys
import time
from typing import Any

import harness
import numpy as np

import wordzoo
from wordzoo import catalogue
from wordzoo.datasets import ReadOptions, read_pairs
from wordzoo.text.languages import repeats
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner
from wordzoo.translation.job import Lesson, RoutedJob, TranslationJob
from wordzoo.translation.routed import Routed
from wordzoo.workflows.translating import read_translations, start

SOURCE_EPOCHS, EPOCHS, PAIRS = 6, 3, 29_000


def sets(*directions: str) -> str:
    return "+".join(f"multi30k/{direction}" for direction in directions)


def trained(title: str, name: str, data: Any, **options: Any) -> Any:
    wordzoo.train(name, data, harness.RUNS / title, **options)
    return wordzoo.load(harness.RUNS / title)


def sources() -> None:
    rows = []
    for languages in ("fr", "de", "fr+de", "fr+fr"):
        data = sets(*(f"{code}-en" for code in languages.split("+")))
        name = "multi_source" if "+" in languages else "luong"
        model = trained(f"sources-{languages}-en", name, data, epochs=SOURCE_EPOCHS)
        rows.append([languages, name, f"{wordzoo.evaluate(model, data)['bleu']:.1f}", model.count_params()])
    harness.show("Into English", rows, ["from", "model", "BLEU", "parameters"])


def with_small_pairs(name: str, whole: list[str], small: list[str], size: int) -> None:
    """A twin is the same class on one direction, for as many passes as the joint model makes over it."""
    kept = np.random.default_rng(0).permutation(PAIRS)[:size]
    parts = {direction: read_pairs(sets(direction))[0] for direction in whole + small}
    parts |= {direction: parts[direction].take(kept) for direction in small}
    joint = trained(name, name, parts, valid=sets(*parts), epochs=EPOCHS, size_power=0)
    together, passes, rows = wordzoo.evaluate(joint, sets(*parts))["by"], repeats([PAIRS, size], 0)[1], []
    for direction, pairs in parts.items():
        rows.append([direction, len(pairs), f"{together[direction]['bleu']:.1f}"])
        if direction in small:
            twin = trained(f"{name}-{direction}", name, pairs, valid=sets(direction), epochs=EPOCHS * passes)
            rows[-1].append(f"{wordzoo.evaluate(twin, sets(direction))['bleu']:.1f}")
    harness.show(name, rows, ["direction", "pairs", "together", "alone"])


def timers(name: str, directions: list[str], **settings: Any) -> list[Any]:
    """Each gives pieces a second, of training and of beam search. Untrained, a search runs to its limit."""
    kind = catalogue.model_class(name)
    pairs = read_translations(sets(*directions), ReadOptions(), "train", kind.reads_several_sources)[0]
    model, some = (
        start(kind, kind.settings_class().changed(settings), pairs),
        pairs.thinned(len(pairs) // 200),
    )
    job = (RoutedJob if isinstance(model, Routed) else TranslationJob)(model, Lesson(pairs, some))
    step, batches = Runner(job, make_cluster(), Plan()).step, job.batches(np.random.default_rng(0))[:24]
    limits = sum(
        int(np.sum(model.member_for(direction).length_limits(source.lengths)))
        for direction, (source, _) in model.encoded(some).items()
    )

    def training() -> int:
        for rows in batches:
            float(step(rows, 1, 0.0))
        return sum(map(job.units, batches))

    def searching() -> int:
        model.predict(some.sources, **model.asked_by(some))
        return limits

    for network in getattr(model, "members", [model]):
        network.output_bias.assign(np.where(np.arange(len(network.target_vocabulary)) == 2, -30.0, 0.0))
    return [training, searching]


def speed() -> None:
    cases = {
        "multi_source": ("luong", ["fr-en", "de-en"], {}),
        "multi_target": ("rnnsearch", ["en-de", "en-fr", "en-cs"], {"pieces": 4000, "joint": False}),
        "multiway": ("rnnsearch", ["en-de", "de-en", "en-fr", "fr-en"], {"pieces": 4000, "joint": False}),
        "gnmt": ("gnmt", ["en-de", "de-en", "en-fr", "fr-en"], {}),
    }
    rows = []
    for name, (twin, directions, settings) in cases.items():
        rows.append([name])
        for pair in zip(timers(name, directions), timers(twin, directions[:1], **settings), strict=True):
            rates = [[rate(work) for work in pair] for _ in range(4)][1:]
            rows[-1].append(f"{statistics.median(ours / single for ours, single in rates):.2f}")
    harness.show("Pieces a second, against one pair", rows, ["model", "training", "beam search"])


def rate(work: Any) -> float:
    started = time.perf_counter()
    return work() / (time.perf_counter() - started)


PARTS = {
    "sources": sources,
    "targets": lambda: with_small_pairs("multi_target", ["en-de", "en-fr"], ["en-cs"], PAIRS * 15 // 100),
    "multiway": lambda: with_small_pairs("multiway", ["en-fr", "fr-en"], ["de-en", "en-de"], 3000),
    "speed": speed,
}
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
    print(f"\nPeak memory so far: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
