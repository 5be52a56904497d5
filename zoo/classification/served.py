"""A classifier whose class is not at hand, run through its SavedModel's signatures."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import tensorflow as tf

from wordzoo.classification.classifier import Classifier
from wordzoo.classification.targets import Outputs
from wordzoo.errors import UserError
from wordzoo.model import Serving
from wordzoo.text.tokenizer import as_tensor


class ServedClassifier(Classifier):
    """It predicts, scores and explains. To train or export it again, import its class before loading."""

    def __init__(
        self, saved_model: Any, targets: dict[str, Any], location: str, languages: Sequence[str] = ()
    ) -> None:
        super().__init__(targets, languages=languages)
        self._signature = lambda name: saved_model.signatures[name]  # keeps the model alive, untracked
        self.location = location
        self.built = True

    def _inputs(self, texts: tf.Tensor) -> dict[str, tf.Tensor]:
        return dict(
            zip(("text", "language"), self.unmarked(texts) if self.languages else [texts], strict=False)
        )

    def output_batches(self, batches: Iterable[list[str]]) -> Iterator[Outputs]:
        for texts in batches:
            outputs = self._signature("serving_default")(**self._inputs(as_tensor(texts)))
            yield {name: value.numpy() for name, value in outputs.items()}

    def explanation_outputs(self, texts: tf.Tensor, labels: tf.Tensor) -> Outputs:
        return self._signature("explain_label")(**self._inputs(texts), label=labels)

    def serving(self) -> Serving:
        raise UserError(f"Import {self.location} before loading this model in order to export it again.")
