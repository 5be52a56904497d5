"""What every translator of the catalogue must do. `make test` runs two papers, and `make test-all` all."""

import contracts
import keras
import made_up
import numpy as np
import pytest
import tensorflow as tf

import wordzoo

PAIRS = made_up.phrases(5, seed=5)
TEXTS = [
    *PAIRS.sources,
    "",
    "   ",
    "dog",
    "zzz qqq",
    "这很好。真的！",
    "😀👍🏽",
    "old\x00cat\u2028x",
    "big dog. red cat.\n\nold",
]

each_model = contracts.each_of(made_up.ONE_WAY, slow=("rnn_encdec", "seq2seq", "luong", "gnmt"))


def column(records, key):
    return [record[key] for record in records]


def assert_same(found, expected):
    assert column(found, "translation") == column(expected, "translation")
    np.testing.assert_allclose(column(found, "score"), column(expected, "score"), atol=1e-3)


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    return contracts.trained_and_moved(tmp_path_factory, made_up.phrases(600))


@each_model
def test_learns_to_translate_and_reorder(zoo, name):
    scores = wordzoo.evaluate(zoo(name)[0], made_up.phrases(100, seed=1))
    assert scores["bleu"] >= (95 if zoo(name)[0].has_attention else 70) > 5 > scores["baseline"]["bleu"]


@each_model
def test_a_text_gets_one_result_alone_in_any_batch_and_again(zoo, name):
    model = zoo(name)[0]
    together = model.predict(TEXTS)
    assert np.isfinite(column(together, "score")).all() and model.predict(TEXTS) == together
    assert [bool(text) for text in column(together, "translation")] == [bool(text.strip()) for text in TEXTS]
    assert_same([model.predict(text)[0] for text in TEXTS], together)
    assert_same(model.predict(TEXTS[::-1] * 30)[::-1], together * 30)
    assert [text.decode() for text in model(tf.constant(TEXTS)).numpy()] == column(together, "translation")
    assert model.predict([]) == []


@each_model
def test_n_best_entries_are_distinct_and_have_their_forced_scores(zoo, name):
    model, texts = zoo(name)[0], [*PAIRS.sources, "zzz qqq", "😀"]
    for text, listed in zip(texts, model.n_best(texts, 40), strict=True):
        translations = column(listed, "translation")
        assert 20 < len(set(translations)) == len(translations) <= 40 and all(translations)
        forced = model.score_pairs([text] * len(listed), translations)
        np.testing.assert_allclose(column(listed, "score"), column(forced, "score"), atol=1e-3)
    assert_same([listed[0] for listed in model.n_best(TEXTS)], model.predict(TEXTS))


@each_model
def test_the_export_alone_gives_the_live_results(zoo, name, tmp_path_factory):
    (model, folder), texts = zoo(name), {"text": TEXTS}
    pairs = {"text": PAIRS.sources, "translation": PAIRS.targets}
    calls = {"serving_default": texts, "greedy": texts, "n_best": texts, "score": pairs}
    calls |= {"sample": texts | {"seed": [f"7/{row}" for row in range(len(TEXTS))]}}
    calls |= {"align": pairs} if model.has_attention else {}
    served = contracts.served(tmp_path_factory, {name: (folder, calls)})[name]
    live = {
        "serving_default": model.predict(TEXTS),
        "greedy": model.predict(TEXTS, beam=1),
        "sample": model.sample(TEXTS, 7),
    }
    for signature, expected in live.items():
        rows = [
            dict(zip(served[signature], row, strict=True))
            for row in zip(*served[signature].values(), strict=True)
        ]
        assert_same(rows[:-1], expected)
    assert served["n_best"]["translations"][0] == column(model.n_best(TEXTS)[0], "translation")
    forced = column(model.score_pairs(PAIRS.sources, PAIRS.targets), "score")
    np.testing.assert_allclose(served["score"]["score"][:-1], forced, atol=1e-4)
    if model.has_attention:
        weights = np.array(model.align(PAIRS.sources, PAIRS.targets)[0]["alignment"])
        np.testing.assert_allclose(
            np.array(served["align"]["alignment"])[0, : len(weights), : len(weights)], weights, atol=1e-5
        )
    contracts.assert_holds_weights_once_and_no_row(model, folder, made_up.phrases(20).sources)


@each_model
def test_round_trips_keep_results_and_evaluation_changes_no_weight(zoo, name, tmp_path):
    (model, folder), pairs = zoo(name), (tf.constant(PAIRS.sources), tf.constant(PAIRS.targets))
    before, expected = model.arrays(), model(pairs)
    wordzoo.evaluate(model, PAIRS)
    for other in contracts.round_trips(model, folder, tmp_path):
        np.testing.assert_allclose(other(pairs), expected, atol=1e-5)
        assert other.languages == ("en", "de")
    np.testing.assert_equal(model.arrays(), before)


@each_model
def test_keras_fit_and_summary_work(zoo, name):
    model, pairs, lines = wordzoo.load(zoo(name)[1]), made_up.phrases(64, seed=3), []
    model.compile(keras.optimizers.Adam(0.02))
    losses = model.fit((tf.constant(pairs.targets), tf.constant(pairs.sources)), epochs=6, verbose=0).history[
        "loss"
    ]
    model.summary(print_fn=lines.append)
    assert losses[-1] < 0.8 * losses[0] and "Total params" in "".join(lines)


def test_attention_finds_the_word_that_is_translated(zoo):
    pairs = made_up.phrases(30, seed=2)
    aligned = zoo("rnnsearch")[0].align(pairs.sources, pairs.targets)
    assert column(aligned, "source") == [text.split() for text in pairs.sources]
    right = [source + target == len(own["source"]) - 1 for own in aligned for source, target in own["links"]]
    assert np.mean(right) > 0.75  # by chance, a third
    with pytest.raises(wordzoo.UserError, match="no attention"):
        zoo("seq2seq")[0].align(["dog"])


def test_an_ensemble_averages_probabilities_and_exports(zoo, tmp_path):
    members = [zoo(name)[0] for name in ("rnnsearch", "seq2seq")]
    ensemble = wordzoo.load(",".join(str(zoo(name)[1]) for name in ("rnnsearch", "seq2seq")))
    pieces = [
        members[0].source_vocabulary.encode(tf.constant(side)) for side in (PAIRS.sources, PAIRS.sources)
    ]
    mean = np.mean([np.exp(member.forced(*pieces)[0]) for member in members], 0)
    np.testing.assert_allclose(np.exp(ensemble.forced(*pieces)[0]), mean, rtol=1e-4)
    found = wordzoo.load(wordzoo.export.publish(ensemble, tmp_path)).predict(PAIRS.sources)
    assert column(found, "translation") == PAIRS.targets
    forced = ensemble.score_pairs(PAIRS.sources, PAIRS.targets)
    np.testing.assert_allclose(column(found, "score"), column(forced, "score"), atol=1e-4)
    with pytest.raises(wordzoo.UserError, match="one vocabulary"):
        wordzoo.load([members[0], made_up.untrained("luong", vocabulary="character")])


def test_a_paragraph_is_translated_sentence_by_sentence_and_keeps_its_lines(zoo):
    model = zoo("rnnsearch")[0]
    assert model.translate(["\nbig dog. red cat runs.\r\n\nold cat."]) == [
        "\nHund groß. läuft Katze rot.\n\nKatze alt."
    ]
    assert model.translate(["big dog. " * 3000]) == [" ".join(["Hund groß."] * 3000)]
    with pytest.raises(wordzoo.UserError, match="at most 1024 pieces"):
        model.score_pairs(["big dog. " * 3000], ["Hund"])
