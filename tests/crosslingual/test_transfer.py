"""Labels in one language, predictions in another."""

import csv
import json

import commands
import contracts
import made_up
import numpy as np
import pytest
from made_up import foreign

import wordzoo
from wordzoo.examples import Examples
from wordzoo.vectors import WordVectors, write_vectors

WORDS = [word for theme in made_up.THEMES for word in theme]
VECTORS = made_up.aligned_vectors(WORDS)
NEURAL = [name for name in made_up.CLASSIFIERS if name not in ("auto", "nbsvm")]


def labelled(count, language=None, seed=0):
    texts = [foreign(text, language) if language else text for text in made_up.themed(count, seed)]
    return Examples(texts, [(f"theme {row % 4}",) for row in range(count)])


def write(path, **by_language):
    rows = [
        (text, *(labels or [""]), code)
        for code, own in by_language.items()
        for text, labels in zip(own.texts, own.labels, strict=True)
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label", "Language"), *rows])
    return path


@pytest.mark.parametrize("name", [name for name in NEURAL if name != "mhan"])  # it needs labels in each
def test_every_neural_classifier_transfers(name):
    model = wordzoo.train(
        name, labelled(200), vectors=VECTORS, language="en", **made_up.tiny(name, min_steps=100)
    )
    assert wordzoo.evaluate(model, labelled(40, "de", 1), language="de")["accuracy"] >= 0.9


def test_one_export_reads_every_language_also_within_a_batch(tmp_path, tmp_path_factory):
    write_vectors(VECTORS, tmp_path / "aligned.vec")
    data, model = write(tmp_path / "data.csv", en=labelled(200)), f"--model={tmp_path}/run"
    flags = [
        f"--data={data}",
        f"--vectors={tmp_path}/aligned.vec",
        f"--out={tmp_path}/run",
        "--set=min_steps=150",
    ]
    assert commands.call("train", *flags, "--language=en")[0] == 0
    test = write(tmp_path / "test.csv", French=labelled(8, "fr"), DE=labelled(12, "de"))
    scores = json.loads(commands.call("evaluate", model, f"--data={test}", "--by=language", "--json")[1])
    assert {name: (own["texts"], own["accuracy"]) for name, own in scores["by"].items()} == {
        "DE": (12, 1),
        "French": (8, 1),
    }
    assert "French" in commands.call("evaluate", model, f"--data={test}", "--by=language")[1]
    assert (
        json.loads(commands.call("predict", model, f"--input={test}")[1].splitlines()[1])["label"]
        == "theme 1"
    )
    explained = json.loads(
        commands.call("explain", model, "--language=fr", stdin=foreign("rain snow").encode())[1]
    )
    assert (
        [word["text"] for word in explained["words"]]
        == explained["text"].split()
        == [foreign("rain"), foreign("snow")]
    )
    assert "it has en, fr, de" in commands.call("predict", model, "--language=es", stdin=b"cat")[2]

    texts, languages = (
        ["cat dog", foreign("rain snow"), foreign("bus tram", "de"), ""],
        ["en", "FR", "", "de"],
    )
    calls = {name: {"text": texts, "language": languages} for name in ("serving_default", "explain")}
    served = contracts.served(tmp_path_factory, {"dan": (tmp_path / "run/export/1", calls)})["dan"]
    assert (
        served["serving_default"]["label"][:3]
        == served["explain"]["label"][:3]
        == ["theme 0", "theme 1", "theme 3"]
    )
    live = [record["confidence"] for record in wordzoo.load(tmp_path / "run").predict(texts, languages)]
    np.testing.assert_allclose(served["serving_default"]["confidence"][:4], live, atol=1e-5)


def test_the_language_decides_what_a_shared_spelling_means():
    words = [word.replace(foreign("rain"), "cat") for word in VECTORS.words]
    model = wordzoo.train("dan", labelled(200), vectors=WordVectors(words, VECTORS.matrix), min_steps=150)
    found = model.predict(["cat", "cat", f"cat cat cat {foreign('snow wind')}"], ["en", "fr", None])
    assert [record["label"] for record in found] == ["theme 0", "theme 1", "theme 1"]


def test_unlabelled_rows_teach_words_that_the_vectors_lack(tmp_path, caplog):
    rows = labelled(200, "fr", 1)
    spare = Examples(
        [f"{text} word{row % 4} word{row % 4}" for row, text in enumerate(rows.texts)], [()] * 200
    )
    data, new = (
        write(tmp_path / "data.csv", en=labelled(200), fr=spare),
        [f"word{theme}" for theme in range(4)],
    )
    for rounds, expected in ((0, 1), (1, 4)):
        model = wordzoo.train("dan", data, vectors=VECTORS, min_steps=150, self_training=rounds)
        assert len({record["label"] for record in model.predict(new, "fr")}) == expected
    assert [record["label"] for record in model.predict(new, "fr")] == [
        f"theme {theme}" for theme in range(4)
    ]
    assert "Skipped" not in caplog.text
    tuned = wordzoo.train(data=labelled(40), init_from=model, min_steps=20)
    assert tuned.predict(new[2], "fr")[0]["label"] == "theme 2"


def test_the_papers_protocol_beside_its_baselines(tmp_path):
    class Backwards:
        task, languages, directions = "translate", ("en", "fr"), (("en", "fr"), ("fr", "en"))

        def translate(self, texts, beam, language, target_language):
            assert (language, target_language) == ("fr", "en")
            known = {foreign(word): word for word in WORDS}
            return [" ".join(map(known.get, text.split())) for text in texts]

    scores = wordzoo.transfer(
        VECTORS,
        labelled(200),
        labelled(40, "fr"),
        100,
        [("cat", foreign("cat"))],
        Backwards(),
        language="en",
        target_language="fr",
    )
    assert scores["accuracy"] == scores["translated"] == 1 and scores["majority"] == 0.25
    assert 0.25 <= scores["glossed"] <= 0.5 and scores["training_texts"] == 100
    write_vectors(VECTORS, tmp_path / "v.bin")
    files = write(tmp_path / "a.csv", en=labelled(80)), write(tmp_path / "b.csv", de=labelled(20, "de"))
    flags = ["transfer", f"--vectors={tmp_path}/v.bin", f"--data={files[0]}", f"--test={files[1]}"]
    assert (
        json.loads(commands.call(*flags, "--language=en", "--target_language=de", "--json")[1])["glossed"]
        == 1
    )
    assert "Give --language" in commands.call(*flags)[2]


@pytest.mark.parametrize(
    ("name", "message"), [("auto", "need a neural classifier"), ("nbsvm", "no word vectors")]
)
def test_classifiers_with_no_vectors_refuse(name, message):
    with pytest.raises(wordzoo.UserError, match=message):
        wordzoo.train(name, labelled(40), vectors=VECTORS)
