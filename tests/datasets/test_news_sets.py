import gzip
import json
import pickle
import zipfile

import numpy as np
import pytest

from wordzoo.datasets import read_examples
from wordzoo.errors import UserError

WORDS = ["</s>", "grün", ".", "wahl", "kultur", "neue", "wahl"]
RELEASE = {"X_ids": [[[1, 3], [], [5, 6, 2]], [[4]]], "Y_ids": [[0, 1], [[4]]], "label_ids": ["5_3", "4"]}


def test_bbc_news(save, local):
    with zipfile.ZipFile(save("bbc_news/any.zip", ""), "w") as archive:
        archive.writestr("bbc/tech/001.txt", "Chips\n\nCost £5.\n")
        archive.writestr("bbc/sport/001.txt", b"Won \xa35")
        archive.writestr("bbc/README.TXT", "About")
    examples = read_examples("bbc_news", local)
    assert (examples.texts, examples.labels) == (["Won £5", "Chips\n\nCost £5."], [("sport",), ("tech",)])


def test_gnad10k(save, local):
    save("gnad10k/test.csv", "Web;'Eins; geht''s?'\nSport;\"Tor\" in Köln\n")
    examples = read_examples("gnad10k", local)
    assert (examples.texts, examples.labels) == (["Eins; geht's?", '"Tor" in Köln'], [("Web",), ("Sport",)])


def save_release(save, release):
    for folder in ("train", "dev", "test"):
        save(f"deutsche_welle/{folder}/german.json", json.dumps(release))


@pytest.mark.parametrize(
    ("name", "content"),
    [("german.txt", "\n".join(WORDS)), ("german.pkl.gz", gzip.compress(pickle.dumps((WORDS, np.eye(7)), 2)))],
    ids=["list", "pickle"],
)
def test_deutsche_welle(save, local, name, content):
    save_release(save, RELEASE)
    save(f"deutsche_welle/word_vectors/{name}", content)
    examples = read_examples("deutsche_welle/de", local, "validation")
    assert examples.texts == ["grün wahl\n\nneue wahl .", "kultur"]
    assert examples.labels == [("neue wahl", "kultur"), ("kultur",)]
    assert examples.multi_label


@pytest.mark.parametrize(
    ("change", "message"),
    [({"X_ids": [[[-1]], [[0]]]}, "uses word -1"), ({"Y_ids": [[0], [2]]}, "matching X_ids")],
)
def test_a_release_that_does_not_fit_is_refused(save, local, change, message):
    save_release(save, RELEASE | change)
    save("deutsche_welle/word_vectors/german.txt", "\n".join(WORDS))
    with pytest.raises(UserError, match=message):
        read_examples("deutsche_welle/de", local)


@pytest.mark.parametrize("protocol", range(6))
def test_a_pickled_vocabulary_is_read_but_not_run(save, tmp_path, protocol):
    from wordzoo.datasets.builders.deutsche_welle import pickled_words

    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    words = WORDS + [f"w{number}" for number in range(1200)]
    for vectors in (Trap(), np.eye(2), [np.ones(2)], [[0.5]]):
        assert pickled_words(save("words.pkl", pickle.dumps([words, vectors], protocol))) == words
    with pytest.raises(UserError, match="does not start with a list of words"):
        pickled_words(save("words.pkl", pickle.dumps(Trap(), protocol)))
    assert not (tmp_path / "ran").exists()
