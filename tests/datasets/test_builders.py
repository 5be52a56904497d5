import io
import os
import tarfile
import zipfile

import numpy as np
import pytest

from wordzoo.datasets import (
    CATALOGUE,
    ReadOptions,
    SpotDocument,
    read_examples,
    read_spot,
    splits_of,
)
from wordzoo.errors import UserError


def pairs(name, options, split="train"):
    examples = read_examples(name, options, split)
    return [(text, *labels) for text, labels in zip(examples.texts, examples.labels, strict=True)]


def tar_of(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "files", "labels"),
    [
        ("mr", ("rt-polarity.neg", "rt-polarity.pos"), ("negative", "positive")),
        ("cr", ("custrev.neg", "custrev.pos"), ("negative", "positive")),
        ("mpqa", ("mpqa.neg", "mpqa.pos"), ("negative", "positive")),
        ("subj", ("subj.objective", "subj.subjective"), ("objective", "subjective")),
    ],
)
def test_file_per_label(save, local, name, files, labels):
    save(f"kim2014/raw/{files[0]}", b"wait\x85 caf\xe9 \n\n")
    save(f"kim2014/raw/{files[1]}", "two\n")
    assert pairs(name, local) == [("wait… café", labels[0]), ("two", labels[1])]
    with pytest.raises(UserError, match="no test split"):
        read_examples(name, local, "test")


def test_trec_as_a_builder_and_through_tfds(save, local):
    save("kim2014/raw/TREC.train", "LOC:city Where is it ?\n")
    save("kim2014/raw/TREC.test", "NUM:count How many ?\n")
    assert pairs("trec", local) == [("Where is it ?", "LOC")]
    assert splits_of("tfds:wordzoo_trec") == splits_of("trec") == ("train", "test")
    assert pairs("tfds:wordzoo_trec", local, "test") == [("How many ?", "NUM")]


def test_sst(save, local):
    for ending in ("train", "dev", "test"):
        save(f"kim2014/stsa.fine.{ending}", f"4 {ending} line\n")
        save(f"kim2014/stsa.binary.{ending}", f"0 {ending} line\n")
    with zipfile.ZipFile(save("sst_trees/trainDevTestTrees_PTB.zip", ""), "w") as archive:
        archive.writestr("trees/train.txt", "(0 (2 Not) (3 (3 fun) (2 2\xa01/2)))\n(3 fun)\n")
    assert pairs("sst1", local) == [("train line", "very positive")]
    assert pairs("sst2/phrases", local, "validation") == [("dev line", "negative")]
    polar = [("fun", "positive"), ("fun 2\xa01/2", "positive"), ("not fun 2\xa01/2", "negative")]
    assert pairs("sst2/phrases", local) == polar
    assert pairs("sst1/phrases", local)[:3] == [("not", "neutral"), polar[0], ("2\xa01/2", "neutral")]


def test_imdb(save, local):
    from wordzoo.datasets.prepared import builder_of

    names = ["train/pos/1_9", "train/neg/0_1", "test/neg/0_2", "train/unsup/0_0"]
    films = {"aclImdb/train/urls_pos.txt": "film/a\nfilm/b\n"}
    save("imdb/any.tar.gz", tar_of({f"aclImdb/{name}.txt": f"{name}\x85" for name in names} | films))
    assert pairs("imdb", local) == [("train/neg/0_1\x85", "negative"), ("train/pos/1_9\x85", "positive")]
    assert read_examples("imdb", local).groups == ["aclImdb/train/neg/0_1.txt", "film/b"]
    unlabelled = builder_of("imdb").as_dataset("unsupervised", as_supervised=True)
    assert list(unlabelled.as_numpy_iterator()) == [("train/unsup/0_0\x85".encode(), -1)]


def test_tripadvisor_is_split_by_hotel(save, local):
    review = "<Author>a\r\n<Content>{}\r\n<Date>Jan 1\r\n<Rating>4\t1\t2\t3\t4\t5\t-1\t-1\t\r\n\r\n"
    for hotel in range(40):
        content = "".join(map(review.format, ["Quiet.", "Cut showReview(1)", "Clean."]))
        save(f"tripadvisor_lara/Texts/hotel_{hotel}_parsed.txt", content)
    assert pairs("tripadvisor", local)[:2] == [("Quiet.", "4"), ("Clean.", "4")]
    splits = [
        read_examples("tripadvisor/aspects", local, split) for split in splits_of("tripadvisor/aspects")
    ]
    assert sum(len(set(split.groups)) for split in splits) == 40
    assert sum(map(len, splits)) == 80
    assert splits[0].aspects[:3] == ("overall", "value", "rooms")
    np.testing.assert_array_equal(splits[0].ratings[0], [4, 1, 2, 3, 4, 5, np.nan, np.nan])


def test_beer(save, local):
    save("dmsc/beer/test", "".join(f"u\t\tp\t\t2 3 4 5 {row}\t\tdark .<ssssss>dry .\n" for row in range(10)))
    examples = read_examples("beer", local, "test")
    assert (examples.texts, examples.aspects[0]) == (["dark .\n\ndry ."], "look")
    np.testing.assert_array_equal(examples.ratings, [[2, 3, 4, 5, 9]])


def test_spot(save, local):
    save("spot/spot-yelp13-sent.txt", "0 001\n-\tCold .\n0\tWe left .\n\n")
    save("spot/spot-imdb-sent.txt", "9 002\n+\tSuperb .\n")
    assert read_spot(local) == [
        SpotDocument(("Cold .", "We left ."), (-1, 0), "1", "yelp"),
        SpotDocument(("Superb .",), (1,), "10", "imdb"),
    ]
    assert pairs("spot", local, "test") == [("Cold .\n\nWe left .", "1"), ("Superb .", "10")]


def test_topic_sets(save, local):
    posts = {f"20news-bydate-{split}/sci.space/1": f"{split} post" for split in ("train", "test")}
    save("20newsgroups/posts.tar.gz", tar_of(posts))
    assert pairs("20newsgroups", local, "test") == [("test post", "sci.space")]
    articles = {"cats.txt": "test/1 tin\ntraining/2 tea rice\n", "test/1": "one", "training/2": "two"}
    save("reuters21578/news.tar.gz", tar_of({f"reuters/{name}": text for name, text in articles.items()}))
    assert pairs("reuters", local) == [("two", "tea", "rice")]
    assert read_examples("reuters", local, "test").multi_label


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_file_missing_from_the_manual_folder_is_not_downloaded(local, name):
    from wordzoo.datasets.prepared import read_split

    entry = CATALOGUE[name]
    with pytest.raises(UserError, match="--manual_dir"):
        read_split("/".join((name, *(entry.pairs + entry.configs)[:1])), local, entry.splits[0])


def test_other_mistakes(save, local):
    with pytest.raises(UserError, match="no pinned download"):
        read_examples("reuters", ReadOptions(manual_dir=None))
    with pytest.raises(UserError, match="TFDS has no data set"):
        read_examples("tfds:no_such_set")
    save("imdb/cut.tar.gz", tar_of({"aclImdb/README": os.urandom(9000).hex()})[:5000])
    with pytest.raises(UserError, match="truncated"):
        read_examples("imdb", local)
