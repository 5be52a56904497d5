import logging

import made_up
import numpy as np
import pytest

import wordzoo
from wordzoo.workflows import auto


def test_it_is_the_default_and_learns_a_script_without_spaces_and_many_labels():
    rows = [
        (f"今天{chr(0x4E00 + label)}{chr(0x5E00 + label)}很好{row}", f"{label:03}")
        for label in range(150)
        for row in range(6)
    ]
    model = wordzoo.train(data=rows, minutes=0.2)
    assert model.predict(f"昨天{chr(0x4E07)}{chr(0x5E07)}")[0]["label"] == "007"


def test_the_reported_score_is_from_before_the_validation_texts_are_fitted():
    labels = np.random.default_rng(0).choice(["a", "b"], 400).tolist()
    noise = [(f"token{row} word{row} item{row}", label) for row, label in enumerate(labels)]
    model = wordzoo.train("auto", noise[:300], valid=noise[300:], candidates="nbsvm")
    assert model.provenance.validation["accuracy"] < 0.75
    assert wordzoo.evaluate(model, noise[300:])["seen_in_training"] == 100


def test_data_beyond_memory_is_sampled_and_said_to_be(monkeypatch, caplog):
    monkeypatch.setattr(auto, "_PROBE_WORK", 1)
    monkeypatch.setattr(auto, "_MOST_CHARACTERS", 20_000)
    with caplog.at_level(logging.INFO, "wordzoo"):
        model = wordzoo.train("auto", made_up.reviews(1000), candidates="nbsvm", max_members=1)
    assert len(model.members) == 1 and model.provenance.validation["accuracy"] > 0.9
    assert any("% of the training texts" in message and "100%" not in message for message in caplog.messages)


def test_an_interrupted_search_keeps_its_trials(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(auto._Search, "blend", interrupt)
        wordzoo.train("auto", made_up.reviews(200), tmp_path, candidates="nbsvm")
    monkeypatch.setattr("wordzoo.workflows.trials.fit", interrupt)
    assert (
        wordzoo.train("auto", made_up.reviews(200), tmp_path, candidates="nbsvm").provenance.validation[
            "accuracy"
        ]
        > 0.9
    )


@pytest.mark.slow
def test_ratings_go_to_the_neural_candidates():
    scores = wordzoo.train(data=made_up.aspect_reviews(400), minutes=0.5).provenance.validation
    assert scores["mse"] < scores["baseline"]["mse"] / 2
