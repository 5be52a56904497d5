import gzip
import os
import random
import subprocess
import sys
import tracemalloc

import pandas as pd
import pytest

from wordzoo.datasets import ReadOptions, has_labels, read_corpus, text_file
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.pairs import Pairs

LINES = ["Well, the café is shut.", "", "Später, then, we eat."]
TEXT = "\n".join(LINES) + "\n"
LABELLED = [
    (("good", "bad")[row % 2], f"The film number {row} was long, and it was loud.") for row in range(30)
]


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.rstrip(),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \t\n"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        gzip.compress(TEXT.encode()),
    ],
)
@pytest.mark.parametrize("block", [3, text_file.BLOCK_BYTES])
def test_a_text_a_line_however_it_was_saved(save, monkeypatch, content, block):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", block)
    corpus = read_corpus(save("corpus.txt", content))
    assert (list(corpus), list(corpus), corpus.running) == (LINES, LINES, True)
    assert read_corpus(corpus) is corpus


def test_only_line_feeds_end_lines(save):
    assert list(read_corpus(save("text8", "a\x85b\u2028c\rd\ne"))) == ["a\x85b\u2028c\rd", "e"]


def test_a_long_line_is_streamed_in_pieces_cut_at_spaces(save):
    path = save("text8", "word another " * 1_500_000)
    tracemalloc.start()
    pieces = [(len(piece), piece.count("word"), piece.count("another")) for piece in read_corpus(path)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    lengths, firsts, seconds = zip(*pieces, strict=True)
    assert max(lengths) <= 1_000_000
    assert sum(firsts) == sum(seconds) == 1_500_000
    assert peak < path.stat().st_size / 2


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_encoding_comes_from_the_first_letters_outside_ascii(save, encoding):
    path = save("late.txt", ("plain words\n" * 50_000 + TEXT * 9000).encode(encoding))
    assert list(read_corpus(path))[-3:] == LINES


def test_later_invalid_bytes_are_replaced_with_one_warning(save, caplog):
    corpus = read_corpus(save("bad.txt", ("日本語" * 99 + "\n").encode() * 900 + b"a\x81b\ncaf\xe9\n"))
    assert list(corpus)[-2:] == list(corpus)[-2:] == ["a\ufffdb", "café"]
    assert len(caplog.records) == 1


def test_several_files_and_folders(save, tmp_path):
    first, second = save("all/a,1.txt", "one\ntwo\n"), save("all/deep/b.txt", "three\n")
    save("all/.hidden", "no")
    for source in (f"{first},{second}", f"{first}, {second}", [first, second], tmp_path / "all"):
        assert (list(read_corpus(source)), read_corpus(source).running) == (["one", "two", "", "three"], True)
        assert not has_labels(source)
    save("labels/neg/1.txt", "one\ntwo\n"), save("labels/pos/1.txt", "three\n")
    corpus = read_corpus(tmp_path / "labels")
    assert (list(corpus), corpus.running, has_labels(tmp_path / "labels")) == (
        ["one\ntwo", "three"],
        False,
        True,
    )


def test_the_side_of_parallel_texts(save):
    both = f"{save('train.en', 'good')},{save('train.de', 'gut')}"
    german = ReadOptions(language="German")
    assert list(read_corpus(both)) == ["good", "", "gut"]
    assert list(read_corpus(both, german)) == ["gut"]
    assert list(read_corpus(Pairs(["good"], ["gut"], ("en", "de")), german)) == ["gut"]
    assert list(read_corpus(save("pairs.tsv", "en\tde\ngood\tgut\n"), ReadOptions(language="de"))) == ["gut"]
    with pytest.raises(UserError, match="en, de, not --language=fr"):
        read_corpus(both, ReadOptions(language="fr"))


def test_independent_texts(save):
    texts = ["so good", "so very bad"]
    for source in (
        save("a.csv", "id,text,label\n1,so good,x\n2,so very bad,y\n"),
        save("a.jsonl", '{"text": "so good"}\n{"text": "so very bad"}\n'),
        save("a.txt", "__label__x so good\n\n__label__y so very bad\n"),
        texts,
        iter(texts),
        [text.split() for text in texts],
        pd.DataFrame({"text": texts}),
        Examples(texts),
    ):
        corpus = read_corpus(source)
        assert (list(corpus), list(corpus), corpus.running) == (texts, texts, False)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("junk", random.Random(0).randbytes(3000), "is not text"),
        ("a.zip", b"PK", "unpack"),
        ("a.txt", "\n \n", "no text"),
        ("a.txt.gz", gzip.compress(b"words " * 99)[:-9], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_files_that_hold_no_text(save, name, content, message):
    with pytest.raises(UserError, match=message):
        read_corpus(save(name, content))


def test_a_pipe_is_refused_since_a_second_pass_would_be_empty(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UserError, match="cannot be read twice"):
        read_corpus(tmp_path / "pipe")


@pytest.mark.parametrize(
    ("name", "form", "header", "expected"),
    [
        ("a.txt", "{1}", "", False),
        ("a.txt", "Well, it is {0}", "", False),
        ("a.txt", "{2}\t{1}", "", False),
        ("a.txt", "{1}\t{1}", "", False),
        ("a.txt", "It cost {2},000 pounds", "", False),
        ("a.txt", "{0}\t{1}", "", True),
        ("a.txt", '"{1}",{0}', "", True),
        ("a.txt", "{0};{1}", "label;text\n", True),
        ("a.txt", "__label__{0} {1}", "", True),
        ("a.csv", '{2},"{1}"', "id,text\n", False),
        ("a.csv", '{0},"{1}"', "mood,text\n", True),
    ],
)
def test_whether_a_file_has_labels(save, name, form, header, expected):
    path = save(name, header + "\n".join(form.format(*row, at) for at, row in enumerate(LABELLED)))
    assert has_labels(path) is expected
    assert has_labels(path, ReadOptions(label_column=("1",)))


def test_whether_other_sources_have_labels():
    rows = iter(LABELLED)
    assert all(map(has_labels, ("imdb", "cls10/de-dvd", [("so good", "x")], Examples(["a"], [("x",)]))))
    assert not any(map(has_labels, ("ptb", "ud/en", "multi30k/en-de", ["a", "b"], read_corpus(["a"]), rows)))
    assert list(rows) == LABELLED
    with pytest.raises(UserError, match="could be in any"):
        has_labels({"text": ["a b", "c d"], "topic": ["x", "y"], "stars": [1, 2]})


def test_files_need_no_tensorflow(save):
    code = (
        "import sys, wordzoo.datasets as data; path = sys.argv[1]; data.has_labels(path); "
        "list(data.read_corpus(path)); data.read_word_tests(path); data.read_lexicon(path); "
        "data.read_tagged(path); data.read_cooccurrences(path); assert 'tensorflow' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, save("a.txt", "cat dog 7\n")], check=True)
