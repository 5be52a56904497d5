import dataclasses
import logging
import sys

import filelock
import made_up
import numpy as np
import pytest

import wordzoo
from wordzoo import catalogue
from wordzoo.examples import Examples

TINY = made_up.tiny("kim_cnn")


def test_a_finished_run_is_returned_and_another_job_is_refused(kim_run, reviews_csv):
    before = sorted(kim_run.rglob("*"))
    assert (
        wordzoo.train("kim_cnn", reviews_csv, kim_run, **TINY).predict("very good")[0]["label"] == "positive"
    )
    for data, keywords, cause in [
        (reviews_csv, made_up.tiny("kim_cnn", filters=9), "filters had 8, not 9"),
        (reviews_csv, TINY | {"seed": 1}, "seed had 0, not 1"),
        (made_up.reviews(301), TINY, "data had other contents"),
    ]:
        with pytest.raises(wordzoo.UserError, match=cause):
            wordzoo.train("kim_cnn", data, kim_run, **keywords)
    assert sorted(kim_run.rglob("*")) == before


def test_a_folder_that_is_in_use_or_holds_other_files_is_left_alone(tmp_path, reviews_csv):
    with filelock.FileLock(tmp_path / ".lock"), pytest.raises(wordzoo.UserError, match="Another process"):
        wordzoo.train("nbsvm", reviews_csv, tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(wordzoo.UserError, match="not a wordzoo run"):
        wordzoo.train("nbsvm", reviews_csv, tmp_path)


@pytest.mark.parametrize(
    ("model", "keywords", "cause"),
    [
        ("bert", {}, "no model 'bert'"),
        ("kim_cnn", {"filtres": 3}, "no setting 'filtres'"),
        ("kim_cnn", {"dropout": 1.5}, "below 1"),
        ("kim_cnn", {"widths": "3,0"}, "above 0"),
        ("kim_cnn", {"variant": "static"}, "give --vectors"),
        ("kim_cnn", {"metric": "mse"}, "does not fit"),
        ("kim_cnn", {"devices": [7]}, "GPU:7 is absent"),
        ("kim_cnn", {"strategy": "multi_worker"}, "needs TF_CONFIG"),
        ("nbsvm", {"strategy": "mirrored"}, "takes no --strategy"),
        ("weighted_mil", {"solver": "projections", "encoder": "gru"}, "fixed features"),
        ("weighted_mil", {"preset": "paper"}, "columns of ratings"),
        ("auto", {"candidates": "bert"}, "must be among"),
    ],
)
def test_mistakes_are_named_and_leave_the_folder_free(model, keywords, cause, reviews_csv, tmp_path):
    with pytest.raises(wordzoo.UserError, match=cause):
        wordzoo.train(model, reviews_csv, tmp_path / "run", **keywords)
    assert not (tmp_path / "run/run.json").exists()


@pytest.mark.parametrize("name", catalogue.PAPERS)
def test_the_papers_settings_are_valid(name):
    settings = catalogue.model_class(name).settings_class()
    assert (
        dataclasses.asdict(settings.changed(settings.PAPER)) == dataclasses.asdict(settings) | settings.PAPER
    )


def test_evaluate_counts_texts_that_training_had(kim_run):
    seen, new = made_up.reviews(5), made_up.reviews(7, seed=9)
    scores = wordzoo.evaluate(
        kim_run, Examples([text.upper() for text in seen.texts], seen.labels).joined(new)
    )
    assert (scores["texts"], scores["seen_in_training"]) == (12, 5)


@pytest.mark.parametrize("name", ["kim_cnn", "nbsvm"])
def test_several_labels(name):
    model, test = wordzoo.train(name, made_up.topics(300), **made_up.tiny(name)), made_up.topics(50, seed=1)
    assert model.score(test)["micro_f1"] > 0.95
    assert model.predict("The cats and. A rain with story.")[0]["chosen"] == ["cats", "rain"]


@pytest.mark.parametrize("name", ["kim_cnn", "nbsvm"])
def test_class_weights_decide_a_text_that_both_labels_have(name):
    rows = [("the film", "common")] * 60 + [("the film", "rare")] * 20
    weighted = (
        wordzoo.train(
            name,
            rows,
            valid=rows,
            class_weights=weights,
            **made_up.tiny(name, **({"patience": 0} if name == "kim_cnn" else {})),
            metric="log_loss",
        )
        for weights in (None, "rare=30")
    )
    assert [model.predict("the film")[0]["label"] for model in weighted] == ["common", "rare"]


def test_init_from_keeps_what_was_learnt_and_adds_words_and_labels(kim_run):
    earlier, random = wordzoo.load(kim_run), np.random.default_rng(0)
    data = made_up.reviews(60, seed=4).joined(
        Examples([made_up.sentence(random, "lukewarm") for _ in range(30)], [("mixed",)] * 30)
    )
    frozen = wordzoo.train(
        data=data, init_from=kim_run, epochs=1, learning_rate=1e-12, word_learning_rate=1e-12
    )
    assert frozen.targets.names == ("mixed", "negative", "positive")
    np.testing.assert_allclose(
        frozen.raw_logits(data.texts[:9])[:, 1:], earlier.raw_logits(data.texts[:9]), atol=1e-4
    )
    tuned = wordzoo.train(data=data, init_from=kim_run, epochs=8)
    assert tuned.predict("The lukewarm film.")[0]["label"] == "mixed"
    assert tuned.score(made_up.reviews(100, seed=6))["accuracy"] > 0.9
    with pytest.raises(wordzoo.UserError, match="change the shape"):
        wordzoo.train(data=data, init_from=kim_run, filters=3)


def test_folds_and_seeds_give_a_mean_and_spread_and_resume(tmp_path, caplog):
    data = made_up.reviews(45)
    scores = wordzoo.cross_validate("nbsvm", data, tmp_path, folds=3, seeds=2)
    accuracies = [run["accuracy"] for run in scores["runs"]]
    assert [(run["fold"], run["seed"]) for run in scores["runs"]] == [
        (fold, seed) for fold in (1, 2, 3) for seed in (0, 1)
    ]
    assert (scores["accuracy"], scores["spread"]["accuracy"]) == pytest.approx(
        (np.mean(accuracies), np.std(accuracies, ddof=1))
    )
    with caplog.at_level(logging.INFO, "wordzoo"):
        assert wordzoo.cross_validate("nbsvm", data, tmp_path, folds=3, seeds=2) == scores
    assert caplog.messages == []
    assert wordzoo.cross_validate("nbsvm", data, seeds=2)["scored_on"] == "validation"


@pytest.mark.parametrize("name", ["own_models:BagOfVectors", "own_models:KerasHan"])
def test_a_users_class_trains_and_its_export_opens_without_importing_it(name, tmp_path, monkeypatch):
    data = made_up.topics(200)
    model = wordzoo.train(name, data, tmp_path, **made_up.tiny(name))
    assert model.provenance.validation["micro_f1"] > 0.9
    assert type(wordzoo.load(tmp_path)) is type(model)
    monkeypatch.delitem(sys.modules, "own_models")
    served = wordzoo.load(tmp_path)
    assert served.score(data)["log_loss"] == pytest.approx(model.score(data)["log_loss"], abs=1e-4)
    assert served.summarize(data.texts[:3]) == model.summarize(data.texts[:3])
    assert "own_models" not in sys.modules


def test_validation_data_can_have_its_aspects_in_another_order():
    valid = made_up.aspect_reviews(20, seed=1)
    swapped = dataclasses.replace(valid, ratings=valid.ratings[:, ::-1], aspects=valid.aspects[::-1])
    keywords = made_up.tiny("dan", min_steps=5)
    first, second = (
        wordzoo.train("dan", made_up.aspect_reviews(40), valid=own, **keywords) for own in (valid, swapped)
    )
    assert first.provenance.validation["mse"] == pytest.approx(second.provenance.validation["mse"])


def test_slips_of_letter_case_in_labels_give_the_clean_result(caplog):
    examples = made_up.reviews(100)
    clean = [(text, label) for text, (label,) in zip(examples.texts, examples.labels, strict=True)]
    slips = [(text, label if row % 10 else label.title()) for row, (text, label) in enumerate(clean)]
    shouted = [(text, label.upper()) for text, label in clean]
    model, expected = wordzoo.train("nbsvm", slips, valid=shouted), wordzoo.train("nbsvm", clean, valid=clean)
    assert model.provenance.validation == expected.provenance.validation
    assert wordzoo.evaluate(model, shouted) == wordzoo.evaluate(expected, clean)
    both = wordzoo.train(
        "nbsvm", [(text, "Apple" if label == "positive" else "apple") for text, label in clean]
    )
    assert both.targets.names == ("Apple", "apple") and "both common" in caplog.text
