import gzip
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wordzoo.errors import UserError
from wordzoo.vectors import read_vectors

WORDS = ["the", "café", "no\xa0break", "2", "你好"]
MATRIX = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)


def as_text(words, matrix, header=True, end="\n"):
    lines = [f"{len(words)} {matrix.shape[1]}"] * header
    lines += [" ".join([word, *map(str, row)]) for word, row in zip(words, matrix, strict=True)]
    return "".join(line + end for line in lines).encode()


def as_binary(words, matrix, end=b"\n"):
    rows = (word.encode() + b" " + row.tobytes() + end for word, row in zip(words, matrix, strict=True))
    return f"{len(words)} {matrix.shape[1]}\n".encode() + b"".join(rows)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "vectors"

    def save_and_read(content, only=None):
        path.write_bytes(content)
        return read_vectors(path, only)

    return save_and_read


FORMATS = {
    "word2vec text": as_text(WORDS, MATRIX),
    "glove": as_text(WORDS, MATRIX, header=False),
    "fasttext": as_text(WORDS, MATRIX, end=" \n"),
    "windows": b"\xef\xbb\xbf" + as_text(WORDS, MATRIX, end="\r\n") + b"\r\n",
    "powershell": as_text(WORDS, MATRIX, end="\r\n").decode().encode("utf-16"),
    "old mac": as_text(WORDS, MATRIX, end="\r"),
    "binary": as_binary(WORDS, MATRIX),
    "binary without line feeds": as_binary(WORDS, MATRIX, end=b""),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("name", FORMATS)
def test_formats(read, name, pack):
    vectors = read(pack(FORMATS[name]))
    assert vectors.words == WORDS
    np.testing.assert_array_equal(vectors.matrix, MATRIX)
    chosen = read(pack(FORMATS[name]), lambda word: word == "café")
    assert (len(chosen), "the" in chosen) == (1, False)
    np.testing.assert_array_equal(chosen["café"], MATRIX[1])
    assert read(pack(FORMATS[name]), lambda _: False).matrix.shape == (0, 3)


@pytest.mark.parametrize("header", [True, False])
def test_tokens_with_spaces(read, header):
    words = ["new york", ". . .", "route 66", " ", "a\x85b"]
    vectors = read(as_text(words, MATRIX, header))
    assert vectors.words == words
    np.testing.assert_array_equal(vectors.matrix, MATRIX)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(2, 2000), st.integers(1, 40), st.sampled_from([as_text, as_binary]))
def test_any_shape_comes_back(read, count, dimension, write):
    matrix = np.random.default_rng(count).normal(size=(count, dimension)).astype(np.float32)
    np.testing.assert_array_equal(read(write([f"w{row}" for row in range(count)], matrix)).matrix, matrix)


def test_a_repeated_word_keeps_its_first_vector(read, caplog):
    assert read(b"a 1 2\nb 3 4\na 5 6\n").matrix.tolist() == [[1, 2], [3, 4]]
    assert "1 repeated" in caplog.text


def test_words_in_another_encoding_are_reported(read, caplog):
    assert read(b"caf\xe9 1 2\nb 3 4\n").words == ["caf\ufffd", "b"]
    assert "1 word(s)" in caplog.text


def test_unwanted_words_take_no_memory(read):
    content = as_binary([f"w{row}" for row in range(20_000)], np.ones((20_000, 100), np.float32))
    tracemalloc.start()
    read(content, lambda word: word == "w7")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(content) / 10


BAD_FILES = {
    "does not start like": b"",
    "middle of a vector": FORMATS["binary"][:-5],
    "holds 1 vectors, but its first line promises 2": b"2 2\na 1.0 2.0\n",
    "Line 2 .* 2 numbers": b"a 1.0 2.0\nb 1.0\n",
    "Line 3 .* 2 numbers": b"2 2\na 1.0 2.0\nb 1.0 2.0 3.0\n",
    "Line 2 .* not a number": b"a 1.0 2.0\nb 1.0 x\n",
    "'b' .* not finite": b"a 1.0 2.0\nb 1.0 nan\n",
    "damaged gzip": gzip.compress(FORMATS["glove"])[:-12],
    "pickle": b"\x80\x04anything",
    "NumPy array": b"\x93NUMPY\x01",
    "give its .vec file": b"\xba\x16\x4f\x2f\x0c",
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(read, message):
    with pytest.raises(UserError, match=message):
        read(BAD_FILES[message])


def test_a_missing_file(tmp_path):
    with pytest.raises(UserError, match="Cannot read"):
        read_vectors(tmp_path / "none.vec")
