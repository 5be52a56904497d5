"""Files as Windows, spreadsheets, pandas and chats leave them."""

import io
import json

import openpyxl
import pytest

from wordzoo.datasets import (
    ReadOptions,
    has_labels,
    read_concepts,
    read_corpus,
    read_dictionary,
    read_examples,
    read_lexicon,
    read_pairs,
    read_tagged,
    read_texts,
)
from wordzoo.errors import UserError

TEXTS, LABELS = ["Très bon café", "Cold soup", "A fine view"], ["pos", "neg", "pos"]
ROWS = list(zip(TEXTS, LABELS, strict=True))
CSV = "text,label\n" + "".join(f"{text},{label}\n" for text, label in ROWS)
RECORDS = [{"text": text, "label": label} for text, label in ROWS]


def workbook(rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


def texts(path):
    return [row.text for row in read_texts(path)]


FORMS = {
    "no_mark_le.csv": CSV.encode("utf-16-le"),
    "no_mark_be.csv": CSV.encode("utf-16-be"),
    "utf32.csv": CSV.encode("utf-32"),
    "joined.csv": "\ufeff" + CSV.replace("Cold", '\ufeff"text","label"\nCold') + "\x1a",
    "doubled_cr.csv": CSV.replace("\n", "\r\r\n"),
    "hint.csv": "sep=;\n" + CSV.replace(",", ";"),
    "fence.csv": f"```csv\n{CSV}```\n",
    "fence.txt": f"```\n{CSV}```",
    "notes.txt": "# Exported: 2015-04-08\n# Source: shop\n\n" + CSV,
    "many_notes.txt": "# note\n" * 12 + CSV.replace(",", ";"),
    "renamed.csv": workbook([("text", "label"), *ROWS]),
    "web_export.xls": CSV.replace(",", "\t"),
    "fence.json": f"```json\n{json.dumps(RECORDS)}\n```",
    "wrapped.json": json.dumps({"count": 3, "data": RECORDS}),
    "lists.json": json.dumps({"text": TEXTS, "label": LABELS}),
    "columns.json": json.dumps({"text": dict(enumerate(TEXTS)), "label": dict(enumerate(LABELS))}),
    "index.json": json.dumps(dict(enumerate(RECORDS))),
    "split.json": json.dumps({"columns": ["text", "label"], "index": [0, 1, 2], "data": ROWS}),
}


@pytest.mark.parametrize("name", FORMS)
def test_the_same_table(save, name):
    path = save(name, FORMS[name])
    examples = read_examples(path)
    assert (examples.texts, examples.labels) == (TEXTS, [(label,) for label in LABELS])
    assert has_labels(path)


@pytest.mark.parametrize(
    "top", ["text\n", "Review\n", "Report\n\ntext\n", "# On: 2020\n# By: me\ntext\n", "sep=;\ntext\n"]
)
def test_one_column_whose_commas_are_not_quoted(save, top):
    path = save("new.csv", top + 'So, so\nGood, warm\nFine\n"Cold; wet"\n')
    assert texts(path) == ["So, so", "Good, warm", "Fine", "Cold; wet"]


def test_a_title_above_a_table_is_no_column_name(save):
    assert read_examples(save("a.csv", "Reviews\n" + CSV.partition("\n")[2])).texts == TEXTS


def test_one_column_keeps_its_first_and_last_empty_text(save):
    assert texts(save("new.csv", 'text\n""\nfine\n""\n\n')) == ["", "fine", ""]


def test_a_quote_in_an_unquoted_tsv_swallows_no_row(save):
    path = save("a.tsv", 'text\tlabel\n"We left\ta\nat noon\tb\nfor good"\ta\n')
    assert read_examples(path).texts == ['"We left', "at noon", 'for good"']


def test_one_stray_byte_does_not_garble_a_utf8_file(save, caplog):
    path = save("a.txt", "Grüße\nSchön\n".encode() + b"caf\xe9\n")
    assert texts(path) == list(read_corpus(path)) == ["Grüße", "Schön", "café"]
    assert "Reading the bytes" in caplog.text


def test_an_accent_stored_apart_is_the_same_label(save):
    assert read_examples(save("a.csv", "text,label\none,café\ntwo,cafe\u0301\n")).labels == [("café",)] * 2


def test_half_an_emoji_in_json(save):
    assert texts(save("a.jsonl", '{"text": "cut \\ud83d"}\n')) == ["cut \ufffd"]


def test_one_json_record_stays_one_row(save):
    assert texts(save("a.json", '{"text": ["A.", "B."], "spans": [{"at": 1}, {"at": 2}]}')) == ["A.\n\nB."]


@pytest.mark.parametrize(
    ("content", "message"),
    [("[" * 100_000, "nested too deeply"), ('{\n"data": [\n{"text": oops}]}', "Line 3")],
    ids=["deep", "indented"],
)
def test_bad_json(save, content, message):
    with pytest.raises(UserError, match=message):
        read_examples(save("a.json", content))


def test_an_encoding_must_be_one_of_text():
    with pytest.raises(UserError, match="not a known text encoding"):
        list(read_texts(io.BytesIO(b"a\n"), ReadOptions(encoding="hex")))


def test_word_lists_as_json_mappings(save):
    assert read_lexicon(save("a.json", '{"dog": ["hound", "cur"], "cat": "puss"}')) == {
        "dog": ["hound", "cur"],
        "cat": ["puss"],
    }
    path = save("b.json", '{"dog": ["Hund", "Köter"], "cat": "Katze"}')
    assert read_dictionary(path) == [("dog", "Hund"), ("dog", "Köter"), ("cat", "Katze")]
    assert read_concepts(save("c.json", '{"tiny_dog": 0.5, "old_car": -1}')) == {
        "tiny dog": 0.5,
        "old car": -1,
    }


def test_blank_lines_after_one_parallel_file(save):
    first = save("a.en", "one\ntwo\n")
    assert read_pairs((first, save("a.de", "eins\nzwei\n\n \n")))[0].targets == ["eins", "zwei"]
    with pytest.raises(UserError, match="equally long"):
        read_pairs((first, save("b.de", "zwei\n\n\n")))


def test_joined_files_of_tagged_words(save):
    assert read_tagged(save("a.txt", "\ufeffGo O\n\n\ufeffJo PER\n\x1a")).words == [["Go"], ["Jo"]]


def test_the_lock_file_of_an_open_document_is_no_text(save, tmp_path):
    for name in ("a/1.txt", "a/~$1.txt", "b/2.txt"):
        save(f"set/{name}", name)
    assert read_examples(tmp_path / "set").texts == ["a/1.txt", "b/2.txt"]
