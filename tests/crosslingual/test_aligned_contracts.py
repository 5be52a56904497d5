"""What every cross-lingual model must do. A new paper is covered without a line here."""

import json

import commands
import contracts
import made_up
import numpy as np
import pytest
import tensorflow as tf
from made_up import foreign
from scipy.stats import ortho_group

import wordzoo
from wordzoo import catalogue
from wordzoo.pairs import Pairs
from wordzoo.vectors import WordVectors

WORDS = [word for theme in made_up.THEMES for word in theme]
DICTIONARY = Pairs(WORDS, list(map(foreign, WORDS)), ("en", "fr"))
TEXTS = ["cat dog", foreign("cat dog"), foreign("rain"), *made_up.ODD_TEXTS]
LANGUAGES = ["en", "fr", "", *["en"] * len(made_up.ODD_TEXTS)]

each_model = pytest.mark.parametrize("name", made_up.ALIGNERS)


def rotated(language):
    """Vectors of 6 dimensions, which half the dictionary is enough to map."""
    base = made_up.random_vectors(WORDS, 6)
    if language == "en":
        return base
    return WordVectors(
        [foreign(word, language) for word in WORDS],
        np.float32(base.matrix @ ortho_group.rvs(6, random_state=len(language))),
    )


def job(name):
    kind = catalogue.model_class(name)
    if kind.reads == "concepts":
        concepts = {"cat dog": 1.0, "rain snow": -1.0, "bus": 0.0}
        data = {"en": concepts, "fr": {foreign(concept): score for concept, score in concepts.items()}}
        return {"data": data, "vectors": made_up.aligned_vectors(WORDS)}
    if kind.reads == "sentences":
        return {
            "data": made_up.themed_pairs(1000),
            "vectors": {"en": rotated("en")} if "vectors" in kind.takes else None,
        }
    if "vectors" in kind.takes:
        return {
            "data": DICTIONARY.take(range(0, 24, 2)),
            "vectors": {code: rotated(code) for code in ("en", "fr")},
        }
    return {
        "data": DICTIONARY,
        "unlabelled": {"en": made_up.themed(200), "fr": list(map(foreign, made_up.themed(200, 1)))},
    }


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    return contracts.trained_and_moved(tmp_path_factory, job)


@pytest.fixture(scope="module")
def served(zoo, tmp_path_factory):
    calls = {"serving_default": {"text": TEXTS, "language": LANGUAGES}}
    return contracts.served(tmp_path_factory, {name: (zoo(name)[1], calls) for name in made_up.ALIGNERS})


@each_model
def test_words_find_their_translations(zoo, name):
    scores = wordzoo.evaluate(zoo(name)[0], DICTIONARY)
    floor = 0.4 if name == "klementiev" else 0.9  # its language models cannot tell a theme's words apart
    assert scores["p_at_1"] >= floor and scores["coverage"] == 1 and scores["baseline"]["p_at_1"] < 0.3


@each_model
def test_a_text_gets_one_vector_alone_in_any_batch_and_in_the_export(zoo, served, name):
    model = zoo(name)[0]
    together = model.embed(TEXTS, LANGUAGES)
    assert np.isfinite(together).all() and together[:3].any(1).all()
    np.testing.assert_allclose(
        [model.embed(*own)[0] for own in zip(TEXTS, LANGUAGES, strict=True)], together, atol=1e-5
    )
    np.testing.assert_allclose(served[name]["serving_default"]["embedding"][:-1], together, atol=1e-5)
    contracts.assert_holds_weights_once_and_no_row(*zoo(name), made_up.themed_pairs(20).sources)


@each_model
def test_round_trips_keep_results(zoo, name, tmp_path):
    model, folder = zoo(name)
    for other in contracts.round_trips(model, folder, tmp_path):
        np.testing.assert_allclose(other(tf.constant(TEXTS)), model.embed(TEXTS), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("bicvm", {"contrast": "hinge", "subwords": False}),
        ("bicvm", {"composition": "bi"}),
        ("bilbowa", {"objective": "margin"}),
        ("bae_cr", {"sampled": 0, "merge": 2}),
        ("bae_cr", {"sampled": 12}),
        ("linear_map", {"orthogonal": False, "refinements": 0}),
    ],
    ids=str,
)
def test_other_settings_learn_too(name, changes):
    assert (
        wordzoo.evaluate(wordzoo.train(name, **job(name), **made_up.tiny(name, **changes)), DICTIONARY)[
            "p_at_1"
        ]
        >= 0.9
    )


@pytest.mark.parametrize("name", ["bicvm", "multicca", "multicluster"])
def test_two_languages_meet_through_a_third(name):
    others = ("fr", "de")
    given = {"data": [Pairs(WORDS, [foreign(word, code) for word in WORDS], ("en", code)) for code in others]}
    if name == "bicvm":
        given = {"data": [made_up.themed_pairs(500, code) for code in others]}
    elif name == "multicca":
        given["vectors"] = {code: rotated(code) for code in ("en", *others)}
    else:
        texts = made_up.themed(100)
        given["unlabelled"] = {"en": texts} | {
            code: [foreign(text, code) for text in texts] for code in others
        }
    model = wordzoo.train(name, **given, **made_up.tiny(name))
    assert model.translate_words(foreign("goat"), "FR", "de", 1)[0][0][0] == foreign("goat", "de")


def test_with_no_dictionary_words_spelled_alike_start_it():
    french = rotated("fr")
    french = WordVectors(
        [WORDS[row] if row % 2 else word for row, word in enumerate(french.words)], french.matrix
    )
    model = wordzoo.train("cca", vectors={"en": rotated("en"), "fr": french})
    scores = wordzoo.evaluate(model, list(zip(WORDS, french.words, strict=True)))
    assert scores["p_at_1_spelled_differently"] == 1 and 0.5 <= scores["baseline"]["p_at_1"] < 0.7


def test_the_commands_from_files(tmp_path):
    data = made_up.write_parallel(tmp_path / "pairs", made_up.themed_pairs(300))
    (tmp_path / "links").write_text("0-3 1-2 2-1 3-0\n" * 300)
    wordzoo.vectors.write_vectors(rotated("en"), tmp_path / "own.vec")
    flags = ["train", "--model=guo_projection", f"--data={data}", f"--vectors=en={tmp_path}/own.vec"]
    code, out, errors = commands.call(*flags, f"--links={tmp_path}/links", f"--out={tmp_path}/run", "--json")
    assert code == 0 and json.loads(out)["retrieval"] > 0.8, errors
    model = f"--model={tmp_path}/run"
    found = commands.call(
        "neighbors",
        model,
        "--language=fr",
        "--target_language=en",
        "--json",
        stdin=f"{foreign('cat')}\ncat".encode(),
    )
    known, unknown = (json.loads(line)["neighbors"] for line in found[1].splitlines())
    assert known[0] == {"word": "cat", "cosine": pytest.approx(1, abs=1e-5)} and unknown is None
    (tmp_path / "words.tsv").write_text("".join(f"{word}\t{foreign(word)}\n" for word in WORDS))
    commands.call("embed", model, f"--save_words={tmp_path}/both.vec")
    for source in (model, f"--model={tmp_path}/both.vec"):
        assert (
            json.loads(commands.call("evaluate", source, f"--data={tmp_path}/words.tsv", "--json")[1])[
                "p_at_1"
            ]
            == 1
        )
    (tmp_path / "back.csv").write_text(
        "French,English\n" + "".join(f"{foreign(word)},{word}\n" for word in WORDS)
    )
    assert wordzoo.evaluate(tmp_path / "run", tmp_path / "back.csv")["p_at_1"] == 1
    assert "retrieval" in commands.call("evaluate", model, f"--data={data}")[1]
    assert "it has en, fr" in commands.call("embed", model, "--language=de", stdin=b"cat")[2]
    (tmp_path / "links").write_text("0-4\n" * 300)
    assert "past the end" in commands.call(*flags, f"--links={tmp_path}/links", f"--out={tmp_path}/other")[2]


def test_the_export_names_its_languages_when_it_gets_another(zoo):
    saved = tf.saved_model.load(str(zoo("cca")[1]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="the model has en, fr"):
        saved.signatures["serving_default"](text=tf.constant(["cat"]), language=tf.constant(["xx"]))


@pytest.mark.parametrize(
    ("name", "keywords", "message"),
    [
        ("bicvm", {}, "Give --data"),
        ("bicvm", {"data": [("a b", "c d"), ("e f", "g h")]}, "two languages"),
        ("bilbowa", {"data": DICTIONARY, "links": [[]]}, "no use for --links"),
        ("klementiev", {"data": DICTIONARY, "links": [[(0, 0)]]}, "a line for each"),
        ("guo_projection", {"data": made_up.themed_pairs(50)}, "needs --vectors for one language"),
        ("cca", {"vectors": {"en": rotated("en")}}, "for two languages"),
        ("cca", {"vectors": {"en": rotated("en"), "fr": rotated("fr")}}, "Fewer than two pairs"),
        ("cca", {"vectors": "a.vec+b.vec"}, "Name the language"),
        ("bicvm", {"data": DICTIONARY, "valid": made_up.themed_pairs(9, "de")}, "has the language de"),
        ("multicluster", {}, "needs text in each language"),
    ],
)
def test_mistakes_are_named(name, keywords, message):
    with pytest.raises(wordzoo.UserError, match=message):
        wordzoo.train(name, **keywords)
