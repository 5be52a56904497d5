import made_up
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.svm import LinearSVC

import wordzoo

TRAIN, TEST = made_up.reviews(200), made_up.reviews(30, seed=1)
POSITIVE = np.array([label == "positive" for (label,) in TRAIN.labels])
BIGRAMS = {"ngram_range": (1, 2), "token_pattern": r"\w+|\."}


def trained(**settings):
    return wordzoo.train("nbsvm", TRAIN, valid=TEST, ngrams=2, min_count=1, cost=0.05, **settings)


def test_equations():
    vectorizer = CountVectorizer(binary=True, **BIGRAMS)
    x = vectorizer.fit_transform(TRAIN.texts).toarray()
    p, q = 1 + x[POSITIVE].sum(0), 1 + x[~POSITIVE].sum(0)
    r = np.log((p / p.sum()) / (q / q.sum()))
    svm = LinearSVC(C=0.05).fit(x * r, POSITIVE)
    w = 0.75 * np.abs(svm.coef_[0]).mean() + 0.25 * svm.coef_[0]
    expected = (vectorizer.transform(TEST.texts).toarray() * r) @ w + svm.intercept_[0]
    np.testing.assert_allclose(trained(interpolation=0.25).raw_logits(TEST.texts)[:, 1], expected, atol=0.02)


def test_tfidf_weighting_is_scikit_learns():
    vectorizer = TfidfVectorizer(sublinear_tf=True, **BIGRAMS)
    svm = LinearSVC(C=0.05).fit(vectorizer.fit_transform(TRAIN.texts), POSITIVE)
    expected = svm.decision_function(vectorizer.transform(TEST.texts))
    np.testing.assert_allclose(trained(weighting="tfidf").raw_logits(TEST.texts)[:, 1], expected, atol=0.02)


def test_word_evidence_adds_up_to_the_log_odds():
    model = trained()
    (empty,), (record,) = model.predict([""]), model.explain(TEST.texts[:1], "positive")
    odds = [
        np.log(own["probabilities"]["positive"] / own["probabilities"]["negative"]) for own in (record, empty)
    ]
    assert sum(word["evidence"] for word in record["words"]) == pytest.approx(odds[0] - odds[1], abs=1e-3)


def test_characters_recognise_words_that_training_lacks():
    model = wordzoo.train("nbsvm", made_up.topics(200), unit="character", ngrams=4, weighting="tfidf", cost=1)
    assert [record["label"] for record in model.predict(["The wildcats.", "The trainsets."])] == [
        "cats",
        "trains",
    ]


def test_max_weights_keeps_the_commonest_ngrams():
    assert trained(max_weights=40).kernel.shape == (20, 2)
