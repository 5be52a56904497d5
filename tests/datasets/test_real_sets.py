import hashlib
import os
from importlib.resources import files
from pathlib import Path

import pytest

from wordzoo.datasets import read_examples, splits_of

DATA = os.environ.get("WORDZOO_DATA", "")
pytestmark = [pytest.mark.real_data, pytest.mark.skipif(not DATA, reason="WORDZOO_DATA is not set")]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("mr", [10662]),
        ("subj", [10000]),
        ("cr", [3771]),
        ("mpqa", [10603]),
        ("trec", [5452, 500]),
        ("sst1", [8544, 1101, 2210]),
        ("sst2", [6920, 872, 1821]),
        ("beer", [4000, 500, 500]),
        ("spot", [197]),
        slow("sst1/phrases", [157401, 1101, 2210]),
        slow("sst2/phrases", [77307, 872, 1821]),
        slow("imdb", [25000, 25000]),
        slow("tripadvisor", [24725, 2612, 2706]),
        slow("tripadvisor/aspects", [24725, 2612, 2706]),
        slow("20newsgroups", [11314, 7532]),
        slow("reuters", [7769, 3019]),
    ],
)
def test_sizes(name, sizes):
    assert [len(read_examples(name, split=split)) for split in splits_of(name)] == sizes


@pytest.mark.parametrize(
    ("path", "size", "classes"), [("gnad10k/test.csv", 1028, 9), ("masakhanews/eng/test.tsv", 948, 6)]
)
def test_published_tables_need_no_options(path, size, classes):
    examples = read_examples(Path(DATA) / path)
    assert (len(examples), len(set(examples.labels))) == (size, classes)


def test_pinned_checksums_are_those_of_the_local_copies():
    copies = {
        path.name: path
        for folder in ("kim2014", "sst_trees", "dmsc", "spot")
        for path in Path(DATA, folder).rglob("*")
    }
    for line in (files("wordzoo.datasets.builders") / "checksums.tsv").read_text().splitlines():
        _, _, checksum, name = line.split("\t")
        if not name.startswith("aclImdb"):  # a local copy may be repacked
            assert hashlib.sha256(copies[name].read_bytes()).hexdigest() == checksum
