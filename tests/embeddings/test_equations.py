"""Each paper's loss or solution against a direct transcription."""

import made_up
import numpy as np
import pytest
import scipy.optimize
import tensorflow as tf
from scipy.special import log_expit

import wordzoo
from wordzoo.annotated import Tree
from wordzoo.embeddings import sampling
from wordzoo.embeddings.dependency_vectors import contexts_of
from wordzoo.embeddings.embedder import Material
from wordzoo.embeddings.grounded_vectors import margin_loss
from wordzoo.embeddings.multisense import sense_scores
from wordzoo.embeddings.paragraph_vectors import ParagraphSettings, ParagraphVectors
from wordzoo.embeddings.word2vec import Word2Vec, Word2VecSettings
from wordzoo.vectors import WordVectors

CORPUS = made_up.themed(30, length=7)
SMALL = {"dimensions": 5, "window": 3, "min_count": 1, "subsample": 0}


def first_step(objective):
    """Random rows for the lookups of a step, its extras, and the lookups' ids."""
    lookups, extras = objective.numbered_block(0)
    random = np.random.default_rng(0)
    tables = {name: random.normal(0, 0.5, table.shape) for name, table in objective.tables.items()}
    rows = {key: tables[lookup.table][lookup.ids[0]].astype(np.float32) for key, lookup in lookups.items()}
    return rows, {key: array[0] for key, array in extras.items()}, tables


def loss_of(objective, rows, extras):
    return [float(part) for part in objective.loss(*tf.nest.map_structure(tf.constant, (rows, extras)))]


def sampled(hidden, target, noise):
    return -log_expit(hidden @ target) - 5 * log_expit(-noise @ hidden).mean()


def windows(owners):
    """Each position, with the chance of each neighbour under a window of 1 to 3, over that of being uncut."""
    for span, at in np.argwhere(owners):
        near = [
            other
            for other in range(32)
            if 0 < abs(other - at) <= 3 and owners[span, other] == owners[span, at]
        ]
        yield (
            span,
            at,
            {
                other: np.mean(abs(other - at) <= np.arange(1, 4)) / (1 - abs(other - at) / 32)
                for other in near
            },
        )


@pytest.mark.parametrize("architecture", ["skip_gram", "cbow"])
@pytest.mark.parametrize("output", ["negative_sampling", "tree"])
def test_word2vec_sums_the_papers_loss_over_every_pair(architecture, output):
    settings = Word2VecSettings().changed(SMALL | {"architecture": architecture, "output": output})
    objective = Word2Vec.learn(Material(CORPUS), settings)
    rows, extras, _ = first_step(objective)

    def cost(hidden, span, at):
        if output == "tree":
            turns = extras["turns"][span, at]
            return -log_expit(turns * (rows["nodes"][span, at] @ np.append(hidden, 1)))[turns != 0].sum()
        return sampled(hidden, rows["targets"][span, at], rows["noise"][span])

    total = count = 0
    for span, at, near in windows(extras["owners"]):
        words = rows["words"][span]
        if architecture == "skip_gram":
            total += sum(chance * cost(words[other], span, at) for other, chance in near.items())
            count += sum(near.values())
        elif near:
            total += cost(np.average(words[list(near)], 0, list(near.values())), span, at)
            count += 1
    np.testing.assert_allclose(loss_of(objective, rows, extras), [total, count], rtol=1e-4)


def test_a_step_goes_down_the_gradient_and_the_first_loss_is_that_of_guessing():
    objective = Word2Vec.learn(Material(CORPUS), Word2VecSettings().changed(SMALL))
    rows, extras, _ = first_step(objective)
    changes, _, _ = objective.step(*tf.nest.map_structure(tf.constant, (rows, extras, 0.5)))
    for key, change in changes.items():
        direction = np.random.default_rng(1).normal(size=change.shape).astype(np.float32)
        above, below = (
            loss_of(objective, rows | {key: rows[key] + step * direction}, extras)[0]
            for step in (0.01, -0.01)
        )
        assert np.sum(change * direction) == pytest.approx(-0.5 * (above - below) / 0.02, rel=0.02, abs=0.05)
    loss, terms = objective.update([0], (1e-9, 1e-9))
    assert loss / terms == pytest.approx(6 * np.log(2), rel=1e-4)


def test_noise_and_subsampling_follow_word2vecs_formulas():
    counts = np.array([0, 9000, 900, 90, 10])
    drawn = sampling.Noise(counts, 0.75).draw((100, 100), np.random.default_rng(0))
    np.testing.assert_allclose(
        np.bincount(drawn.ravel()) / 1e4, counts**0.75 / np.sum(counts**0.75), atol=2e-4
    )
    shares = counts[1:] / counts.sum()
    expected = np.minimum((np.sqrt(shares / 0.01) + 1) * 0.01 / shares, 1)
    np.testing.assert_allclose(sampling.keep_chances(counts, 0.01)[1:], expected, rtol=1e-6)
    assert (sampling.keep_chances(counts, 0) == 1).all()


@pytest.mark.parametrize("layout", [sampling.spans, sampling.bags])
@pytest.mark.parametrize("size", [0, 1, 2000])
def test_a_layout_keeps_every_token_with_its_owner(layout, size):
    random = np.random.default_rng(0)
    entries = np.stack([random.integers(1, 9, size), np.sort(random.integers(1, 99, size))], 1).astype(
        np.int32
    )
    ids, owners = layout(entries, 4, random)
    owners = np.broadcast_to(owners.reshape(*ids.shape[:2], -1), ids.shape)
    assert sorted(zip(ids[ids > 0], owners[ids > 0], strict=True)) == sorted(map(tuple, entries))


def test_ppmi_svd_factorises_the_shifted_and_smoothed_pmi():
    model = wordzoo.train("ppmi_svd", CORPUS, **SMALL | {"dimensions": 25, "negatives": 2, "power": 1})
    vectors = model.word_vectors()
    counts = np.zeros((len(vectors),) * 2)
    for rows in (vectors.found(text.split()) for text in CORPUS):
        for left, right in np.ndindex(len(rows), len(rows)):
            counts[rows[left], rows[right]] += max(4 - abs(left - right), 0) / 3 * (left != right)
    contexts = counts.sum(0) ** 0.75 / np.sum(counts.sum(0) ** 0.75)
    matrix = np.log((counts / counts.sum(1, keepdims=True) / contexts / 2).clip(1))
    np.testing.assert_allclose(vectors.matrix @ vectors.matrix.T, matrix @ matrix.T, atol=1e-3)


def test_dependency_contexts_are_the_papers_in_both_schemes():
    words = ["scientist", "discovers", "with", "telescope"]
    universal = set(contexts_of(Tree(words, [2, 0, 4, 2], ["nsubj", "root", "case", "obl"]), True))
    stanford = set(contexts_of(Tree(words, [2, 0, 2, 3], ["nsubj", "root", "prep", "pobj"]), True))
    subject = {("discovers", "scientist/nsubj"), ("scientist", "discovers/nsubj⁻¹")}
    for found, relation in ((universal, "obl:with"), (stanford, "prep:with")):
        assert found > subject | {
            ("discovers", f"telescope/{relation}"),
            ("telescope", f"discovers/{relation}⁻¹"),
        }
    assert ("with", "telescope/pobj") in contexts_of(
        Tree(words, [2, 0, 2, 3], ["nsubj", "root", "prep", "pobj"]), False
    )


def test_retrofitting_reaches_the_papers_fixed_point_and_keeps_every_word_as_spelled():
    given = made_up.random_vectors(["Cat", "dog", "fox", "New York", "cat"])
    lexicon = {"dog": ["fox", "new york", "dog", "unheard"], "fox": ["dog"]}
    model = wordzoo.train("retrofit", lexicon, vectors=given, iterations=40)
    fitted, own = model.word_vectors(), given.units
    assert fitted.words == given.words
    np.testing.assert_allclose(fitted["dog"], (2 * own[1] + fitted["fox"] + own[3]) / 4, atol=1e-6)
    np.testing.assert_allclose(fitted["fox"], (own[2] + fitted["dog"]) / 2, atol=1e-6)
    np.testing.assert_allclose(model.embed("CAT")[0], own[0], atol=1e-6)


def test_senses_are_drawn_as_in_a_chinese_restaurant():
    offsets, context = tf.constant([[1.0, 0], [0, 1], [0, 0], [0, 0]]), tf.constant([0.5, -1])
    chances = tf.nn.softmax(sense_scores(offsets, tf.constant([6.0, 2, 0, 0]), context, 0.3))
    expected = np.array([6 * np.exp(0.5), 2 * np.exp(-1), 0.3, 0])
    np.testing.assert_allclose(chances, expected / expected.sum(), atol=1e-6)


def test_a_word_of_two_themes_gets_a_sense_for_each():
    texts = [text.replace("cat", "jam").replace("bus", "jam") for text in made_up.themed(1200)]
    model = wordzoo.train("multisense", texts, **made_up.tiny("multisense", min_steps=1500))
    animal, traffic = model.in_context(
        ["jam", "JAM"], [("dog goat", "sheep horse"), ("tram taxi", "bike ferry")]
    )
    vectors = model.word_vectors()

    def nearest(vector):
        return next(word for word, _ in vectors.neighbors(vector) if word != "jam")

    assert nearest(animal) in made_up.THEMES[0] and nearest(traffic) in made_up.THEMES[3]
    assert sum(share for share, _ in model.senses("jam")) == pytest.approx(1)


def test_the_image_loss_is_the_papers_margin():
    vectors, images = np.float32([[3, 4]]), np.float32([[[1, 0], [0, 1], [-1, 0]]])
    assert float(margin_loss(vectors, images, 0.5)) == pytest.approx(0.5 - 0.6 + 0.8)


@pytest.mark.parametrize("variant", ["direct", "mapped"])
def test_like_images_draw_words_of_different_themes_together(variant):
    features = WordVectors(["cat", "bus", "rain", "soup"], np.float32([[1, 0], [1, 0], [0, 1], [0, 1]]))
    texts, name = made_up.themed(400), "grounded_vectors"
    grounded = wordzoo.train(
        name, texts, image_features=features, **made_up.tiny(name, variant=variant)
    ).word_vectors()
    assert grounded.similarity("cat", "bus") > grounded.similarity("cat", "rain") + 0.03


@pytest.mark.parametrize("combine", ["mean", "concatenate"])
def test_pv_dm_predicts_each_word_from_its_text_and_window(combine):
    settings = ParagraphSettings().changed(SMALL | {"architecture": "dm", "combine": combine})
    ((objective, _),) = ParagraphVectors.learn(Material(CORPUS), settings)._stages
    rows, extras, _ = first_step(objective)
    total, words, owners = 0, rows["words"].reshape(-1, 5), extras["owners"].ravel()
    for span, at, near in windows(extras["owners"]):
        text, place = rows["texts"][span, at], 32 * span + at
        if combine == "mean":
            hidden = (text + sum(chance * rows["words"][span, other] for other, chance in near.items())) / 5
        else:
            before = [
                words[place - gap] * (place >= gap and owners[place - gap] == owners[place])
                for gap in (1, 2, 3)
            ]
            hidden = np.concatenate([text, *before])
        total += sampled(hidden, rows["targets"][span, at], rows["noise"][span])
    np.testing.assert_allclose(loss_of(objective, rows, extras), [total, 210], rtol=1e-4)


def test_an_inferred_vector_minimises_the_dbow_loss():
    model = wordzoo.train(
        "paragraph_vectors", made_up.themed(200), **made_up.tiny("paragraph_vectors", iterations=30)
    )
    outputs = model.bag.outputs.numpy().astype(np.float64)
    seen = outputs[
        [model.vocabulary.ids[token] for token in ("cat", "cat dog", "dog", "dog dog", "dog", "rain")]
    ]

    def loss(vector):
        terms = sum(sampled(vector, row, outputs[model.bag.noise.numpy()]) for row in seen)
        return terms + model.settings.prior * vector @ vector / 2

    np.testing.assert_allclose(
        model.embed("Cat dog dog zzz rain")[0], scipy.optimize.minimize(loss, np.zeros(16)).x, atol=2e-3
    )


@pytest.mark.parametrize(
    "changes",
    [{}, {"architecture": "dm"}, {"architecture": "both", "combine": "concatenate", "subsample": 0.01}],
    ids=str,
)
def test_training_texts_retrieve_themselves(changes):
    random = np.random.default_rng(0)
    texts = [
        " ".join(f"w{word}" for word in random.choice(random.integers(150, size=6), 60)) for _ in range(100)
    ]
    model = wordzoo.train(
        "paragraph_vectors", texts, **made_up.tiny("paragraph_vectors", dimensions=32, prior=2, **changes)
    )
    trained = WordVectors([str(row) for row in range(100)], model.training_vectors())
    found = trained.nearest(model.embed(texts), 1)[0][:, 0]
    assert np.mean(found == np.arange(100)) >= 0.95
