import numpy as np
import pytest
from scipy.special import expit, softmax

from wordzoo import UserError
from wordzoo.classification.calibration import fit_mix
from wordzoo.classification.job import class_weights_of
from wordzoo.classification.targets import OneLabel, SeveralLabels, targets_of
from wordzoo.examples import Examples


def labelled(*labels, multi_label=False):
    return Examples(["text"] * len(labels), [tuple(own.split()) for own in labels], multi_label)


def scores(targets, probabilities, examples):
    logits = np.log(np.array(probabilities, np.float32))
    if isinstance(targets, SeveralLabels):
        logits -= np.log1p(-np.array(probabilities, np.float32))
    return targets.scores({name: value.numpy() for name, value in targets.outputs(logits).items()}, examples)


def test_ordered_ratings_worked_example():
    targets = targets_of(labelled("10", "2", "2", "1"))
    result = scores(
        targets,
        [[0.85, 0.1, 0.05], [0.3, 0.55, 0.15], [0.3, 0.45, 0.25], [0.02, 0.02, 0.96]],
        labelled("1", "2", "10", "10"),
    )
    assert targets.names == ("1", "2", "10")
    assert (result["accuracy"], result["mse"]) == (0.75, 64 / 4)
    assert result["macro_f1"] == pytest.approx((1 + 2 / 3 + 2 / 3) / 3)
    assert result["per_class"]["2"] == {
        "precision": 0.5,
        "recall": 1.0,
        "f1": pytest.approx(2 / 3),
        "texts": 1,
    }
    assert result["confusion"] == [[1, 0, 0], [0, 1, 0], [0, 1, 1]]
    assert (result["baseline"]["label"], result["baseline"]["accuracy"], result["baseline"]["mse"]) == (
        "2",
        0.25,
        129 / 4,
    )
    assert result["coverage"][:2] == [
        {"threshold": 0.0, "coverage": 1.0, "precision": 0.75},
        {"threshold": 0.5, "coverage": 0.75, "precision": 1.0},
    ]


def test_a_label_that_training_lacked_counts_as_an_error():
    result = scores(targets_of(labelled("a", "b")), [[0.9, 0.1], [0.9, 0.1]], labelled("a", "c"))
    assert result["accuracy"] == 0.5 and result["per_class"]["c"]["recall"] == 0


def test_several_labels_worked_example():
    targets = targets_of(labelled("a b", "a", "c", multi_label=True))
    result = scores(targets, [[0.9, 0.6, 0.1], [0.4, 0.1, 0.2]], labelled("a b", "a d", multi_label=True))
    assert (result["micro_f1"], result["accuracy"]) == (pytest.approx(6 / 7), 0.5)
    assert result["macro_f1"] == pytest.approx(2 / 3)  # c is neither true nor chosen


def test_calibration_recovers_temperature_offset_and_the_useful_model():
    random = np.random.default_rng(0)
    logits, names = random.normal(size=(20_000, 3)) * 2, (("a", "b", "c"), (0.3, 0.3, 0.4))
    truth = (softmax(logits, 1).cumsum(1) < random.random((20_000, 1))).sum(1)
    weights, _ = fit_mix(
        OneLabel(*names), np.stack([4 * logits, random.normal(size=logits.shape)]), truth, True
    )
    np.testing.assert_allclose(weights, [0.25, 0], atol=0.03)
    (scale,), offset = fit_mix(
        SeveralLabels(*names), logits[None], random.random(logits.shape) < expit(2 * logits - 1), True
    )
    assert (scale, offset) == pytest.approx((2, -1), abs=0.12)


def test_few_validation_texts_without_an_error_do_not_give_certainty():
    (scale,), _ = fit_mix(
        OneLabel(("a", "b"), (0.5, 0.5)), np.eye(2)[None, [0, 1] * 4], np.array([0, 1] * 4), False
    )
    assert expit(scale) == pytest.approx(0.9, abs=0.01)


def test_class_weights():
    targets = targets_of(labelled("a", "a", "a", "b=c"))
    np.testing.assert_allclose(class_weights_of(targets, "balanced"), [2 / 3, 2])
    np.testing.assert_allclose(class_weights_of(targets, "b=c=5"), [1, 5])
    with pytest.raises(UserError, match="for a, b=c"):
        class_weights_of(targets, "z=2")


@pytest.mark.parametrize(
    ("labels", "cause"), [(["a"] * 3, "one class only"), (list(map(str, range(50))), "50 different values")]
)
def test_unusable_labels(labels, cause):
    with pytest.raises(UserError, match=cause):
        targets_of(labelled(*labels))
