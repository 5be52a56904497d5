import csv
import gzip
import io
import json
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wordzoo.datasets import ReadOptions, is_parallel, read_examples, read_pairs, read_texts
from wordzoo.errors import UserError
from wordzoo.pairs import Pairs

ROWS = [("Go.", "Geh!"), ("Yes, it is red.", "Ja, es ist rot."), ("We sell tea", "Wir verkaufen Tee")]
ENGLISH, GERMAN = map(list, zip(*ROWS, strict=True))
CREDIT = "CC-BY 2.0 (France) Attribution: example.org #{} (someone)"
quick = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def lines(texts, end="\n"):
    return "".join(text + end for text in texts)


def tsv(rows):
    return lines(map("\t".join, rows))


def written(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def rows_of(source, **options):
    pairs, _ = read_pairs(source, ReadOptions(**options))
    return list(zip(pairs.sources, pairs.targets, strict=True))


def test_parallel_files(save):
    first, second = (
        save("a,b.eng", lines(ENGLISH, "\r\n")),
        save("c,d.de.gz", gzip.compress(lines(GERMAN).encode())),
    )
    for source in (f"{first},{second}", f"{first}, {second}", (first, second), [str(first), str(second)]):
        assert is_parallel(source)
        assert read_pairs(source) == (Pairs(ENGLISH, GERMAN, ("en", "de")), ReadOptions())
    assert [row.text for row in read_texts(f"{first},{second}")] == ENGLISH
    with pytest.raises(UserError, match="holds translations"):
        read_examples(f"{first},{second}")
    with pytest.raises(UserError, match="is in en, but --language says de"):
        rows_of((first, second), language="de")


def test_a_name_with_a_comma_is_one_file(save, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("a", "one"), save("b", "eins"), save("a,b", tsv(ROWS))
    assert (is_parallel("a,b"), is_parallel("a,c"), rows_of("a,b")) == (False, False, ROWS)
    assert read_pairs("b,a", ReadOptions(language="German"))[0] == Pairs(["eins"], ["one"], ("de", ""))


@pytest.mark.parametrize("inside", ["\r", "\x85", "\u2028", "\x0c"])
def test_only_a_line_feed_ends_a_line(save, inside):
    rows = [(f"one{inside}two", "eins"), *ROWS, ("three", f"drei{inside}vier")]
    files = [save(name, lines(side)) for name, side in zip("ab", zip(*rows, strict=True), strict=True)]
    assert rows_of(files) == rows
    assert rows_of(save("pairs.tsv", tsv(rows))) == rows
    assert rows_of(save("pairs.csv", lines(map(";".join, rows), "\r\n"))) == rows
    assert rows_of(save("quoted.csv", written(rows))) == rows


def test_a_blank_drops_its_pair_and_is_counted(save, caplog):
    rows = [("lone", ""), ROWS[0], (" ", "allein"), ROWS[1], ("last", "\xa0")]
    files = [save(name, lines(side)) for name, side in zip("ab", zip(*rows, strict=True), strict=True)]
    for source in (files, save("pairs.tsv", tsv(rows)), rows):
        caplog.clear()
        assert rows_of(source) == ROWS[:2]
        assert "Dropped 3 of 5 pairs" in caplog.text


TABLES = {
    "bare.tsv": tsv(ROWS),
    "bare.csv": written(ROWS),
    "bare.txt": lines(map(" ||| ".join, ROWS)),
    "utf16.txt": tsv(ROWS).encode("utf-16"),
    "codes.tsv": tsv([("en", "de"), *ROWS]),
    "regions.csv": written([("en-US", "de_DE"), *ROWS], delimiter=";"),
    "names.csv": written([("English words/sentences", "German (Germany)"), *ROWS]),
    "roles.tsv": tsv([("Target", "Source"), *(row[::-1] for row in ROWS)]),
    "both.tsv": tsv([("tgt_de", "src_en"), *(row[::-1] for row in ROWS)]),
    "translation.csv": written([("text", "translation", "comment"), *((*row, "Looks fine") for row in ROWS)]),
    "numbered.csv": written([("col1", "col2"), *ROWS]),
    "pandas.csv": pd.DataFrame(ROWS).to_csv(),
    "title.csv": "My sentences\r\n\r\n" + written([("English", "German"), *ROWS]),
    "notes.csv": "Exported by,shop\r\n" + written([("English", "German"), *ROWS]),
    "repeat.tsv": tsv([("en", "de"), ROWS[0], ("en", "de"), *ROWS[1:]]),
    "tatoeba.txt": tsv((*row, CREDIT.format(n)) for n, row in enumerate(ROWS)),
    "ids.tsv": tsv((str(n), english, f"s{n}", german, "0.9") for n, (english, german) in enumerate(ROWS)),
    "tagged.tsv": tsv(("eng", "deu", *row) for row in ROWS),
    "unfamiliar.csv": written([("Nr.", "Vorlage", "Fassung"), *((n, *row) for n, row in enumerate(ROWS))]),
    "provenance.csv": written(
        [("No.", "source", "en", "de"), *((n, f"Book {n}", *r) for n, r in enumerate(ROWS))]
    ),
    "all quoted.tsv": written(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "first lacks a key.jsonl": lines(
        map(json.dumps, [{"de": "Nur"}, *({"en": e, "de": g} for e, g in ROWS)])
    ),
    "nested.jsonl": lines(json.dumps({"id": e, "translation": {"en": e, "de": g}}) for e, g in ROWS),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_reads_the_same_however_it_is_laid_out(save, name):
    assert rows_of(save(name, TABLES[name])) == ROWS


@pytest.mark.parametrize(
    "first",
    [
        ("Hi", "Hallo"),
        ("No", "Ne"),
        ("it", "es"),
        ("cat", "kat"),
        ("English", "Englisch"),
        ("Source", "Quelle"),
        ("text", "Text"),
        ("question", "Frage"),
        ("It is", "Es ist"),
        ("Step 1", "Schritt 1"),
        ("12", "12"),
    ],
)
def test_a_first_pair_is_not_taken_for_a_header(save, first):
    rows = [first, ("dog", "Hund"), ("it", "de"), ("hound", "Hund")]
    assert rows_of(save("words.tsv", tsv(rows))) == rows
    assert rows_of(save("words.tsv", tsv([("en", "de"), *rows]))) == rows


@pytest.mark.parametrize(
    "quoted",
    [
        [('"Stop."', '"Halt."')],
        [('"Stop," he said.', "„Halt“, sagte er.")],
        [('"It opens here', "Hier beginnt es"), ('and closes here."', "und endet hier.")],
        [('"Never closed', "Nie geschlossen")],
        [('"One cell', 'zwei Zellen"')],
    ],
)
def test_quotes_in_an_unquoted_tsv_stay_text(save, quoted):
    assert rows_of(save("pairs.tsv", tsv([*quoted, *ROWS]))) == [*quoted, *ROWS]


@quick
@given(
    rows=st.lists(
        st.tuples(*[st.text("a é,;|'\"\r\x85", max_size=12).map("x {} y.".format)] * 2), min_size=1
    ),
    separator=st.sampled_from(",;\t"),
)
def test_tables_come_back_whether_quoted_or_not(save, rows, separator):
    rows = [("en", "de"), *rows]
    assert rows_of(save("pairs.txt", written(rows, delimiter=separator))) == rows[1:]
    assert rows_of(save("pairs.txt", tsv(rows))) == rows[1:]


def test_excel_and_parquet(tmp_path):
    book = openpyxl.Workbook()
    for row in [("text", "Text"), *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "pairs.xlsx")
    assert rows_of(tmp_path / "pairs.xlsx") == [("text", "Text"), *ROWS]
    pd.DataFrame({"translation": [{"de": g, "en": e} for e, g in ROWS]}).to_parquet(
        tmp_path / "pairs.parquet"
    )
    pairs, read = read_pairs(tmp_path / "pairs.parquet", ReadOptions(language="en"))
    assert pairs == Pairs(ENGLISH, GERMAN, ("en", "de"))
    assert (read.text_column, read.label_column) == (("translation.en",), ("translation.de",))


def test_choosing_among_three_languages(save):
    path = save("three.tsv", tsv([("German", "fr", "en"), *((g, "Oui.", e) for e, g in ROWS)]))
    with pytest.raises(UserError, match="languages de, fr, en: choose with --language and --target_language"):
        rows_of(path)
    with pytest.raises(UserError, match=r"no text in es \(--target_language\), only in: de, fr, en"):
        rows_of(path, language="en", target_language="es")
    with pytest.raises(UserError, match="both source and target"):
        rows_of(path, language="en", target_language="eng")
    assert rows_of(path, language="EN", target_language="de") == ROWS
    assert rows_of(path, text_column=("3",), label_column=("german",)) == ROWS
    assert rows_of(path, preferred_text=("English",), preferred_label=("de",)) == ROWS
    assert rows_of(path, text_column=("en",), preferred_text=("fr",), preferred_label=("German",)) == ROWS


def test_named_columns_make_a_header(save):
    path = save("pairs.tsv", tsv([("alt", "neu"), *ROWS]))
    assert rows_of(path, label_column=("neu",)) == ROWS
    assert rows_of(path, preferred_text=("alt",), preferred_label=("neu",)) == ROWS
    assert read_pairs(path, ReadOptions(language="alt", target_language="neu"))[0].languages == ("alt", "neu")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.en": "1\n2\n3\n", "a.de": "1\n2"}, r"a\.en has 3 lines and a\.de has 2"),
        ({"a.en": "", "a.de": ""}, "no pairs"),
        ({"a.en": "one\n\n", "a.de": "\nzwei\n"}, "no pairs"),
        ({"a.en": "one\n", "a.de": None}, "no file named 'a.de'"),
        ({"a.en": "one\rtwo\r", "a.de": "eins\rzwei\r"}, "only CR"),
        ({"a.tsv": tsv(ROWS), "b.tsv": tsv(ROWS)}, "not plain lines"),
        ({"a.en": "Yes, it is.\nNo, it is not.\n"}, "one side of a corpus"),
        ({"a.txt": "one\ntwo\n"}, "no source and target"),
        ({"a.tsv": "7\tseven\n8\teight\n"}, "no source and target"),
        ({"a.tsv": "en\tde\n"}, "no pairs"),
        ({"a.tsv": tsv([*ROWS, ("a", "stray", "tab")])}, "Row 4 .* 3 fields"),
        (
            {"a.tsv": tsv((*row, row[0] + "!") for row in ROWS)},
            "1, 2, 3: choose with --text_column and --label",
        ),
        ({".": None}, "is a folder"),
    ],
)
def test_mistakes(save, tmp_path, monkeypatch, files, message):
    monkeypatch.chdir(tmp_path)
    for name, content in files.items():
        if content is not None:
            save(name, content)
    with pytest.raises(UserError, match=message):
        read_pairs(",".join(files))


@pytest.mark.parametrize(
    "source",
    [
        Pairs(ENGLISH, GERMAN),
        ROWS,
        (ENGLISH, GERMAN),
        np.array(ROWS),
        {"target": GERMAN, "source": ENGLISH},
        [{"translation": {"en": english, "de": german}} for english, german in ROWS],
        pd.DataFrame([*ROWS, ("unfinished", None)]),
        pd.DataFrame({"id": [1, 2, 3], "translation": [{"en": e, "de": g} for e, g in ROWS]}),
    ],
)
def test_objects(source):
    assert rows_of(source) == ROWS


@pytest.mark.parametrize("columns", [(ENGLISH, GERMAN), {"translation": {"de": GERMAN, "en": ENGLISH}}])
def test_tf_data(columns):
    from wordzoo.runtime import tf

    dataset = tf.data.Dataset.from_tensor_slices(columns)
    assert rows_of(dataset, language="en") == rows_of(dataset.batch(2), language="en") == ROWS


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no pairs"),
        (Pairs([], []), "no pairs"),
        ((ENGLISH, GERMAN[:1]), "source has 3, target has 1"),
        (ENGLISH, "Item 1 .* \\(source, target\\)"),
        (tuple(ROWS[:2]), "pairs or sides"),
        (3, "int"),
    ],
)
def test_mistaken_objects(source, message):
    with pytest.raises(UserError, match=message):
        read_pairs(source)


def test_files_and_names_import_nothing_heavy(save):
    script = (
        "import sys, wordzoo.datasets as data; data.read_pairs(sys.argv[1]); "
        "assert data.is_parallel('multi30k/de-en') and data.splits_of('multi30k/de-en'); "
        "assert not {'tensorflow', 'tensorflow_datasets', 'pandas'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, save("pairs.tsv", tsv(ROWS))]).returncode == 0
