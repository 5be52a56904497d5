"""What every classifier shares: raw text in; labels, scores, explanations and serving signatures out."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from wordzoo.classification import explanation
from wordzoo.classification.calibration import fit_mix
from wordzoo.classification.explanation import Attribution
from wordzoo.classification.targets import Outputs, Ratings, Targets, targets_from
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.layers import execution
from wordzoo.model import TEXT, Serving, ZooModel
from wordzoo.parts import by_size
from wordzoo.refusals import refusing
from wordzoo.settings import Settings
from wordzoo.signatures import signature
from wordzoo.text.inputs import strings_of
from wordzoo.text.languages import Languages, mark_of, marked, without_marks
from wordzoo.text.tokenizer import Words, as_tensor, chunks, tokenize

_LABEL = tf.TensorSpec([None], tf.string, "label")
_WORTH_TABLES = 1 << 19  # characters from which projecting the whole vocabulary once is the quicker way
_EXPLAINED_AT_ONCE = 1 << 18  # characters


class Classifier(ZooModel):
    """A subclass gives `logits` and `attribute`. Most papers get both from `NeuralClassifier`."""

    task = "classify"
    part_bytes: ClassVar[int] = 1 << 16  # of text computed together, so that its tensors stay in the cache

    def __init__(
        self,
        targets: Targets | dict[str, Any],
        settings: Settings | Mapping[str, Any] | None = None,
        languages: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(settings, **kwargs)
        self.languages = tuple(languages)
        self.targets = targets if isinstance(targets, Targets) else targets_from(targets)
        self.logit_scale = self.add_weight((), "ones", trainable=False, name="logit_scale")
        self.logit_shift = self.add_weight((), "zeros", trainable=False, name="logit_shift")

    def logits(self, words: Words, training: bool = False) -> tf.Tensor:
        """[texts, targets], before calibration."""
        raise NotImplementedError

    def attribute(self, words: Words, direction: tf.Tensor) -> Attribution:
        """Share out the sum of `direction` × logits among words and sentences."""
        raise NotImplementedError

    def lookup_tables(self) -> list[Any]:
        return []

    def get_config(self) -> dict[str, Any]:
        languages = {"languages": list(self.languages)} if self.languages else {}
        return {**super().get_config(), "targets": self.targets.config(), **languages}

    def description(self) -> dict[str, Any]:
        own = {"predicts": self.targets.kind.replace("_", " "), "names": list(self.targets.names)}
        return own | ({"languages": list(self.languages)} if self.languages else {})

    def unmarked(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor | None]:
        return without_marks(texts) if self.languages else (texts, None)

    def words_of(self, texts: tf.Tensor) -> Words:
        texts, languages = self.unmarked(texts)
        return tokenize(texts)._replace(languages=languages)

    def calibrated(self, logits: tf.Tensor) -> tf.Tensor:
        return logits * self.logit_scale.value + self.logit_shift.value

    def calibrate(self, examples: Examples, shift: bool = True) -> dict[str, Any]:
        """Fit the probabilities to validation data, and return its scores."""
        logits = self.raw_logits(examples.texts)
        (scale,), offset = fit_mix(self.targets, logits[None], self.targets.encode(examples), shift)
        self.logit_scale.assign(scale)
        self.logit_shift.assign(offset)
        return self.targets.scores(self.outputs_of(logits), examples)

    # Keras

    def call(self, texts: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Probabilities, or ratings, for string [texts]."""
        return self.targets.activate(
            self.calibrated(self.logits(self.words_of(tf.reshape(texts, [-1])), training))
        )

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (input_shape[0], len(self.targets))

    # Graphs

    def _logits_in_parts(self, texts: tf.Tensor, part_bytes: int) -> tf.Tensor:
        (logits,) = by_size(
            texts, part_bytes, lambda rows: [self.logits(self.words_of(texts[rows]))], [tf.float32]
        )
        return tf.ensure_shape(logits, [None, len(self.targets)])

    def _explain(self, texts: tf.Tensor, labels: tf.Tensor) -> Outputs:
        return explanation.outputs(self, texts, labels)

    def _graph(self, name: str, function: Callable[..., Any], *inputs: tf.TensorSpec, **choices: Any) -> Any:
        return self._once(name, lambda: execution.traced(function, *inputs, **choices))

    def serving(self) -> Serving:
        tables: dict[Hashable, execution.DerivedTable] = {}
        columns = "aspects" if isinstance(self.targets, Ratings) else "labels"

        def classify(text: tf.Tensor) -> Outputs:
            outputs = self.targets.outputs(self.calibrated(self._logits_in_parts(text, self.part_bytes)))
            return {**outputs, columns: tf.tile(tf.constant([self.targets.names]), [tf.size(text), 1])}

        explain = execution.traced(lambda text, label: self._explain(text, label), TEXT, _LABEL, gpu=False)
        signatures = {
            "serving_default": signature(self, classify, tables=tables),
            "explain": signature(self, lambda text: explain(text, tf.zeros_like(text))),
            "explain_label": signature(self, lambda text, label: explain(text, label), _LABEL),
        }
        return Serving(signatures, [*self.lookup_tables(), *tables.values()])

    # Python

    def _tabled_graph(self) -> Any:
        """Its tables are rebuilt whenever the weights have changed, by whatever means."""
        memory = self._memory
        graph = self._graph(
            "tabled", lambda text: self._logits_in_parts(text, self.part_bytes), TEXT, tables=memory.tables
        )
        weights = [tf.reshape(weight.value, [1, -1]) for weight in self.weights] if memory.tables else []
        fingerprints = [tf.fingerprint(weight).numpy().tobytes() for weight in weights]
        if fingerprints != memory.fingerprints:
            for table in memory.tables.values():
                table.refresh()
            memory.fingerprints = fingerprints
        return graph

    def _logit_batches(self, batches: Iterable[list[str]]) -> Iterator[tf.Tensor]:
        tabled = None
        for texts in batches:
            if tabled is None and sum(map(len, texts)) >= _WORTH_TABLES:
                tabled = self._tabled_graph()
            graph = tabled or self._graph(
                "direct", lambda text: self._logits_in_parts(text, 4 * self.part_bytes), TEXT
            )
            yield graph(as_tensor(texts))

    def raw_logits(self, texts: Iterable[str]) -> np.ndarray:
        return np.concatenate([logits.numpy() for logits in self._logit_batches(chunks(texts))])

    def outputs_of(self, raw_logits: Any) -> Outputs:
        return {
            name: value.numpy() for name, value in self.targets.outputs(self.calibrated(raw_logits)).items()
        }

    def output_batches(self, batches: Iterable[list[str]]) -> Iterator[Outputs]:
        return map(self.outputs_of, self._logit_batches(batches))

    def outputs_for(self, texts: list[str]) -> Outputs:
        """What `serving_default` gives for at least one text, as arrays."""
        parts = list(self.output_batches(chunks(texts)))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def stream(self, batches: Iterable[list[str]]) -> Iterator[list[dict[str, Any]]]:
        """`predict` for each batch as it arrives."""
        return map(self.targets.records, self.output_batches(batches))

    def _marked(self, texts: Any, language: Languages) -> Iterable[str]:
        return (
            marked(list(strings_of(texts)), language, self.languages) if self.languages else strings_of(texts)
        )

    def predict(self, texts: Any, language: Languages = None, **keras_options: Any) -> list[dict[str, Any]]:
        """A dictionary a text: `label`, `confidence` and `probabilities`, or `ratings`."""
        return [
            record for records in self.stream(chunks(self._marked(texts, language))) for record in records
        ]

    def score(self, examples: Examples) -> dict[str, Any]:
        """Scores against the examples' own labels, beside the majority baseline."""
        return self.targets.scores(self.outputs_for(examples.texts), examples)

    def explanation_outputs(self, texts: tf.Tensor, labels: tf.Tensor) -> Outputs:
        return self._graph("explain", self._explain, TEXT, _LABEL)(texts, labels)

    def explain(
        self, texts: Any, label: str | None = None, language: Languages = None
    ) -> list[dict[str, Any]]:
        """`predict`, with weighted `sentences` and `words` for `label` (default: the predicted one)."""
        if label is not None and label not in self.targets.names:
            raise UserError(f"The model has no label '{label}'; it has {', '.join(self.targets.names)}.")
        explained = []
        for batch in chunks(self._marked(texts, language), _EXPLAINED_AT_ONCE, padded=True):
            with refusing():
                tensors = self.explanation_outputs(as_tensor(batch), as_tensor([label or ""] * len(batch)))
            outputs = {name: value.numpy() for name, value in tensors.items()}
            explained += explanation.records(
                [mark_of(text)[1] for text in batch] if self.languages else batch,
                outputs,
                self.targets.records(outputs),
            )
        return explained

    def summarize(self, texts: Any, share: float = 0.2, count: int | None = None) -> list[str]:
        """Each text's weightiest sentences in their order: `count` of them, or else `share`, at least one."""
        return [explanation.summary(explained, share, count) for explained in self.explain(texts)]
