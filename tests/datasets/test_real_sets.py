import hashlib
import os
from pathlib import Path

import pytest

from wordzoo.datasets import (
    CATALOGUE,
    read_concepts,
    read_corpus,
    read_dictionary,
    read_examples,
    read_gold_alignments,
    read_lexicon,
    read_pairs,
    read_tagged,
    read_word_tests,
    splits_of,
)
from wordzoo.files import read_bytes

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
        ("bbc_news", [2225]),
        ("gnad10k", [1028]),
        ("masakhanews/en", [472, 948]),
        ("masakhanews/fr", [211, 422]),
        *(slow(f"cls10/{config}", [2000, 2000]) for config in CATALOGUE["cls10"].configs),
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
        ("ntrex/cs-es", [1997]),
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


@pytest.mark.parametrize(
    ("reader", "name", "sizes"),
    [
        (read_tagged, "ud/fr", [2231, 412, 456]),
        (read_tagged, "universal_ner/de", [1000]),
        (read_dictionary, "bli/de-en", [5000, 2000]),
        slow(read_tagged, "ud/en", [12544, 2001, 2077]),
        slow(read_tagged, "universal_ner/en", [4078, 1000]),
    ],
)
def test_numbers_of_sentences_and_words(reader, name, sizes):
    assert [len(reader(name, split=split)) for split in splits_of(name)] == sizes


@pytest.mark.slow
def test_published_counts():
    tokens = [len(" ".join(read_corpus("ptb", split=split)).split()) for split in splits_of("ptb")]
    assert tokens == [887521, 70390, 78669]
    assert len(read_word_tests("analogy")[0].questions) == 19544
    assert len(read_word_tests("scws")[0].contexts) == 2003
    assert read_word_tests("wordsim") == read_word_tests(Path(DATA, "wordsim"))
    assert sum(len(read_concepts(f"mvso/{code}")) for code in CATALOGUE["mvso"].configs) == 15630
    assert len(read_lexicon(Path(DATA, "retrofitting/lexicons/ppdb-xl.txt"))) == 102902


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
    folders = (
        "kim2014 sst_trees dmsc spot multi30k wmt_newstest tatoeba_anki hansards_gold_alignments "
        "ptb analogy wordsim scws universal_ner xling_bli mvso masakhanews ntrex128 bbc_news gnad10k"
    )
    paths = [path for folder in folders.split() for path in Path(DATA, folder).rglob("*")]
    copies = {path: path.read_bytes() for path in paths if path.name in names}
    copies |= {path.with_suffix(""): read_bytes(path) for path in Path(DATA, "ud").rglob("*.conllu.gz")}
    found = {pinned_url(pinned, str(path)): hashlib.sha256(data).hexdigest() for path, data in copies.items()}
    # A local copy of IMDB may be repacked.
    assert found == {url: info.checksum for url, info in pinned.items() if "aclImdb" not in url}
