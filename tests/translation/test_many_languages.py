"""The contract for translators of several directions or sources, and what is particular to them."""

import json

import commands
import contracts
import keras
import made_up
import numpy as np
import pytest
import tensorflow as tf

import wordzoo
from wordzoo.datasets import ReadOptions
from wordzoo.pairs import Pairs
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner
from wordzoo.translation.job import Lesson, RoutedJob
from wordzoo.workflows import splits
from wordzoo.workflows.translating import read_translations

NAMES = [
    "multiway",
    *(pytest.param(name, marks=pytest.mark.slow) for name in ("gnmt", "multi_source", "multi_target")),
]
ODD = ["", "   ", "zzz qqq", "这很好。真的！", "😀👍🏽", "old\x00cat\u2028x"]

each_model = pytest.mark.parametrize("name", NAMES)


def pairs_for(name, count, seed=0):
    return (made_up.two_sources if name == "multi_source" else made_up.directions)(count, seed)


def mixed(name):
    """A batch in which the directions alternate, and odd texts."""
    pairs = pairs_for(name, 3, seed=5)
    if name == "multi_source":
        return Pairs(
            pairs.sources + [f"{text}\t{text}" for text in ODD], pairs.targets + ODD, pairs.languages
        )
    odd = Pairs(ODD, ODD, directions=pairs.directions[::-3] * 2)
    return Pairs.of_directions([pairs.take([0, 3, 6, 7, 1, 4]), odd])


def scores(records):
    return [record["score"] for record in records]


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    def job(name):
        return {"data": pairs_for(name, 400)} | made_up.tiny(
            name, min_steps=300 if name == "multi_source" else 500
        )

    return contracts.trained_and_moved(tmp_path_factory, job)


@each_model
def test_learns_what_needs_the_direction_or_both_sources(zoo, name):
    found = wordzoo.evaluate(zoo(name)[0], pairs_for(name, 40, seed=1))
    assert found["chrf"] > 90
    assert name == "multi_source" or list(found["by"]) == ["en-de", "en-fr", "de-en"]


@each_model
def test_a_text_gets_one_result_alone_and_in_a_mixed_batch(zoo, name):
    model, pairs = zoo(name)[0], mixed(name)
    together = model.predict(pairs.sources, **model.asked_by(pairs))
    alone = [model.predict(own.sources, **model.asked_by(own))[0] for own in pairs.batches(1)]
    assert [record["translation"] for record in together] == [record["translation"] for record in alone]
    assert [bool(record["translation"]) for record in together] == [
        bool(text.strip()) for text in pairs.sources
    ]
    np.testing.assert_allclose(scores(together), scores(alone), atol=1e-3)
    assert np.isfinite(scores(together)).all() and model.predict([]) == []


@pytest.mark.slow
@each_model
def test_the_export_alone_serves_a_mixed_batch(zoo, name, tmp_path_factory):
    (model, folder), pairs = zoo(name), mixed(name)
    asked = model.asked_by(pairs)
    sides = zip(*(text.split("\t") for text in pairs.sources), strict=True)
    inputs = dict(zip(model.text_names, sides, strict=True)) | asked
    given = inputs | {"translation": pairs.targets}
    calls = {"serving_default": inputs, "n_best": inputs, "score": given, "align": given}
    served = contracts.served(tmp_path_factory, {name: (folder, calls)})[name]
    assert served["serving_default"]["translation"][:-1] == model.translate(pairs.sources, **asked)
    np.testing.assert_allclose(
        served["score"]["score"][:-1],
        scores(model.score_pairs(pairs.sources, pairs.targets, **asked)),
        atol=1e-3,
    )
    for row, aligned in enumerate(
        model.align(pairs.sources[:3], pairs.targets[:3], **model.asked_by(pairs.take(range(3))))
    ):
        assert aligned["source"] == pairs.sources[row].split()
        found = np.array(served["align"]["alignment"])[
            row, : len(aligned["target"]), : len(aligned["source"])
        ]
        np.testing.assert_allclose(found, aligned["alignment"], atol=1e-5)
    contracts.assert_holds_weights_once_and_no_row(model, folder, pairs_for(name, 20).sources)


@pytest.mark.slow
@each_model
def test_round_trips_keep_results_and_keras_fit_works(zoo, name, tmp_path):
    (model, folder), pairs = zoo(name), pairs_for(name, 4, seed=3)
    columns = {"text": pairs.sources, "translation": pairs.targets[::-1]} | model.asked_by(pairs)
    inputs = {key: tf.constant(list(column)) for key, column in columns.items()}
    for other in contracts.round_trips(model, folder, tmp_path):
        np.testing.assert_allclose(other(inputs), model(inputs), rtol=1e-5)
    other.compile(keras.optimizers.Adam(0.02))
    losses = other.fit(inputs, epochs=6, verbose=0).history["loss"]
    assert losses[-1] < 0.8 * losses[0]


@pytest.mark.parametrize("name", NAMES[:2])
def test_an_unknown_or_open_direction_lists_the_known_ones(zoo, name):
    model, known = zoo(name)[0], "it translates en to de, en to fr, de to en"
    for asked in (
        {"target_language": "xx"},
        {"language": "en"},
        {"language": "de", "target_language": "fr"},
        {},
    ):
        with pytest.raises(wordzoo.UserError, match=known):
            model.translate(["red dog."], **asked)
    assert model.translate(["red dog."] * 2, target_language=["FR_ca", "de"]) == ["chien rouge.", "Hund rot."]
    assert model.translate("Hund rot.", language="de") == ["red dog."]


@pytest.mark.slow
def test_the_commands_take_directions_and_sources(zoo, tmp_path):
    tagged, both = (f"--model={zoo(name)[1]}" for name in ("gnmt", "multi_source"))
    assert (
        commands.call("translate", tagged, "--target_language=fr", stdin=b"red dog.\n\n")[1]
        == "chien rouge.\n\n"
    )
    code, _, error = commands.call("translate", tagged, "--target_language=cs", stdin=b"red dog.\n")
    assert code == 1 and error.count("\n") == 1 and "en to fr" in error
    for name, text in {"a.de": "Hund rot.", "a.fr": "grand chat.", "a.en": "red cat."}.items():
        (tmp_path / name).write_text(f"{text}\n")
    files = [str(tmp_path / f"a.{code}") for code in ("de", "fr", "en")]
    assert commands.call("translate", both, f"--input={','.join(files[:2])}")[1] == "red cat.\n"
    assert commands.call("translate", both, stdin=b"Hund rot.\tgrand chat.\n")[1] == "red cat.\n"
    assert "reads 2 sources" in commands.call("translate", both, stdin=b"Hund rot.\n")[2]
    assert (
        json.loads(commands.call("evaluate", both, f"--data={','.join(files)}", "--json")[1])["chrf"] == 100
    )
    swapped = ",".join([files[1], files[0], files[2]])
    assert "these sources are fr+de" in commands.call("evaluate", both, f"--data={swapped}")[2]


def test_each_direction_can_have_files_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "a": "one\n\ntwo\n",
        "b": "eins\nnull\nzwei\n",
        "c.en": "three\n",
        "c.fr": "trois\n",
    }.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "t.csv").write_text('fr,de,en\nun,"ei\tns",one\n,zwei,two\n')

    def read(source, several=False, **options):
        return read_translations(source, ReadOptions(**options), "train", several)[0]

    expected = Pairs(
        ["one", "two", "three"], ["eins", "zwei", "trois"], directions=[("en", "de")] * 2 + [("en", "fr")]
    )
    assert (
        read("en-de=a,b+c.en,c.fr")
        == read({"en-de": ("a", "b"), ("en", "fr"): [("three", "trois")]})
        == expected
    )
    with pytest.raises(wordzoo.UserError, match="Name the direction"):
        read("a,b+c.en,c.fr")
    for name, text in {"c++.en": "one\n", "c++.de": "eins\n"}.items():
        (tmp_path / name).write_text(text)
    assert read("c++.en,c++.de") == Pairs(["one"], ["eins"], ("en", "de"))
    assert read("b,a,b", True).sources == ["eins\tone", "zwei\ttwo"]
    assert read("t.csv", True, text_column=("fr", "de"), label_column=("en",)) == Pairs(
        ["un\tei ns"], ["one"], ("fr+de", "en")
    )
    assert read([("un", "eins", "one")], True).sources == ["un\teins"]
    with pytest.raises(wordzoo.UserError, match="same translations"):
        read("a,b+b,a", True)
    with pytest.raises(wordzoo.UserError, match="at least two sources"):
        read("a,b", True)


def test_multiway_grows_with_languages_and_multi_target_shares_its_encoder():
    def size(name, directions):
        model = made_up.untrained(name)
        languages = len({code for direction in directions for code in direction})
        config = {
            "vocabularies": model.get_config()["vocabularies"][:1] * languages,
            "directions": directions,
        }
        return type(model)(
            **config, length_ratios=[2.0] * len(directions), settings=model.settings
        ).count_params()

    ring = [("a", "b"), ("b", "c"), ("c", "a")]
    assert size("multiway", ring) == size("multiway", ring + [own[::-1] for own in ring])
    two, three, four = (
        size("multiway", list(zip(codes, codes[1:] + codes[0], strict=True)))
        for codes in ("ab", "abc", "abcd")
    )
    assert three - two == four - three < two / 2
    first, second, _ = made_up.untrained("multi_target").members
    assert first.encoder is second.encoder and first.attention is not second.attention


def test_small_directions_are_repeated_and_a_step_trains_its_own_network_only():
    model, pairs = made_up.untrained("multiway", size_power=0, batch_size=50), made_up.directions(60)
    pairs = pairs.take([*range(120), *range(120, 132)])
    job = RoutedJob(model, Lesson(pairs, pairs))
    batches = job.batches(np.random.default_rng(0))
    assert np.bincount(np.concatenate(batches)).tolist() == [1] * 120 + [5] * 12
    assert all(len({pairs.directions[row] for row in rows}) == 1 for rows in batches)
    assert len(job.batches(np.random.default_rng(1))) == len(batches)
    before = model.arrays()
    Runner(job, make_cluster(), Plan()).step(np.arange(4), 1, 1.0)
    changed = {
        id(weight) for key, weight in model.named_weights().items() if (weight.numpy() != before[key]).any()
    }
    assert changed == set(map(id, model.members[0].trainable_weights))


def test_a_held_out_sentence_is_trained_on_in_no_direction():
    english, german = ([f"{word} {number}" for number in range(100)] for word in ("dog", "Hund"))
    pairs = Pairs.of_directions([Pairs(english, german, ("en", "de")), Pairs(german, english, ("de", "en"))])
    train, valid = splits.hold_out(pairs, 0)
    assert len(valid) == 20 and not {*valid.sources, *valid.targets} & {*train.sources, *train.targets}
