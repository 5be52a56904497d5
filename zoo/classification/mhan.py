"""Pappas and Popescu-Belis 2017, "Multilingual Hierarchical Attention Networks"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import keras
import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.classification.han import Han, HanSettings
from wordzoo.classification.neural import Batch, Reading
from wordzoo.classification.targets import Ratings
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.layers import Packed, pool, transform
from wordzoo.layers.packed import Pooled
from wordzoo.text.languages import mark_of, repeats
from wordzoo.text.tokenizer import Words

_ABSENT = -1e4  # the logit of a label that a language does not have


@dataclass(frozen=True)
class MhanSettings(HanSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "size_power": 0.0,
        "learning_rate": 0.001,
        "batch_size": 16,
        "dropout": 0.0,
        "word_dropout": 0.0,
        "vector_dropout": 0.0,
    }
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("size_power",)

    sharing: Literal["both", "encoders", "attention"] = "both"  # what all languages have in common
    size_power: float = 0.3  # each language is drawn as its size to this power; 0 for equally
    carry_over: bool = False  # off: the aligned vectors stay fixed


class Mhan(Han):
    """A HAN for each language, sharing encoders, attention or both. Each has a head over its own labels."""

    settings_class = MhanSettings
    labels_by_language = True
    vocabulary: Any

    def __init__(
        self, *given: Any, label_sets: Mapping[str, Sequence[str]] | None = None, **more: Any
    ) -> None:
        object.__setattr__(self, "_label_sets", {code: list(own) for code, own in (label_sets or {}).items()})
        super().__init__(*given, **more)

    @classmethod
    def taught_by(cls, languages: Sequence[str], *parts: Examples) -> dict[str, Any]:
        if not languages:
            return {}
        found: dict[str, set[str]] = {}
        for part in parts:
            for text, labels in zip(part.texts, part.labels or (), strict=False):
                found.setdefault(mark_of(text)[0], set()).update(labels)
        if "" in found or not found:
            raise UserError("mhan needs labels, and each text's language, as in --data=en=a.csv+de=b.csv.")
        return {"label_sets": {code: sorted(found[code]) for code in languages if code in found}}

    @classmethod
    def languages_read(cls, languages: tuple[str, ...], train: Examples) -> tuple[str, ...]:
        return tuple(cls.taught_by(languages, train)["label_sets"])

    def make_head(self) -> Any:
        return [super(Mhan, self).make_head() for _ in self.languages or [""]]

    def weights_by_target(self) -> list[keras.Variable]:
        return [weight for head in self.head for weight in head.weights]

    def build_layers(self) -> None:
        if self.languages and (
            isinstance(self.targets, Ratings) or set(self._label_sets) != {*self.languages}
        ):
            raise UserError(f"mhan needs labelled texts in each of {', '.join(self.languages)}.")
        sharing, count = self.settings.sharing, len(self.head)
        encoders, poolings = (count if sharing == other else 1 for other in ("attention", "encoders"))
        self.encoders = [[self.make_encoder(), self.make_encoder()] for _ in range(encoders)]
        self.poolings = [[self.make_pooling(), self.make_pooling()] for _ in range(poolings)]

    def encode(self, words: Words) -> Batch:
        languages = self.vocabulary.resolve(words)[1] if self.languages else tf.zeros_like(words.lengths)
        return super().encode(words)._replace(languages=languages)

    def passes(self, batch: Batch) -> np.ndarray:
        return np.take(repeats(np.bincount(batch.languages), self.settings.size_power), batch.languages)

    def _level(self, level: int, inputs: Packed, languages: tf.Tensor, training: bool) -> Pooled:
        """Each sequence, of words or of sentences, through its language's encoder and attention."""

        def read_as(number: int, sequences: Packed) -> Pooled:
            encoder, pooling = (own[number % len(own)][level] for own in (self.encoders, self.poolings))
            return pool(pooling, transform(encoder, sequences, training), training)

        if len(self.encoders) == len(self.poolings) == 1:
            return read_as(0, inputs)
        sequences, places = (
            tf.dynamic_partition(tf.range(tf.size(own)), own, len(self.head))
            for own in (languages, tf.gather(languages, inputs.segments))
        )
        parts = []
        for number in range(len(self.head)):
            used, index = tf.unique(tf.gather(inputs.index, places[number]))
            lengths = tf.gather(inputs.lengths, sequences[number])
            parts.append(read_as(number, Packed(tf.gather(inputs.rows, used), lengths, index)))
        vectors, weights = zip(*parts, strict=True)
        return Pooled(
            segments.in_order(sequences, vectors),
            None if weights[0] is None else segments.in_order(places, weights),
        )

    def scored(self, words: Packed, batch: Batch, training: bool) -> tuple[Reading, tf.Tensor]:
        lower = self._level(0, words, tf.gather(batch.languages, segments.ids(batch.sentences)), training)
        upper = self._level(1, Packed(lower.vectors, batch.sentences), batch.languages, training)
        reading = Reading(upper.vectors, lower.vectors, lower.weights, upper.weights)
        features = self.dropout(reading.texts, training=training)
        logits = tf.gather(tf.stack([head(features) for head in self.head], 1), batch.languages, batch_dims=1)
        if self.languages:
            has = [np.isin(self.targets.names, self._label_sets[code]) for code in self.languages]
            logits = tf.where(tf.gather(np.array(has), batch.languages), logits, _ABSENT)
        return reading, logits

    def description(self) -> dict[str, Any]:
        return super().description() | {f"labels in {code}": own for code, own in self._label_sets.items()}

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"label_sets": self._label_sets}
