import logging

import keras
import made_up
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework import kernels

import wordzoo
from wordzoo import catalogue
from wordzoo.classification.job import ClassificationJob, Lesson
from wordzoo.classification.neural import NeuralClassifier
from wordzoo.layers import WordEmbedding, execution
from wordzoo.settings import GradientSettings
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.optimizer import Optimizer
from wordzoo.training.runner import Runner
from wordzoo.translation.job import Lesson as PairLesson
from wordzoo.translation.job import RoutedJob, TranslationJob

NEURAL = [name for name in catalogue.PAPERS if issubclass(catalogue.model_class(name), NeuralClassifier)]
# Function calls and control flow, which the runtime places by their contents.
STRUCTURAL = {
    "PartitionedCall",
    "StatefulPartitionedCall",
    "Placeholder",
    "While",
    "StatelessWhile",
    "If",
    "StatelessIf",
}


def step_of(name, plan=None, **settings):
    if name in made_up.TRANSLATORS:
        model, pairs = made_up.untrained(name, **settings), made_up.translations_for(name, 8)
        job = (RoutedJob if model.directions else TranslationJob)(model, PairLesson(pairs, pairs))
        return Runner(job, make_cluster(), Plan()).step
    examples = made_up.reviews(8)
    job = ClassificationJob(
        made_up.untrained(name, **settings),
        Lesson(examples, examples, made_up.untrained(name).targets, "accuracy"),
    )
    return Runner(job, make_cluster(), plan or Plan()).step


def nodes(step):
    graph = step.graphs[0].graph.as_graph_def()
    return [*graph.node, *(node for function in graph.library.function for node in function.node_def)]


def has_gpu_kernel(node):
    def fits(constraint):
        attribute = node.attr[constraint.name]
        return not attribute.type or attribute.type in constraint.allowed_values.list.type

    found = kernels.get_registered_kernels_for_op(node.op).kernel
    return any(
        kernel.device_type in ("GPU", "DEFAULT") and all(map(fits, kernel.constraint)) for kernel in found
    )


@pytest.mark.skipif(not tf.test.is_built_with_cuda(), reason="only a CUDA build lists GPU kernels")
@pytest.mark.parametrize(
    ("name", "settings"),
    [(name, {"word_dropout": 0.1}) for name in NEURAL]
    + [
        (name, {}) for name in made_up.TRANSLATORS if name != "multi_target"
    ]  # its networks are those of multiway
    + [
        ("luong", {"window": "local_p"}),
        ("kim_cnn", {"optimizer": "adadelta"}),
        ("weighted_mil", {"encoder": "tfidf", "optimizer": "momentum"}),
    ],
)
def test_every_op_of_a_training_step_has_a_gpu_kernel(name, settings):
    with execution.tracing(gpu=True):
        step = step_of(name, dropout=0.1, vector_dropout=0.1, clip_norm=1, **settings)
    lacking = {
        (node.op, node.attr["T"].type)
        for node in nodes(step)
        if node.op not in STRUCTURAL and not has_gpu_kernel(node)
    }
    assert lacking == set()


def test_mixed_precision_uses_bfloat16_and_stays_close():
    mixed, full = step_of("han", Plan(mixed_precision=True)), step_of("han")
    assert any(
        node.op == "MatMul" and node.attr["T"].type == tf.bfloat16.as_datatype_enum for node in nodes(mixed)
    )
    for number in (1, 2):
        assert float(mixed(np.arange(8), number, 0.1)) == pytest.approx(
            float(full(np.arange(8), number, 0.1)), rel=0.03
        )


@pytest.mark.parametrize("clip_norm", [0, 0.5])
def test_a_repeated_row_moves_as_its_summed_gradient_does_and_no_other_row_moves(clip_norm):
    tables = []
    for repeats in (1, 100):
        model = keras.Sequential([keras.Input((), dtype="int32"), WordEmbedding(3, 2, scale=0.0)])
        gradient = tf.IndexedSlices(tf.fill([repeats, 2], 1 / repeats), tf.fill([repeats], 1))
        Optimizer(model, GradientSettings(clip_norm=clip_norm)).apply(
            [gradient], tf.constant(1.0), tf.constant(1.0)
        )
        tables.append(model.get_weights()[0])
    np.testing.assert_allclose(tables, [[[0, 0], [-0.1, -0.1], [0, 0]]] * 2, atol=1e-4)


def test_early_stopping_keeps_the_best_weights_and_tensorboard_has_the_scores(tmp_path, caplog):
    examples = made_up.reviews(200)
    opposite = [("positive" if label == "negative" else "negative",) for (label,) in examples.labels]
    keywords = made_up.tiny("kim_cnn", patience=2, min_steps=300)
    with caplog.at_level(logging.INFO, "wordzoo"):  # learning makes these validation scores worse
        model = wordzoo.train(
            "kim_cnn",
            examples,
            tmp_path,
            (examples.texts, [label for (label,) in opposite]),
            metric="log_loss",
            **keywords,
        )
    (events,) = (tmp_path / "tensorboard").iterdir()
    values = [
        value for event in tf.compat.v1.train.summary_iterator(str(events)) for value in event.summary.value
    ]
    losses = [float(tf.make_ndarray(value.tensor)) for value in values if value.tag == "validation_log_loss"]
    assert len(losses) == np.argmin(losses) + 3 < 10
    model.logit_scale.assign(1.0)
    assert model.score(type(examples)(examples.texts, opposite))["log_loss"] == pytest.approx(
        min(losses), rel=1e-4
    )


def test_a_loss_that_is_not_finite_is_an_error():
    with pytest.raises(wordzoo.UserError, match="lower learning_rate"):
        wordzoo.train(
            "kim_cnn", made_up.reviews(60), **made_up.tiny("kim_cnn", learning_rate=1e30, max_norm=0)
        )
