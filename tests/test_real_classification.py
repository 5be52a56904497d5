"""Floors on real data, well under the figures in docs/benchmarks.md."""

import os

import pytest

import wordzoo

pytestmark = [
    pytest.mark.real_data,
    pytest.mark.skipif(not os.environ.get("WORDZOO_DATA"), reason="WORDZOO_DATA is not set"),
]


@pytest.mark.parametrize(("name", "floor"), [("kim_cnn", 0.88), ("nbsvm", 0.85)])
def test_trec(name, floor):
    assert wordzoo.evaluate(wordzoo.train(name, "trec"), "trec")["accuracy"] >= floor


def test_weighing_sentences_beats_averaging_them_on_beer():
    weighted, averaged = (
        wordzoo.train("weighted_mil", "beer", assumption=name).provenance.validation
        for name in ("weighted", "aggregated")
    )
    assert weighted["mse"] < averaged["mse"] < averaged["baseline"]["mse"]
