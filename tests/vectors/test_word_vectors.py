import gzip

import made_up
import numpy as np
import pytest
from google.protobuf import text_format
from tensorboard.plugins.projector import ProjectorConfig

from wordzoo import UserError
from wordzoo.vectors import WordVectors, read_vectors, write_projector, write_vectors
from wordzoo.vectors.scores import score_tests
from wordzoo.word_tests import Analogies, Similarities

ROYAL = WordVectors(
    ["man", "King", "woman", "queen", "new_york"],
    np.float32([[1, 0, 0], [2, 0, 2], [0, 1, 0], [0, 1, 1], [-1, -1, 0]]),
)


def test_neighbors_come_by_cosine_without_the_word_itself():
    assert [word for word, _ in ROYAL.neighbors("KING", 99)] == ["man", "queen", "woman", "new_york"]
    assert ROYAL.neighbors(np.array([0, 2, 0]), 1) == [("woman", 1.0)]
    assert ROYAL.similarity("man", "New York") == pytest.approx(-(0.5**0.5))
    assert ROYAL.analogy("man", "king", "woman", 1)[0][0] == "queen"


def test_scores_count_only_what_is_covered_and_say_how_much_that_is():
    questions = [
        ("Man", "king", "woman", "queen"),
        ("man", "king", "woman", "new york"),
        ("a", "b", "c", "d"),
    ]
    pairs = [("man", "king"), ("king", "queen"), ("man", "woman"), ("man", "zzz")]
    tests = [
        Analogies("a", questions, ["x", "y", "y"]),
        Similarities("s", pairs, [3, 1, 2, 9]),
        Similarities("none", pairs[3:], [1]),
    ]
    assert score_tests(ROYAL, tests)["sets"] == {
        "a": {"accuracy": 0.5, "coverage": 2 / 3, "sections": {"x": 1, "y": 0}},
        "s": {"spearman": pytest.approx(0.5), "coverage": 0.75},
        "none": {"spearman": None, "coverage": 0},
    }
    assert score_tests(ROYAL, [Analogies("a", questions[2:], ["y"])])["sets"]["a"]["accuracy"] is None


@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.BIN", "v.bin.gz", "v.txt.gz"])
def test_files_give_every_number_back(name, tmp_path):
    vectors = made_up.random_vectors(["straße", "很好", "route 66", "3.5"])
    write_vectors(vectors, tmp_path / name)
    again = read_vectors(tmp_path / name)
    assert again.words == ["straße", "很好", "route_66", "3.5"]
    np.testing.assert_array_equal(again.matrix, vectors.matrix)


def test_the_layouts_are_word2vecs(tmp_path):
    vectors = WordVectors(["a"], np.float32([[1, -0.5]]))
    for name in ("v.txt", "v.bin.gz"):
        write_vectors(vectors, tmp_path / name)
    assert (tmp_path / "v.txt").read_bytes() == b"1 2\na 1 -0.5\n"
    assert gzip.decompress((tmp_path / "v.bin.gz").read_bytes()) == b"1 2\na \0\0\x80\x3f\0\0\0\xbf\n"
    with pytest.raises(UserError, match="spaces and underscores"):
        write_vectors(made_up.random_vectors(["a b", "a_b"]), tmp_path / "v.txt")


def test_tensorboard_reads_the_projector_files(tmp_path):
    write_projector(ROYAL, tmp_path)
    (entry,) = text_format.Parse(
        (tmp_path / "projector_config.pbtxt").read_text(), ProjectorConfig()
    ).embeddings
    np.testing.assert_array_equal(np.loadtxt(tmp_path / entry.tensor_path, delimiter="\t"), ROYAL.matrix)
    assert (tmp_path / entry.metadata_path).read_text().split() == ROYAL.words


@pytest.mark.parametrize("count", [1, 2, 10, 200])
def test_the_nearest_of_many_words_are_those_of_a_full_sort(count):
    matrix = np.random.default_rng(0).normal(size=(9001, 8)).astype(np.float32)
    vectors, queries = WordVectors([""] * len(matrix), matrix), matrix[-500:]
    expected = -np.sort(-vectors.units[-500:] @ vectors.units.T)[:, :count]
    rows, cosines = vectors.nearest(queries, count)
    np.testing.assert_allclose(cosines, expected, atol=1e-5)
    assert rows[:, 0].tolist() == list(range(8501, 9001))
