import gzip
import json
import time
import tracemalloc
from contextlib import suppress

import pytest

from wordzoo.datasets import (
    TextRow,
    has_labels,
    paths,
    read_concepts,
    read_corpus,
    read_dictionary,
    read_examples,
    read_pairs,
    read_texts,
    text_file,
    write_rows,
)
from wordzoo.errors import UserError

LINES = {
    "a.txt": ("", "Text {0}, so café\r\n"),
    "a.csv": ("Title\n\nid,review\n", '{0},"Text {0}, so café"\n'),
    "a.tsv.gz": ("id\ttext\n", "{0}\tText {0}, so café\n"),
    "a.jsonl": ("", '{{"id": {0}, "text": "Text {0}, so café"}}\n'),
    "a.train": ("", "__label__a Text {0}, so café\n"),
    "a.ss": ("", "u\t\tp\t\t3\t\tText {0}, so café\n"),
}


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(paths, "PART_CHARACTERS", 2000)
    monkeypatch.setattr(paths, "PART_ROWS", 100)
    monkeypatch.setattr(text_file, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(text_file, "SAMPLE_BYTES", 1000)


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize("name", LINES)
def test_memory_does_not_follow_the_number_of_rows(save, name):
    def peak(count):
        top, line = LINES[name]
        content = (top + "".join(map(line.format, range(count)))).encode()
        path = save(name, gzip.compress(content) if name.endswith(".gz") else content)
        tracemalloc.start()
        try:
            for number, row in zip(range(count), read_texts(path), strict=True):
                assert row.text == f"Text {number}, so café"
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(6000) < peak(600) + 200_000


@pytest.mark.usefixtures("small_parts")
def test_json_keys_may_come_and_go(save):
    records = [{"id": "1", "text": "a"}] * 200 + [{"text": "b", "late": "2"}] * 400
    path = save("a.jsonl", "\n".join(map(json.dumps, records)))
    assert (
        list(read_texts(path, keep=["id"]))[199:]
        == [TextRow("a", {"id": "1"})] + [TextRow("b", {"id": ""})] * 400
    )
    assert list(read_texts(path, keep=["late"]))[-1] == TextRow("b", {"late": "2"})
    assert len(list(read_texts(save("a.json", json.dumps(records, indent=1))))) == 600


@pytest.mark.usefixtures("small_parts")
@pytest.mark.parametrize(
    ("name", "last", "message"),
    [
        ("a.csv", "1,2,3\n", "Row 504 "),
        ("a.csv", '1,"open\n', "line 504 "),
        ("a.jsonl", "{\n", "Line 50[12] "),
    ],
)
def test_a_late_fault_names_its_place(save, name, last, message):
    top, line = LINES[name]
    with pytest.raises(UserError, match=message):
        list(read_texts(save(name, top + line.format(1) * 500 + last)))


def test_a_line_of_any_length_is_one_text(save):
    texts = ["word " * 500_000, "next"]
    assert [row.text for row in read_texts(save("a.txt", "\n".join(texts)))] == texts


@pytest.mark.parametrize("unit", ["1", "a1", " ", ".", '""'])
def test_no_reader_is_slow_on_a_huge_cell(save, unit):
    cell = f"{unit * 100_000}é"
    path = save("a.csv", f'"{cell}",a\nso good,b\nso bad,a\n')
    start = time.process_time()
    assert read_examples(path).texts[0] == cell.strip().replace('""', '"')
    for read in (has_labels, read_corpus, read_pairs, read_dictionary, read_concepts):
        with suppress(UserError):
            read(path)
    assert time.process_time() - start < 5  # a quadratic step would take minutes


def test_a_parquet_column_may_show_its_type_late(tmp_path):
    write_rows(tmp_path / "a.parquet", [{"text": None, "p": 1}] * 10_000 + [{"text": "a", "p": 0.5}])
    assert list(read_texts(tmp_path / "a.parquet", keep=["p"]))[-1] == TextRow("a", {"p": "0.5"})


def test_the_commas_of_one_long_text_are_not_columns(save):
    text = "word, " * 20_000 + "end"
    assert [row.text for row in read_texts(save("a.csv", f"{text}\nso good\n"))] == [text, "so good"]
    with pytest.raises(UserError, match="over 16,384 fields"):
        read_examples(save("b.csv", f"text,label\n{text},a\nso good,b\n"))
