import json

import commands
import made_up
import numpy as np
import pytest
import tensorflow as tf
from made_up import foreign
from scipy.special import expit, log_softmax

import wordzoo
from wordzoo import catalogue
from wordzoo.crosslingual import concept_scores
from wordzoo.crosslingual.aligned import Supervision
from wordzoo.crosslingual.baselines import cooccurrence_translation
from wordzoo.crosslingual.bitext import Bitext, BitextSettings
from wordzoo.crosslingual.cca import CcaSettings, canonical
from wordzoo.crosslingual.links import link_counts
from wordzoo.pairs import Pairs
from wordzoo.vectors import WordVectors
from wordzoo.vectors.languages import csls, score_dictionary

GIVEN = Supervision([made_up.themed_pairs(200)])


def network(name, **changes):
    """With random weights; two sides of a batch; and each side's word ids, a list a text."""
    kind = catalogue.model_class(name)
    job = kind.learn(GIVEN, kind.settings_class().changed(made_up.tiny(name, dimensions=5, **changes)["set"]))
    for weight in job.model.trainable_weights:
        weight.assign(np.random.default_rng(len(weight.shape)).normal(0, 0.5, weight.shape))
    batch = job.batch(job.batches(np.random.default_rng(0))[0][:12])
    texts = [np.split(side.ids, np.cumsum(side.lengths)[:-1]) for side in batch[0]]
    return job, tf.nest.map_structure(tf.constant, batch), texts


@pytest.mark.parametrize("composition", ["add", "bi"])
def test_bicvm_is_a_hinge_on_the_distance_of_composed_vectors(composition):
    job, batch, texts = network(
        "bicvm", contrast="hinge", subwords=False, composition=composition, noise_pairs=2
    )
    rows = job.model.embedding.vectors.numpy()

    def composed(ids):
        before = np.vstack([np.zeros(5), rows[ids[:-1]]])
        return (rows[ids] if composition == "add" else np.tanh(before + rows[ids])).sum(0)

    left, right = (np.array(list(map(composed, side))) for side in texts)
    energies = np.square(left[:, None] - right).sum(2)
    expected = sum(
        max(0, 5 + energies[at, at] - energies[at, at - gap]) for at in range(12) for gap in (1, 2)
    )
    assert float(job.loss(batch)) == pytest.approx(expected, rel=1e-4)


def test_in_batch_training_uses_the_vectors_that_are_kept_subwords_included():
    job, batch, texts = network("bicvm")
    rows = np.vstack([np.zeros(5), *(own.matrix for own in job.model.vectors().values())])
    left, right = (WordVectors([], np.array([rows[ids].sum(0) for ids in side])).units for side in texts)
    expected = -sum(np.trace(log_softmax(left @ right.T / 0.1, axis)) for axis in (0, 1))
    assert float(job.loss(batch)) == pytest.approx(expected, rel=1e-4)


def test_bilbowa_draws_the_means_together():
    job, (sides, _), texts = network("bilbowa")
    rows, encoded = job.model.embedding.vectors.numpy(), tuple(map(job.model.encode, sides))
    expected = sum(
        np.square(rows[left].mean(0) - rows[right].mean(0)).sum() for left, right in zip(*texts, strict=True)
    )
    assert float(job.model.bilingual(sides, encoded)) == pytest.approx(expected, rel=1e-4)
    assert float(job.loss((sides, 1.0)) - job.loss((sides, 0.0))) == pytest.approx(100 * expected, rel=1e-3)


def test_bae_cr_has_four_reconstructions_and_a_correlation_and_the_right_gradient():
    job, batch, texts = network("bae_cr", sampled=0, merge=3, correlation=2)
    model = job.model
    weights = [model.embedding.vectors.value, model.decoder.vectors.value]
    bags = np.zeros((2, 4, 49), np.float32)
    for side, bag in np.ndindex(2, 4):
        bags[side, bag, texts[side][bag]] = 1
    with tf.GradientTape(persistent=True) as tape:
        found, encoded = job.loss(batch), bags @ tf.convert_to_tensor(weights[0]) + model.bias.value
        logits = tf.matmul(tf.sigmoid(encoded) - 0.5, weights[1][:, :5], transpose_b=True) + weights[1][:, 5]
        expected = sum(
            tf.reduce_sum(
                tf.nn.sigmoid_cross_entropy_with_logits(bags[side][:, words], logits[source][:, words])
            )
            for side, words in enumerate([slice(1, 25), slice(25, 49)])
            for source in (0, 1)
        )
    correlation = sum(np.corrcoef(encoded[0, :, at], encoded[1, :, at])[0, 1] for at in range(5))
    assert float(found) == pytest.approx(float(expected) - 2 * 4 * correlation, rel=1e-4)
    np.testing.assert_allclose(
        *(tf.convert_to_tensor(tape.gradient(loss, weights[1])) for loss in (found, expected)), atol=1e-4
    )


def test_bae_tr_has_a_distribution_over_each_languages_words():
    job, (sides, _), texts = network("bae_tr")
    model = job.model
    hidden = expit(model.encode(sides[0]).sums)
    log_probs = model.softmax.distribution(tf.constant(hidden - 0.5)).numpy()
    np.testing.assert_allclose(np.exp(log_probs[:, 1:]).reshape(12, 2, 24).sum(2), 1, rtol=1e-5)
    expected = -sum(log_probs[row, ids].sum() for row, ids in enumerate(texts[1]))
    assert float(model.decoder_of(sides[1])(tf.constant(hidden - 0.5))) == pytest.approx(expected, rel=1e-4)


def test_klementiev_gives_a_words_update_to_its_translation():
    job, (sides, _), _ = network("klementiev")
    with tf.GradientTape() as tape:
        loss = job.model.monolingual(sides[0], job.model.encode(sides[0]))
    gradient = tf.convert_to_tensor(tape.gradient(loss, job.model.embedding.vectors.value)).numpy()
    english, french = job.model._bitext().by_language(gradient).values()
    shared = np.array([french[foreign(word)] for word in english.words])
    assert np.corrcoef(shared.ravel(), english.matrix.ravel())[0, 1] > 0.98


def test_model_one_finds_the_links_and_given_links_are_counted():
    bitext = Bitext(GIVEN, BitextSettings())
    words = ["", *bitext.vocabulary.words]
    linked = Supervision(GIVEN.pairs, links=[[(0, 3), (1, 2), (2, 1), (3, 0)]] * 200)
    derived, given = (link_counts(own, bitext, BitextSettings()).toarray() for own in (GIVEN, linked))
    assert [words[row] for row in derived[1:25].argmax(1)] == [
        f"fr:{foreign(word[3:])}" for word in words[1:25]
    ]
    assert given.sum() == 2 * 800 and (given.max(1) == bitext.counts).all()


def test_guo_averages_linked_words_and_reaches_the_rest_by_spelling():
    pairs = Pairs(["a", "a", "b", "c"], ["xxx", "xxx", "xxx", "yyy"], ("en", "fr"))
    keywords = {
        "vectors": {"en": made_up.random_vectors("abc")},
        "unlabelled": {"fr": ["xxz zzzzz"]},
        "min_count": 1,
    }
    model = wordzoo.train("guo_projection", pairs, valid=pairs, links=[[(0, 0)]] * 4, **keywords)
    english, french = map(model.word_vectors, ("en", "fr"))
    mean = 2 * english.units[0] + english.units[1]
    np.testing.assert_allclose(
        french.units[french.found(["xxx", "xxz"])], [mean / np.linalg.norm(mean)] * 2, atol=1e-5
    )
    assert "zzzzz" not in french


def test_canonical_directions_are_uncorrelated_but_for_their_partners():
    random = np.random.default_rng(0)
    left = random.normal(size=(500, 5)) + 3
    right = left @ random.normal(size=(5, 4)) + random.normal(size=(500, 4))
    first, second, weights = canonical(left, right, CcaSettings(kept=1))
    expected = np.block([[np.eye(4), np.diag(weights)], [np.diag(weights), np.eye(4)]])
    np.testing.assert_allclose(np.corrcoef((left @ first).T, (right @ second).T), expected, atol=2e-3)


def test_csls_is_twice_the_cosine_less_the_hubness():
    source, target = (made_up.random_vectors([*map(str, range(40))], 3, seed) for seed in (0, 1))
    cosines = source.units @ target.units.T
    expected = (2 * cosines - np.sort(cosines, 0)[-10:].mean(0)).argmax(1)
    assert (
        csls(source, target, np.arange(40), 1)[0][:, 0].tolist()
        == expected.tolist()
        != cosines.argmax(1).tolist()
    )


def test_a_word_with_several_translations_counts_once():
    source, target = WordVectors(["a", "b"], np.eye(2)), WordVectors(["x", "y"], np.eye(2))
    scores = score_dictionary(source, target, [("a", "y"), ("a", "x"), ("b", "x"), ("c", "x"), ("d", "q")])
    assert [scores[name] for name in ("p_at_1", "p_at_5", "coverage", "covered")] == [0.5, 1, 0.5, 2]


def test_the_lectures_concept_scores_on_a_worked_example():
    names, clusters = ["a", "b", "c", "d", "e", "f"], np.array([0, 0, 0, 1, 1, 2])
    counts = [("a", "x", 3), ("a", "y", 4), ("x", "b", 1), ("c", "y", 2), ("d", "x", 1), ("e", "x", 5)]
    distances = concept_scores.visual_distances(names, counts)
    np.testing.assert_allclose(distances[0], [0, 0.4, 0.2, 0.4, 0.4, np.nan], atol=1e-9)
    assert concept_scores.semantic_consistency(clusters, names, counts) == pytest.approx(
        ((0.4 + 0.2 + 1) / 3 + 0) / 2
    )
    assert concept_scores.sentiment_consistency(clusters, np.array([0, 1, 2, 1, 3, 9.0])) == pytest.approx(
        (2 / 3 + 1) / 2
    )


@pytest.mark.parametrize("composition", ["sum", "token"])
def test_concepts_match_cluster_and_lend_their_sentiment(composition, tmp_path):
    concepts = {"old boat": -1.0, "red cake": 2.0, "wet dog": 0.5, "no vector": 9.0}
    words = ["old", "boat", "red", "cake", "wet", "dog", "old_boat", "red_cake", "wet_dog"]
    for language, spell in (("en", str), ("fr", foreign)):
        rows = (f"{spell(name).replace(' ', '_')},{score}\n" for name, score in concepts.items())
        (tmp_path / f"concepts.{language}.txt").write_text("".join(rows))
    data = f"{tmp_path}/concepts.en.txt+fr={tmp_path}/concepts.fr.txt"
    wordzoo.train(
        "concept_matching",
        data,
        tmp_path / "run",
        vectors=made_up.aligned_vectors(words),
        composition=composition,
        neighbors=1,
    )
    model = ["concepts", f"--model={tmp_path}/run"]
    found = commands.call(
        *model, "--match=Old boat,zzz", "--language=en", "--target_language=fr", "--top_k=1"
    )[1]
    known, unknown = map(json.loads, found.splitlines())
    assert (
        list(known["matches"]) == [foreign("old boat")]
        and known["sentiment"] == -1
        and unknown["sentiment"] is None
    )
    members = [
        json.loads(line) for line in commands.call(*model, "--members", "--clusters=3")[1].splitlines()
    ]
    assert len(members) == 6 and len({(row["cluster"], row["sentiment"]) for row in members}) == 3
    (tmp_path / "counts.csv").write_text(f"old_boat,sea,3\n{foreign('old_boat')},sea,1\n")
    scores = json.loads(
        commands.call(*model, "--clusters=3", f"--cooccurrences={tmp_path}/counts.csv", "--json")[1]
    )
    assert [scores[name] for name in ("sentiment_mse", "sentiment_consistency", "visual_distance")] == [
        0,
        0,
        0,
    ]
    assert scores["baseline"]["sentiment_mse"] == pytest.approx(1.5)


def test_counts_of_neighbouring_seed_words_translate_the_rest_to_their_theme():
    seed = [(word, foreign(word)) for theme in made_up.THEMES for word in theme[1:]]
    test = [(theme[0], foreign(word)) for theme in made_up.THEMES for word in theme]
    scores = cooccurrence_translation(made_up.themed(100), map(foreign, made_up.themed(100, 1)), seed, test)
    assert scores == {"p_at_1": 1, "p_at_5": 1, "covered": 4}
