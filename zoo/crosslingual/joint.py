"""The frame of the methods that learn from parallel sentences:  Σ L(each language) + λ Ω(both)."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.crosslingual.aligned import Aligned, Supervision
from wordzoo.crosslingual.bitext import Bitext, BitextSettings, Texts
from wordzoo.embeddings.sampling import Noise, keep_chances
from wordzoo.layers import WordEmbedding, execution
from wordzoo.model import ZooModel
from wordzoo.settings import GradientSettings
from wordzoo.vectors import WordVectors
from wordzoo.vectors.languages import by_rarity, retrieval

_SALTS = 1 << 20
_LONGEST_SENTENCE = 40  # words; a corpus of longer texts gets smaller batches


@dataclass(frozen=True)
class JointSettings(BitextSettings, GradientSettings):
    bilingual_weight: float = 1.0  # of the bilingual term against the monolingual ones (lambda)
    batch_size: int = 1024  # pairs a step
    epochs: int = 2
    min_steps: int = 200
    patience: int = 0


class Side(NamedTuple):
    """Some texts of one language, and words drawn from that language."""

    ids: Any  # int32 [words]
    lengths: Any  # int32 [texts]
    noise: Any  # int32 [draws]


class Joint(ZooModel):
    """The network that is trained; only its word vectors are kept. A paper gives one term or both."""

    has_monolingual: ClassVar[bool] = True

    def __init__(self, bitext: Bitext, given: Supervision, settings: Any) -> None:
        super().__init__(settings)
        self._bitext = lambda: bitext  # unseen by Keras's tracking
        self.embedding = self.table(settings.dimensions, 0.5 / math.sqrt(settings.dimensions))
        ranges = {language: bitext.vocabulary.ids_in(language) for language in bitext.vocabulary.languages}
        self._noise = {
            language: (ids.start, Noise(bitext.counts[ids], 0.75)) for language, ids in ranges.items()
        }
        self.add_layers(bitext, given)
        self.built = True

    def table(self, width: int, scale: float = 0.0) -> WordEmbedding:
        return WordEmbedding(len(self._bitext().vocabulary), width, scale)

    def add_layers(self, bitext: Bitext, given: Supervision) -> None:
        """Whatever the terms need besides `embedding`."""

    def side(self, language: str, ids: np.ndarray, lengths: np.ndarray, random: np.random.Generator) -> Side:
        """On the host, as the terms take it."""
        return Side(ids, lengths, ids[:0])

    def noise_words(self, language: str, count: int, random: np.random.Generator) -> np.ndarray:
        first, noise = self._noise[language]
        return first + noise.draw((count,), random)

    @cached_property
    def _keep(self) -> np.ndarray:
        bitext = self._bitext()
        chances = (
            keep_chances(bitext.counts[ids], self.settings.subsample)
            for ids in map(bitext.vocabulary.ids_in, bitext.vocabulary.languages)
        )
        return np.concatenate([[1], *chances])

    def thinned(
        self, ids: np.ndarray, lengths: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """By word2vec's subsampling, for the papers whose settings have `subsample`."""
        kept = random.random(len(ids), np.float32) < self._keep[ids]
        return ids[kept], np.bincount(
            np.repeat(np.arange(len(lengths)), lengths)[kept], minlength=len(lengths)
        )

    def encode(self, side: Side) -> Any:
        """What both terms need of a side."""
        return self.embedding.packed(side.ids, side.lengths)

    def monolingual(self, side: Side, encoded: Any) -> tf.Tensor:
        return tf.constant(0.0)

    def bilingual(self, sides: tuple[Side, Side], encoded: tuple[Any, Any]) -> tf.Tensor:
        return tf.constant(0.0)

    def vectors(self) -> dict[str, WordVectors]:
        """At lengths under which a sum of words stands for a text."""
        found = self._bitext().by_language(self.embedding.vectors.numpy())
        return {language: by_rarity(own, centred=True) for language, own in found.items()}

    def final_vectors(self) -> dict[str, WordVectors]:
        return self.vectors()

    @staticmethod
    def by_id(vectors: dict[str, WordVectors]) -> np.ndarray:
        return np.pad(np.concatenate([own.matrix for own in vectors.values()]), [(1, 0), (0, 0)])


def sums(words: Any) -> tf.Tensor:
    """Of each text's packed word vectors."""
    weights = tf.ones_like(words.index, tf.float32)
    return segments.weighted_rows(words.rows, words.index, weights, words.segments, words.count)


class JointJob:
    """Implements `wordzoo.training.job.Job`. A row is (corpus, text, salt); a batch is of one corpus."""

    def __init__(self, model: Joint, bitext: Bitext, kind: Any) -> None:
        self.model: Any = model
        self._bitext, self._kind = bitext, kind
        # Each corpus is a pair of sides; monolingual texts stand on both, half each.
        self._corpora: list[tuple[Texts, Texts]] = list(bitext.sides)
        self._corpora += [
            (texts, texts) for texts in bitext.extra if model.has_monolingual and texts.count > 1
        ]
        self.lanes = 1 if execution.on_gpu() else 2
        self.batch_spec = ((Side(*[tf.TensorSpec([None], tf.int32)] * 3),) * 2, tf.TensorSpec([], tf.float32))

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        found = []
        for corpus, (left, right) in enumerate(self._corpora):
            texts = random.permutation(left.count // (1 + (left is right)))
            rows = np.stack([np.full_like(texts, corpus), texts, random.integers(_SALTS, size=len(texts))], 1)
            size = max(len(texts), len(left.ids) / left.count * len(texts) / _LONGEST_SENTENCE)
            found += np.array_split(rows, min(math.ceil(size / self.model.settings.batch_size), len(texts)))
        return [found[at] for at in random.permutation(len(found))]

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.array_split(rows, self.lanes)

    def units(self, rows: np.ndarray) -> int:
        return len(rows)

    def batch(self, rows: np.ndarray) -> Any:
        (left, right), random = self._corpora[rows[0, 0]], np.random.default_rng(rows[0])
        picked = (left, rows[:, 1]), (right, rows[:, 1] + left.count // 2 * (left is right))
        sides = (self.model.side(texts.language, *texts.take(own), random) for texts, own in picked)
        return tuple(Side(*(part.astype(np.int32) for part in side)) for side in sides), np.float32(
            left is not right
        )

    def loss(self, batch: Any) -> tf.Tensor:
        (left, right), parallel = batch
        model, encoded = self.model, (self.model.encode(left), self.model.encode(right))
        monolingual = model.monolingual(left, encoded[0]) + model.monolingual(right, encoded[1])
        return monolingual + parallel * model.settings.bilingual_weight * model.bilingual(
            (left, right), encoded
        )

    def validate(self) -> tuple[tuple[float, float], dict[str, float]]:
        matrix = self.model.by_id(self.model.vectors())
        found = [
            retrieval(*(texts.matrix(len(matrix)) @ matrix for texts in sides))
            for sides in self._bitext.valid
        ]
        return (float(np.mean(found)), 0.0), {"retrieval": float(np.mean(found))}

    def result(self) -> Aligned:
        return self._kind.from_languages(self.model.final_vectors(), self.model.settings)


class JointlyAligned(Aligned):
    network: ClassVar[type[Joint]]
    takes: ClassVar[tuple[str, ...]] = ("unlabelled",)

    @classmethod
    def learn(cls, material: Any, settings: Any) -> JointJob:
        bitext = Bitext(material, settings)
        return JointJob(cls.network(bitext, material, settings), bitext, cls)
