"""Logistic regression on the vectors of a model that stays fixed."""

from typing import Any

import numpy as np
import scipy
import tensorflow as tf

from wordzoo import catalogue
from wordzoo.classification.classifier import Classifier
from wordzoo.classification.explanation import Attribution
from wordzoo.classification.job import Lesson
from wordzoo.classification.targets import Targets
from wordzoo.model import Serving
from wordzoo.text.tokenizer import Words


class Probe(Classifier):
    """y = W z + b, where z is the text's vector, centred and at length 1. Its settings are the encoder's."""

    part_bytes = 1 << 15

    def __init__(self, encoder: Any, targets: Targets | dict[str, Any], **kwargs: Any) -> None:
        super().__init__(targets, encoder.settings, **kwargs)
        self.encoder = encoder
        self.centre = self.add_weight((encoder.width,), "zeros", trainable=False)
        self.kernel = self.add_weight((encoder.width, len(self.targets)), "zeros")
        self.bias = self.add_weight((len(self.targets),), "zeros")
        self.built = True

    @classmethod
    def fitted(cls, encoder: Any, lesson: Lesson) -> "Probe":
        model, vectors = cls(encoder, lesson.targets), encoder.embed(lesson.train.texts)
        model.centre.assign(vectors.mean(0))
        features, truth = model._features(vectors), tf.constant(lesson.targets.encode(lesson.train))
        shape = (encoder.width + 1, len(lesson.targets))

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            weights = tf.constant(flat.reshape(shape), tf.float32)
            with tf.GradientTape() as tape:
                tape.watch(weights)
                losses = lesson.targets.losses(
                    features @ weights[:-1] + weights[-1], truth, lesson.class_weights
                )
                loss = tf.reduce_sum(losses) + tf.nn.l2_loss(weights[:-1]) / encoder.settings.cost
            return float(loss), tape.gradient(loss, weights).numpy().ravel().astype(np.float64)

        best = scipy.optimize.minimize(
            objective, np.zeros(np.prod(shape)), jac=True, method="L-BFGS-B", options={"maxiter": 200}
        )
        model.kernel.assign(best.x.reshape(shape)[:-1])
        model.bias.assign(best.x.reshape(shape)[-1])
        return model

    def _features(self, vectors: tf.Tensor) -> tf.Tensor:
        return tf.math.l2_normalize(vectors - self.centre.value, 1)

    def logits(self, words: Words, training: bool = False) -> tf.Tensor:
        return self._features(self.encoder.encode(words)) @ self.kernel.value + self.bias.value

    def attribute(self, words: Words, direction: tf.Tensor) -> Attribution:
        """With the vector's length held fixed, since it decides no label."""
        lengths = tf.norm(self.encoder.encode(words) - self.centre.value, axis=1, keepdims=True)
        slopes = tf.math.divide_no_nan(tf.matmul(direction, self.kernel.value, transpose_b=True), lengths)
        return Attribution(self.encoder.evidence(words, slopes))

    def lookup_tables(self) -> list[Any]:
        return self.encoder.lookup_tables()

    def embed(self, texts: Any) -> np.ndarray:
        return self.encoder.embed(texts)

    def word_vectors(self) -> Any:
        return self.encoder.word_vectors()

    def serving(self) -> Serving:
        serving, embed = super().serving(), self.encoder.serving().signatures["serving_default"]
        return serving._replace(signatures=serving.signatures | {"embed": embed})

    def get_config(self) -> dict[str, Any]:
        return {"targets": self.targets.config(), "encoder": catalogue.described(self.encoder)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Probe":
        return cls(**{**config, "encoder": catalogue.rebuilt(config["encoder"])})
