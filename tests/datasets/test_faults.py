import gc
import hashlib
import io
import os
import pickle
import resource
import stat
import tarfile
import threading
import time
import zipfile
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from wordzoo.datasets import ReadOptions, read_corpus, read_examples, read_lexicon, write_rows
from wordzoo.errors import UserError
from wordzoo.vectors import read_vectors

CONTENT = b"Web;Ein Text\n" * 2000
DOWNLOADING = ReadOptions(manual_dir=None)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fault = self.server.fault
        if fault in ("404", "503"):
            self.send_error(int(fault))
        elif fault == "silent":
            time.sleep(0.5)
        else:
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"cut": CONTENT[:13_000], "corrupt": CONTENT.upper()}.get(fault, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """The source of gnad10k. Its port is taken, but refuses connections until `listen`."""
    from wordzoo.datasets.builders.news import WordzooGnad10k

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False) as server:
        server.server_bind()
        kind = type(next(iter(WordzooGnad10k.url_infos.values())))
        info = kind(size=len(CONTENT), checksum=hashlib.sha256(CONTENT).hexdigest(), filename="test.csv")
        monkeypatch.setattr(
            WordzooGnad10k, "url_infos", {f"http://127.0.0.1:{server.server_port}/test.csv": info}
        )
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)

        def listen(fault):
            server.fault = fault
            if not thread.is_alive():
                server.server_activate()
                thread.start()

        server.listen = listen
        yield server
        if thread.is_alive():
            server.shutdown()


@contextmanager
def refused(message):
    with pytest.raises(UserError, match=message) as caught:
        yield
    assert "\n" not in str(caught.value) and ". " not in str(caught.value)


@contextmanager
def full_disk(room):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("404", "answered 404"),
        ("503", "answered 503"),
        ("refused", "could not be reached"),
        ("silent", "did not answer"),
        ("cut", "broke part of the way"),
        ("corrupt", "checksum"),
    ],
)
def test_a_failed_download_is_quick_and_does_not_spoil_the_next(server, monkeypatch, fault, message):
    from wordzoo.datasets.builders.offline import downloader

    assert downloader._open_with_requests.keywords["timeout"] <= 30
    if fault != "refused":
        server.listen(fault)
    start = time.monotonic()
    with monkeypatch.context() as patch, refused(message):
        if fault == "silent":
            patch.setattr(
                downloader, "_open_with_requests", partial(downloader._open_with_requests, timeout=0.1)
            )
        read_examples("gnad10k", DOWNLOADING)
    assert time.monotonic() - start < 15
    server.listen(None)
    assert len(read_examples("gnad10k", DOWNLOADING)) == 2000


@pytest.mark.parametrize("share", [0.1, 0.5, 1], ids=["download", "records", "last byte"])
def test_a_full_disk_while_preparing_leaves_no_half_set(server, tmp_path, monkeypatch, share):
    server.listen(None)
    read_examples("gnad10k", DOWNLOADING)
    (records,) = tmp_path.rglob("*.tfrecord*")
    monkeypatch.setenv("TFDS_DATA_DIR", str(tmp_path / "full"))
    with (
        refused("Could not prepare gnad10k .*File too large"),
        full_disk(int(share * records.stat().st_size) - 1),
    ):
        read_examples("gnad10k", DOWNLOADING)
    assert len(read_examples("gnad10k", DOWNLOADING)) == 2000


def test_a_damaged_prepared_set_says_what_to_remove(save, local, tmp_path):
    save("gnad10k/test.csv", CONTENT)
    read_examples("gnad10k", local)
    (records,) = tmp_path.rglob("*.tfrecord*")
    os.truncate(records, 1001)
    with refused("damaged: remove it"):
        read_examples("gnad10k", local)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("count", [20, 2000])
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx", ".parquet"])
def test_a_full_disk_leaves_the_earlier_output(save, tmp_path, suffix, count):
    path = save(f"out{suffix}", "old")
    rows = [{"text": np.random.default_rng(row).bytes(100).hex()} for row in range(count)]
    with refused("Cannot write .*out.*: File too large"), full_disk(3000):
        write_rows(path, rows)
    gc.collect(1)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_disk_that_fills_at_the_last_byte_of_a_sheet(tmp_path):
    path, rows = tmp_path / "out.xlsx", [{"text": "so good"}] * 300
    write_rows(path, rows)
    earlier = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        size = archive.getinfo("xl/worksheets/sheet1.xml").file_size
    with refused("Cannot write"), full_disk(size - 1):
        write_rows(path, rows)
    assert path.read_bytes() == earlier


def tar_with(name, link, kind=tarfile.SYMTYPE):
    stream, member = io.BytesIO(), tarfile.TarInfo(name)
    if link:
        member.type, member.linkname = kind, link
    with tarfile.open(fileobj=stream, mode="w") as archive:
        archive.addfile(member)
    return stream.getvalue()


def zip_with(name, link):
    stream, member = io.BytesIO(), zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK if link else stat.S_IFREG) << 16
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(member, link)
    return stream.getvalue()


@pytest.mark.parametrize("pack", [tar_with, partial(tar_with, kind=tarfile.LNKTYPE), zip_with])
@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("a/../../tech/1.txt", ""),
        ("..\\tech\\1.txt", ""),
        ("{}/tech/1.txt", ""),
        ("tech/1.txt", "../../private.txt"),
        ("tech/1.txt", "{}/private.txt"),
    ],
)
def test_an_archive_that_points_outside_is_refused(save, local, tmp_path, pack, name, link):
    private = save("private.txt", "mine")
    save("bbc_news/news.tar", pack(name.format(tmp_path), link.format(tmp_path)))
    with refused("points outside the archive"):
        read_examples("bbc_news", local)
    assert list(tmp_path.rglob("*.txt")) == [private]


@pytest.mark.parametrize("read", [read_vectors, read_examples, read_corpus, read_lexicon])
@pytest.mark.parametrize("name", ["a.pkl", "a.npy", "a.bin", "a.csv", "a.parquet", "a.xlsx", "a.json"])
def test_no_reader_runs_a_pickle(save, tmp_path, read, name):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    path = save(name, pickle.dumps(Trap()))
    if name == "a.npy":
        np.save(path, np.array([Trap()]))
    with suppress(UserError):
        read(path)
    assert not (tmp_path / "ran").exists()
