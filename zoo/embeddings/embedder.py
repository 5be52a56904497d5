"""What every model of vectors shares: raw text in, a vector out, and its words as a light object."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.embeddings.settings import VectorSettings
from wordzoo.layers import execution
from wordzoo.layers.embedding import gather_rows
from wordzoo.model import TEXT, Serving, ZooModel
from wordzoo.parts import by_size
from wordzoo.settings import Settings
from wordzoo.signatures import signature
from wordzoo.text.inputs import embedded
from wordzoo.text.phrases import Phrases
from wordzoo.text.tokenizer import SPLITTERS, Words
from wordzoo.text.vocabulary import Vocabulary
from wordzoo.vectors import WordVectors
from wordzoo.vectors.scores import score_tests


@dataclass(frozen=True)
class Material:
    """What vectors are learnt from."""

    data: Any  # whatever the model `reads`; it can be iterated many times
    vectors: WordVectors | None = None
    image_features: WordVectors | None = None
    seed: int = 0
    scratch: Path | None = None  # for files as large as the corpus


class Embedder(ZooModel):
    """A subclass gives `learn`. Row 0 of `vectors` belongs to unknown words, which count for nothing."""

    task = "embed"
    settings_class: ClassVar[type[Settings]] = VectorSettings
    reads: ClassVar[str] = "corpus"  # or "treebank", or "lexicon"
    vocabulary_class: ClassVar[type[Vocabulary]] = Vocabulary
    needs_images: ClassVar[bool] = False
    part_bytes: ClassVar[int] = 1 << 16

    def __init__(
        self,
        words: Sequence[str],
        settings: Settings | Mapping[str, Any] | None = None,
        phrases: Sequence[Sequence[str]] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(settings, **kwargs)
        folds = self.settings.tokens == "words"
        self.vocabulary, self.split = (
            self.vocabulary_class(words, folds),
            Phrases(SPLITTERS[self.settings.tokens], phrases),
        )
        self.add_tables()
        self.built = True

    def add_tables(self) -> None:
        self.vectors = self.table(self.settings.dimensions)

    def table(self, width: int, rows: int | None = None) -> Any:
        return self.add_weight((rows or len(self.vocabulary), width), "zeros", trainable=False)

    @classmethod
    def learn(cls, material: Material, settings: Any) -> Any:
        """The finished model, or for the runner an `Objective` or `Stages` of them."""
        raise NotImplementedError

    @classmethod
    def is_solved(cls, settings: Any) -> bool:
        return True

    @classmethod
    def of(cls, vectors: WordVectors, settings: Any = None, **further: Any) -> Any:
        model = cls(
            vectors.words, cls.with_vectors(settings or cls.settings_class(), vectors.dimension), **further
        )
        model.vectors.assign(np.pad(vectors.matrix, [(1, 0), (0, 0)]))
        return model

    @classmethod
    def with_vectors(cls, settings: Any, dimensions: int) -> Any:
        return settings.changed({"dimensions": dimensions})

    def get_config(self) -> dict[str, Any]:
        phrases = [list(pairs.words) for pairs in self.split.passes]
        return {**super().get_config(), "words": list(self.vocabulary.words), "phrases": phrases}

    def description(self) -> dict[str, Any]:
        return {"words": len(self.vocabulary.words)}

    def lookup_tables(self) -> list[Any]:
        return [vocabulary.table for vocabulary in (self.vocabulary, *self.split.passes)]

    def token_vectors(self, ids: tf.Tensor, texts: tf.Tensor) -> tf.Tensor:
        return gather_rows(self.vectors, ids)

    def encode(self, words: Words) -> tf.Tensor:
        """[texts, width]: the mean vector of each text's known words, or zeros."""
        ids, texts, _ = self.vocabulary.known(words)
        count = tf.size(words.lengths)
        sizes = tf.cast(tf.maximum(segments.counts(texts, count), 1), tf.float32)
        return segments.total(self.token_vectors(ids, texts), texts, count) / sizes[:, None]

    @property
    def width(self) -> int:
        return self.settings.dimensions

    def words_of(self, texts: tf.Tensor) -> Words:
        return self.split(texts)

    def call(self, texts: tf.Tensor) -> tf.Tensor:
        return self.encode(self.words_of(tf.reshape(texts, [-1])))

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (input_shape[0], self.width)

    def _outputs(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        (vectors,) = by_size(text, self.part_bytes, lambda rows: [self.call(text[rows])], [tf.float32])
        return {"embedding": tf.ensure_shape(vectors, [None, self.width])}

    def serving(self) -> Serving:
        return Serving({"serving_default": signature(self, self._outputs)}, self.lookup_tables())

    def embed(self, texts: Any) -> np.ndarray:
        """float32 [texts, width]."""
        return embedded(self._once("embed", lambda: execution.traced(self._outputs, TEXT)), texts)

    def predict(self, texts: Any, **keras_options: Any) -> np.ndarray:
        return self.embed(texts)

    def word_vectors(self) -> WordVectors:
        return WordVectors(list(self.vocabulary.words), self.vectors.numpy()[1:])

    def score(self, tests: Iterable[Any]) -> dict[str, Any]:
        """On analogy and similarity sets."""
        return score_tests(self.word_vectors(), tests)
