import csv
import gzip
import io
import json
import subprocess
import sys

import numpy as np
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wordzoo.datasets import ReadOptions, read_examples, splits_of
from wordzoo.errors import UserError
from wordzoo.files import decode

ROWS = [
    ("Un café très bon, vraiment", "NA"),
    ('He said "never again"; we left', "007"),
    ("It’s two lines\nof praise", "NA"),
    ("'Fine' is the word", "007"),
]
quick = settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def as_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def pairs(examples):
    return [(text, *labels) for text, labels in zip(examples.texts, examples.labels, strict=True)]


CLEAN = as_csv([("text", "label"), *ROWS])
SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "cr": CLEAN.replace("\r\n", "\n").replace("\n", "\r"),
    "semicolons": as_csv([("TEXT", " Label"), *ROWS], delimiter=";"),
    "tabs": as_csv([("text", "label"), *ROWS], delimiter="\t"),
    "single quotes": as_csv([row[::-1] for row in ROWS], delimiter=";", quotechar="'"),
    "no header": as_csv(ROWS),
    "no header, numbered": as_csv([(number, *row) for number, row in enumerate(ROWS)]),
    "title": "Reviews\r\n\r\n" + CLEAN,
    "export notes": "Exported by,shop\r\nOn,2020-01-02\r\n" + CLEAN,
    "blank rows": CLEAN.replace("\r\n", "\r\n,\r\n\r\n"),
    "spare columns": as_csv(
        [("", "v1", "v2", "", ""), *[(n, b, a, "", "x") for n, (a, b) in enumerate(ROWS)]]
    ),
    "unfamiliar names": as_csv([("user_id", "Meinung", "Urteil"), *[("u1", *row) for row in ROWS]]),
    "repeated header": as_csv([("text", "label"), *ROWS[:2], ("text", "label"), *ROWS[2:]]),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_csv_reads_the_same_however_it_is_saved(save, form):
    assert pairs(read_examples(save("data.csv", SAVED_AS[form]))) == ROWS


@quick
@given(
    texts=st.lists(
        st.text("ab é,;|'\"\t\n", max_size=30).map("some {} words".format), min_size=1, max_size=8
    ),
    separator=st.sampled_from(",;\t|"),
)
def test_whatever_a_csv_writer_writes_comes_back(save, texts, separator):
    rows = [(text, "xy"[number % 2]) for number, text in enumerate(texts)]
    assert (
        pairs(read_examples(save("data.csv", as_csv([("text", "label"), *rows], delimiter=separator))))
        == rows
    )


@quick
@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cf"])))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode(), "text") == text


@pytest.mark.parametrize("text", ["naïve", "El niño está aquí", "“£5” – ok", "Grüße", "€5", "très"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_short_western_files(text, encoding):
    assert decode(f"text,label\n{text},a".encode(encoding), "file") == f"text,label\n{text},a"


def test_another_encoding_can_be_named(save):
    path = save("data.csv", "text,label\nОчень хороший фильм мне понравился,да\n".encode("cp1251"))
    with pytest.raises(UserError, match="--encoding"):
        read_examples(path)
    assert read_examples(path, ReadOptions(encoding="cp1251")).labels == [("да",)]


def test_tsv_without_quoting_keeps_its_quotes(save):
    rows = [("plain words", "a")] * 400 + [('"Great" it is not', "b"), ('"Never closed', "a"), ("last", "b")]
    path = save("data.tsv", "text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in rows))
    assert pairs(read_examples(path)) == rows


def test_a_huge_field_is_whole(save):
    text = "word, " * 100_000 + "end"
    assert read_examples(save("data.csv", as_csv([("text", "label"), (text, "a")]))).texts == [text]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,label\nfine,a\n"open,b\nlost,a\n', "line 3 .* unclosed"),
        ("a.csv", 'text,label\n"open,b\nlost,a\n"next, one",a\n', "line 2 .* unclosed"),
        ("a.csv", "text,label\nfine,a\none, two,b\nfine,a\n", "Row 3 .* 3 fields"),
        ("a.csv", "", "no rows"),
        ("a.csv", "text,label\n", "no rows"),
        ("a.csv", "text,label\nsome words,\n", "no usable rows: 1 with no label"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "truncated"),
        ("a.jsonl", '{"text": "a", "label": "b"}\n{"text": \n', "Line 2"),
        ("a.jsonl", "3\n", "not an object"),
        ("a.xlsx", "no sheet", "not a readable spreadsheet"),
        ("a.parquet", "no table", "not a readable Parquet"),
        ("a.pkl", "", "Cannot read .pkl"),
        ("a.txt", "u\t\tp\t\t3\t\tfine\nbroken\n", "Line 2"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_cause(save, name, content, message):
    with pytest.raises(UserError, match=message):
        read_examples(save(name, content))


def test_skipped_rows_are_counted(save, caplog):
    examples = read_examples(save("data.csv", "text,label\none,a\n,b\ntwo,\nthree\nfour,b\n"))
    assert pairs(examples) == [("one", "a"), ("four", "b")]
    assert "Skipped 3 of 5 rows" in caplog.text
    assert "1 with no text and 2 with no label" in caplog.text


def test_json_values_come_back_as_written(save):
    lines = '{"text": ["A.", "B."], "m": {"y": 1.50}}\n\n{"text": "C\u2028D", "m": {"y": true}}\n'
    examples = read_examples(save("data.jsonl", lines), ReadOptions(label_column=("m.y",)))
    assert pairs(examples) == [("A.\n\nB.", "1.50"), ("C\u2028D", "true")]


def test_json_array(save):
    records = [{"text": text, "label": label} for text, label in ROWS]
    assert pairs(read_examples(save("data.json", json.dumps(records, indent=2)))) == ROWS


def test_excel(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("rows")
    for row in [["A title"], [], ["Review", "Stars"], ["so good", 1], ["so bad", "007"], ["fair", 2.5]]:
        sheet.append(row)
    book.save(tmp_path / "data.xlsx")
    assert pairs(read_examples(tmp_path / "data.xlsx")) == [
        ("so good", "1"),
        ("so bad", "007"),
        ("fair", "2.5"),
    ]
    assert "Reading sheet rows" in caplog.text


def test_parquet_lists_are_several_labels(tmp_path):
    table = pyarrow.table({"text": ["one", "two", "three"], "tags": [["a", "b"], [], None]})
    pyarrow.parquet.write_table(table, tmp_path / "data.parquet")
    examples = read_examples(tmp_path / "data.parquet")
    assert examples.multi_label
    assert pairs(examples) == [("one", "a", "b"), ("two",)]


def test_fasttext(save):
    single = read_examples(save("one.txt", "__label__a so, so\nfine __label__b\n"))
    assert (pairs(single), single.multi_label) == ([("so, so", "a"), ("fine", "b")], False)
    several = read_examples(save("several.train", "__label__a __label__b one\n__label__b two\n"))
    assert (pairs(several), several.multi_label) == ([("one", "a", "b"), ("two", "b")], True)


def test_tang_format(save):
    examples = read_examples(save("yelp.ss", 'u1\t\tp1\t\t4\t\t" good . <sssss> very good .\n'))
    assert pairs(examples) == [('" good .\n\nvery good .', "4")]
    rated = read_examples(save("rated", "u\t\tp\t\t7 9\t\tone .<ssssss>two .\n"))
    np.testing.assert_array_equal(rated.ratings, [[7, 9]])


def test_folder_per_label(save, tmp_path):
    save("set/README", "about")
    save("set/007/.DS_Store", b"\x00\x81")
    save("set/007/a.txt", "très bon".encode("cp1252"))
    save("set/NA/deep/b.txt.gz", gzip.compress(b"bad\r\nsoup\r\n"))
    assert pairs(read_examples(tmp_path / "set")) == [("très bon", "007"), ("bad\nsoup", "NA")]


def test_split_folders_are_not_labels(save, tmp_path):
    save("set/train/a/1.txt", "one")
    save("set/test/a/1.txt", "two")
    with pytest.raises(UserError, match="splits, not labels"):
        read_examples(tmp_path / "set")


def test_a_path_wins_over_a_name(save, tmp_path, monkeypatch):
    assert splits_of("imdb") == ("train", "test")
    with pytest.raises(UserError, match="did you mean imdb"):
        read_examples("IMDB_")
    monkeypatch.chdir(tmp_path)
    save("imdb", CLEAN)
    assert (pairs(read_examples("imdb")), splits_of("imdb")) == (ROWS, ())


def test_reading_a_file_imports_nothing_heavy(save):
    script = (
        "import sys, wordzoo.vectors, wordzoo.datasets as data; data.read_examples(sys.argv[1]); "
        "assert not {'tensorflow', 'tensorflow_datasets', 'pandas'} & set(sys.modules)"
    )
    table = save("data.parquet", "")
    pyarrow.parquet.write_table(pyarrow.table({"text": ["one"], "label": [1]}), table)
    for path in (save("data.csv", CLEAN), table):
        subprocess.run([sys.executable, "-c", script, path], check=True)
