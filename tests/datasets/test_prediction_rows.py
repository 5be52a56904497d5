import io

import openpyxl
import pytest

from wordzoo.datasets import ReadOptions, TextRow, read_texts, write_rows
from wordzoo.errors import UserError


def texts(source, **options):
    return [row.text for row in read_texts(source, ReadOptions(**options))]


def test_a_row_out_per_row_in(save):
    path = save("new.csv", "ID,review\n007,so good\n008,\n009,so bad\n")
    assert list(read_texts(path, keep=["id"])) == [
        TextRow("so good", {"ID": "007"}),
        TextRow("", {"ID": "008"}),
        TextRow("so bad", {"ID": "009"}),
    ]
    assert texts(save("one.csv", 'text\n"so, so"\n\nfine; really\nok\n')) == [
        "so, so",
        "",
        "fine; really",
        "ok",
    ]
    assert texts(save("bare.csv", "good\nso bad\n")) == ["good", "so bad"]
    assert texts(save("none.csv", "id,text\n")) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_a_line_feed_ends_a_line(save, encoding):
    data = 'text\r\n\r\n"é, b\x85c\u2028d\re\nĊ last'.encode(encoding)
    expected = ["text", "", '"é, b\x85c\u2028d\re', "Ċ last"]
    assert texts(io.BytesIO(data)) == expected
    assert texts(save("lines.txt", data)) == expected


def test_carriage_returns_end_lines_where_nothing_else_does(save):
    data = b"one\r\rthree\r"
    assert texts(io.BytesIO(data)) == texts(save("mac.txt", data)) == ["one", "", "three"]


def test_a_stream_is_not_read_ahead_and_survives_bad_bytes(caplog):
    stream = io.BytesIO(b"one\nb\x81d\n")
    rows = read_texts(stream)
    assert (next(rows).text, stream.tell()) == ("one", 4)
    assert next(rows).text == "b\ufffdd"
    assert "not utf-8" in caplog.text


def test_a_windows_file_reads_the_same_through_a_pipe(save, caplog):
    data = "Schöne Grüße\r\nIt’s 5 € at the café\r\n".encode("cp1252")
    assert texts(io.BytesIO(data)) == texts(save("a.txt", data)) == ["Schöne Grüße", "It’s 5 € at the café"]
    assert "if 'Schöne' or 'Grüße' looks wrong" in caplog.text


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx", ".parquet"])
def test_written_rows_read_back(tmp_path, suffix):
    rows = [{"id": "007", "text": 'é, "b"\n\tc\x1b _x0041_', "p": 0.25}, {"id": "-1", "text": "", "p": 0.5}]
    path = tmp_path / f"out{suffix}"
    write_rows(path, iter(rows))
    assert list(read_texts(path, keep=["id", "p"])) == [
        TextRow(row["text"], {"id": row["id"], "p": str(row["p"])}) for row in rows
    ]
    write_rows(path, [])
    assert texts(path) == []
    assert list(tmp_path.iterdir()) == [path]


def test_text_is_never_a_formula(tmp_path):
    rows = [{"text": "=1+1", "labels": ["a", "b"]}]
    write_rows(tmp_path / "out.xlsx", rows)
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    write_rows(tmp_path / "out.csv", rows)
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == 'text,labels\n\'=1+1,"[""a"", ""b""]"\n'


def test_a_failed_write_leaves_the_old_file(save, tmp_path):
    path = save("out.xlsx", "old")
    with pytest.raises(UserError, match="too long for an Excel cell"):
        write_rows(path, [{"text": "x" * 40_000}])
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize(
    ("name", "message"), [("out.doc", "end it with .csv"), ("no/out.csv", "Cannot write")]
)
def test_a_bad_path_is_refused_before_any_row_is_taken(tmp_path, name, message):
    rows = iter([{"a": 1}])
    with pytest.raises(UserError, match=message):
        write_rows(tmp_path / name, rows)
    assert next(rows) == {"a": 1}
