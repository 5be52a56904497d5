import hashlib
import os
from pathlib import Path

import pytest

from wordzoo.datasets import read_examples, read_gold_alignments, read_pairs, splits_of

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


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("hansards/en-fr", [447]),
        ("multi30k/en-de", [29000, 1014, 1000]),
        slow("multi30k/cs-fr", [29000, 1014, 1000]),
        slow("newstest/en-de", [24241, 3000, 3003]),
        slow("newstest/fr-en", [13071, 3000, 3003]),
        slow("europarl/en-fr", [133399, 5881, 2175]),
        slow("comtrans/de-en", [31334, 1000, 1000]),
        slow("comtrans/en-fr", [31334, 1000, 1000]),
        slow("comtrans/de-fr", [31334, 1000, 1000]),
        slow("tatoeba/en-de", [165761, 1726, 1710]),
        slow("tatoeba/en-fr", [140006, 1372, 1409]),
    ],
)
def test_numbers_of_pairs(name, sizes):
    assert [len(read_pairs(name, split=split)[0]) for split in splits_of(name)] == sizes


def test_gold_links_point_at_words_and_english_comes_first():
    pairs = read_gold_alignments()
    assert all(i < len(pair.source) and j < len(pair.target) for pair in pairs for i, j in pair.possible)
    assert (sum(len(pair.sure) for pair in pairs), sum(len(pair.possible) for pair in pairs)) == (4038, 17438)
    assert sum("the" in pair.source for pair in pairs) > 100 > sum("the" in pair.target for pair in pairs)


def test_pinned_checksums_are_those_of_the_local_copies():
    from wordzoo.datasets.builders.base import pinned_url
    from wordzoo.datasets.prepared import builder_of

    pinned = builder_of("mr").url_infos
    names = {info.filename for info in pinned.values()}
    folders = "kim2014 sst_trees dmsc spot multi30k wmt_newstest tatoeba_anki hansards_gold_alignments"
    copies = [
        path for folder in folders.split() for path in Path(DATA, folder).rglob("*") if path.name in names
    ]
    found = {pinned_url(pinned, str(path)): hashlib.sha256(path.read_bytes()).hexdigest() for path in copies}
    # A local copy of IMDB may be repacked.
    assert found == {url: info.checksum for url, info in pinned.items() if "aclImdb" not in url}
