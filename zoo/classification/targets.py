"""What a classifier predicts. Each kind owns its loss, outputs and scores, so any paper serves all."""

import dataclasses
import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from wordzoo.classification import metrics
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.scores import headline

MAX_LABELS = 10_000

Outputs = dict[str, Any]


@dataclass(frozen=True)
class Targets:
    """`names` are the labels or aspects, in the order of the logits. `priors` are their training means."""

    names: tuple[str, ...]
    priors: tuple[float, ...]

    kind: ClassVar[str]

    def __len__(self) -> int:
        return len(self.names)

    @property
    def metrics(self) -> tuple[str, ...]:
        """The scores that a model can be selected on; the first is the default."""
        raise NotImplementedError

    def config(self) -> dict[str, Any]:
        return {"kind": self.kind, **dataclasses.asdict(self)}

    def encode(self, examples: Examples) -> np.ndarray:
        """float32 [texts, ...], as `losses` takes it."""
        raise NotImplementedError

    def columns(self, encoded: np.ndarray) -> np.ndarray:
        """[texts, names], the value that each logit should follow."""
        return encoded

    def losses(
        self, logits: tf.Tensor, encoded: tf.Tensor, class_weights: np.ndarray | None = None
    ) -> tf.Tensor:
        """[texts]"""
        raise NotImplementedError

    def activate(self, logits: tf.Tensor) -> tf.Tensor:
        raise NotImplementedError

    def outputs(self, logits: tf.Tensor) -> Outputs:
        """The batch-first tensors of `serving_default`, less the one that names the columns."""
        raise NotImplementedError

    def records(self, outputs: Outputs) -> list[dict[str, Any]]:
        """`outputs`, as arrays, turned into one plain dictionary a text."""
        raise NotImplementedError

    def scores(self, outputs: Outputs, examples: Examples) -> dict[str, Any]:
        raise NotImplementedError

    def errors(self, outputs: Outputs, examples: Examples) -> np.ndarray:
        """[texts], how badly wrong each prediction is; 0 where it is right."""
        raise NotImplementedError

    def direction(self, logits: tf.Tensor, chosen: tf.Tensor) -> tf.Tensor:
        """The mix of logits [texts, names] that an explanation of column `chosen` accounts for."""
        return tf.one_hot(chosen, len(self))

    def _labels(self, examples: Examples) -> list[tuple[str, ...]]:
        if examples.labels is None:
            raise UserError("The model predicts labels, but the data holds several columns of ratings.")
        return examples.labels

    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}


class _Labels(Targets):
    def outputs(self, logits: tf.Tensor) -> Outputs:
        probabilities = self.activate(logits)
        return {
            "label": tf.gather(tf.constant(self.names), tf.argmax(logits, 1)),
            "confidence": tf.reduce_max(probabilities, 1),
            "probabilities": probabilities,
        }

    def records(self, outputs: Outputs) -> list[dict[str, Any]]:
        rows = zip(
            *(outputs[name].tolist() for name in ("label", "confidence", "probabilities")), strict=True
        )
        return [
            {
                "label": label.decode(),
                "confidence": confidence,
                "probabilities": dict(zip(self.names, row, strict=True)),
            }
            for label, confidence, row in rows
        ]

    def errors(self, outputs: Outputs, examples: Examples) -> np.ndarray:
        probabilities, truth = outputs["probabilities"], self.columns(self.encode(examples))
        chosen = outputs.get("chosen", self.columns(probabilities.argmax(1)))
        return (np.abs(probabilities - truth) * (chosen != truth)).sum(1)


class OneLabel(_Labels):
    """Exactly one label a text. Three or more labels that are all numbers are also ordered ratings."""

    kind = "one_label"

    @property
    def metrics(self) -> tuple[str, ...]:
        ordered = len(self) > 2 and _are_numbers(self.names)
        return ("accuracy", "macro_f1", "log_loss", *(["mse"] if ordered else []))

    def encode(self, examples: Examples) -> np.ndarray:
        """The label's position; -1 for a label that the model does not know."""
        if any(len(labels) != 1 for labels in self._labels(examples)):
            raise UserError(
                "The model predicts one label a text, but the data gives some texts several or none."
            )
        positions = self._positions()
        return np.array([positions.get(label, -1) for (label,) in self._labels(examples)], np.float32)

    def columns(self, encoded: np.ndarray) -> np.ndarray:
        return encoded[:, None] == np.arange(len(self))

    def losses(
        self, logits: tf.Tensor, encoded: tf.Tensor, class_weights: np.ndarray | None = None
    ) -> tf.Tensor:
        truth = tf.one_hot(tf.cast(encoded, tf.int32), len(self))
        weighted = truth if class_weights is None else truth * class_weights
        return -tf.reduce_sum(weighted * tf.nn.log_softmax(logits), 1)

    def activate(self, logits: tf.Tensor) -> tf.Tensor:
        return tf.nn.softmax(logits)

    def direction(self, logits: tf.Tensor, chosen: tf.Tensor) -> tf.Tensor:
        """The gradient of the label's log-odds against all the others."""
        own = tf.one_hot(chosen, len(self))
        return own - tf.nn.softmax(logits - 1e9 * own)

    def scores(self, outputs: Outputs, examples: Examples) -> dict[str, Any]:
        truth, probabilities = self.encode(examples).astype(int), outputs["probabilities"]
        written = [label for (label,) in self._labels(examples)]
        ordered = "mse" in self.metrics and _are_numbers(set(written))

        def of(predicted: np.ndarray) -> dict[str, Any]:
            return metrics.of_one_label(written, [self.names[position] for position in predicted], ordered)

        majority = int(np.argmax(self.priors))
        correct = probabilities.argmax(1) == truth
        return {
            **of(probabilities.argmax(1)),
            "log_loss": metrics.log_loss(
                np.where(truth >= 0, probabilities[np.arange(len(truth)), truth], 0)
            ),
            **metrics.of_confidence(outputs["confidence"], correct),
            "baseline": {
                "label": self.names[majority],
                **headline(of(np.full(len(truth), majority))),
            },
        }


@dataclass(frozen=True)
class SeveralLabels(_Labels):
    """Any number of labels a text. With `never_none`, as in training, the likeliest is always chosen."""

    never_none: bool = False

    kind = "several_labels"

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("micro_f1", "macro_f1", "accuracy", "log_loss")

    def encode(self, examples: Examples) -> np.ndarray:
        return metrics.indicators(self._labels(examples), self.names)

    def losses(
        self, logits: tf.Tensor, encoded: tf.Tensor, class_weights: np.ndarray | None = None
    ) -> tf.Tensor:
        encoded = tf.cast(encoded, tf.float32)
        positives = encoded if class_weights is None else encoded * class_weights
        return tf.reduce_sum(positives * tf.nn.softplus(-logits) + (1 - encoded) * tf.nn.softplus(logits), 1)

    def activate(self, logits: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(logits)

    def outputs(self, logits: tf.Tensor) -> Outputs:
        bar = tf.minimum(tf.reduce_max(logits, 1, keepdims=True), 0.0) if self.never_none else 0.0
        return {**super().outputs(logits), "chosen": logits >= bar}

    def records(self, outputs: Outputs) -> list[dict[str, Any]]:
        return [
            {**record, "chosen": [self.names[position] for position in np.flatnonzero(chosen)]}
            for record, chosen in zip(super().records(outputs), outputs["chosen"], strict=True)
        ]

    def scores(self, outputs: Outputs, examples: Examples) -> dict[str, Any]:
        unseen = sorted({label for labels in self._labels(examples) for label in labels} - set(self.names))
        names = (*self.names, *unseen)
        truth = metrics.indicators(self._labels(examples), names) > 0
        chosen, probabilities = (
            np.pad(outputs[name], [(0, 0), (0, len(unseen))]) for name in ("chosen", "probabilities")
        )
        majority = int(np.argmax(self.priors))
        always = np.broadcast_to(np.arange(len(names)) == majority, truth.shape)
        return {
            **metrics.of_several_labels(truth, chosen, names),
            "log_loss": metrics.log_loss(np.where(truth, probabilities, 1 - probabilities)) * len(names),
            **metrics.of_confidence(
                outputs["confidence"], truth[np.arange(len(truth)), probabilities.argmax(1)]
            ),
            "baseline": {
                "label": self.names[majority],
                **headline(metrics.of_several_labels(truth, always, names)),
            },
        }


@dataclass(frozen=True)
class Ratings(Targets):
    """A number for each aspect, some missing. A logit is a rating's distance from its mean, in `spread`s."""

    spread: float = 1.0
    lowest: float = 0.0
    highest: float = 1.0

    kind = "ratings"

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("mse", "mae")

    def _ratings(self, examples: Examples) -> np.ndarray:
        if examples.ratings is None or not set(self.names) <= set(examples.aspects):
            raise UserError(
                f"The model rates {', '.join(self.names)}, but the data does not have these columns."
            )
        return examples.ratings[:, [examples.aspects.index(name) for name in self.names]]

    def encode(self, examples: Examples) -> np.ndarray:
        return ((self._ratings(examples) - self.priors) / self.spread).astype(np.float32)

    def losses(
        self, logits: tf.Tensor, encoded: tf.Tensor, class_weights: np.ndarray | None = None
    ) -> tf.Tensor:
        known = tf.where(tf.math.is_nan(encoded), tf.stop_gradient(logits), encoded)
        return tf.reduce_mean(tf.square(logits - known), 1)

    def activate(self, logits: tf.Tensor) -> tf.Tensor:
        return tf.clip_by_value(logits * self.spread + list(self.priors), self.lowest, self.highest)

    def outputs(self, logits: tf.Tensor) -> Outputs:
        return {"ratings": self.activate(logits)}

    def records(self, outputs: Outputs) -> list[dict[str, Any]]:
        return [{"ratings": dict(zip(self.names, row, strict=True))} for row in outputs["ratings"].tolist()]

    def scores(self, outputs: Outputs, examples: Examples) -> dict[str, Any]:
        truth = self._ratings(examples)
        baseline = metrics.of_ratings(truth, np.array(self.priors), self.names)
        return {
            **metrics.of_ratings(truth, outputs["ratings"], self.names),
            "baseline": headline(baseline),
        }

    def errors(self, outputs: Outputs, examples: Examples) -> np.ndarray:
        return np.nansum(np.square(outputs["ratings"] - self._ratings(examples)), 1)


def _are_numbers(labels: Any) -> bool:
    try:
        return all(math.isfinite(float(label)) for label in labels)
    except ValueError:
        return False


def targets_of(examples: Examples) -> Targets:
    """The targets that training on these examples gives."""
    if examples.ratings is not None:
        ratings = examples.ratings.astype(np.float64)
        unrated = [
            name for name, column in zip(examples.aspects, ratings.T, strict=True) if np.isnan(column).all()
        ]
        if unrated:
            raise UserError(f"No training row has a rating for {', '.join(unrated)}.")
        means = np.nanmean(ratings, 0)
        bounds = float(np.nanmin(ratings)), float(np.nanmax(ratings))
        return Ratings(
            examples.aspects, tuple(means.tolist()), float(np.nanstd(ratings - means)) or 1.0, *bounds
        )
    labels = examples.labels or []
    counts = Counter(label for row in labels for label in row)
    if len(counts) < 2:
        raise UserError(
            f"The data has one class only ({', '.join(counts)}), and a classifier needs at least two."
        )
    if len(counts) > MAX_LABELS or (not examples.multi_label and len(counts) == len(labels) > 10):
        raise UserError(
            f"The label column has {len(counts):,} different values in {len(labels):,} rows (the limit is "
            f"{MAX_LABELS:,}, and some must repeat); choose the right one with --label_column."
        )
    names = tuple(sorted(sorted(counts), key=float) if _are_numbers(counts) else sorted(counts))
    priors = tuple(counts[name] / len(labels) for name in names)
    return SeveralLabels(names, priors, all(labels)) if examples.multi_label else OneLabel(names, priors)


def targets_from(config: dict[str, Any]) -> Targets:
    """The inverse of `Targets.config`."""
    fields = {
        name: tuple(value) if isinstance(value, list | tuple) else value for name, value in config.items()
    }
    kinds: list[type[Targets]] = [OneLabel, SeveralLabels, Ratings]
    return {kind.kind: kind for kind in kinds}[fields.pop("kind")](**fields)  # type: ignore[index]
