"""Li and Jurafsky 2015, "Do Multi-Sense Embeddings Improve Natural Language Understanding?"."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.embeddings import losses
from wordzoo.embeddings.embedder import Embedder, Material
from wordzoo.embeddings.lanes import Block, Lookup, Tensors
from wordzoo.embeddings.objective import Objective, Stages, read_words
from wordzoo.embeddings.settings import DescentSettings, WindowSettings
from wordzoo.embeddings.word2vec import NegativeSampling
from wordzoo.layers.embedding import gather_rows
from wordzoo.parts import PART_POSITIONS, in_windows
from wordzoo.text.tokenizer import as_tensor
from wordzoo.vectors.scores import score_tests
from wordzoo.vectors.word_vectors import unit_rows
from wordzoo.word_tests import Context, Similarities


@dataclass(frozen=True)
class MultisenseSettings(WindowSettings, DescentSettings):
    PAPER: ClassVar[dict[str, Any]] = {"dimensions": 300}

    senses: int = 3  # of a word, at most
    sense_words: int = 20000  # the commonest words, which can have several
    novelty: float = 1.0  # the Chinese restaurant's weight for a new sense (the paper's gamma)
    sense_share: float = 0.3  # of the epochs, at the end, learn the senses; the rest learn the plain vectors
    epochs: int = 7


def sense_scores(offsets: tf.Tensor, uses: tf.Tensor, context: tf.Tensor, novelty: float) -> tf.Tensor:
    """log N(sense) + log p(context | sense), up to a constant. The first unused sense has `novelty` for N.

    Negative sampling makes exp(v·c) proportional to p(c | v) / p(c), and the plain vector's part is constant.
    """
    unused = tf.cast(uses < 0.5, tf.float32)
    weights = uses + novelty * unused * tf.cast(tf.cumsum(unused, -1) < 1.5, tf.float32)
    return tf.math.log(weights + 1e-30) + losses.dots(offsets, context[..., None, :])


class Multisense(Embedder):
    """A sense is the word's plain vector plus an offset. Words with one sense share row 0 of the offsets."""

    settings_class = MultisenseSettings

    def add_tables(self) -> None:
        super().add_tables()
        own, rows = self.settings, min(self.settings.sense_words + 1, len(self.vocabulary))
        self.offsets = self.table(own.senses * own.dimensions, rows)
        self.uses = self.table(own.senses, rows)
        self.context_vectors = self.table(own.dimensions)  # skip-gram's outputs, times the chance to be kept

    @classmethod
    def learn(cls, material: Material, settings: Any) -> Stages:
        plain = NegativeSampling(*read_words(cls, material, settings), material)
        return Stages(
            [(plain, 1 - settings.sense_share), (Restaurant(plain, material), settings.sense_share)]
        )

    def token_vectors(self, ids: tf.Tensor, texts: tf.Tensor) -> tf.Tensor:
        def expected(positions: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
            return self._expected_senses(tf.gather(ids, positions), segments.ids(lengths))

        lengths = tf.unique_with_counts(texts).count
        vectors = in_windows(lengths, PART_POSITIONS, self.settings.window, expected, tf.float32)
        return tf.ensure_shape(vectors, [None, self.width])

    def _expected_senses(self, ids: tf.Tensor, texts: tf.Tensor) -> tf.Tensor:
        """Of each token, given its window."""
        own = self.settings
        context = losses.window_sums(gather_rows(self.context_vectors, ids), texts, own.window)
        rows = tf.where(ids < self.uses.shape[0], ids, 0)
        offsets = tf.reshape(gather_rows(self.offsets, rows), [-1, own.senses, own.dimensions])
        chances = tf.nn.softmax(sense_scores(offsets, gather_rows(self.uses, rows), context, own.novelty))
        return gather_rows(self.vectors, ids) + tf.reduce_sum(chances[..., None] * offsets, 1)

    def senses(self, word: str) -> list[tuple[float, np.ndarray]]:
        """The share and the vector of each sense, the commonest first."""
        row = int(self.word_vectors().found([word])[0]) + 1
        plain = self.vectors[row].numpy()
        uses = self.uses[row].numpy() if row < self.uses.shape[0] else np.zeros(1)
        if not uses.any():
            return [(1.0, plain)]
        vectors = plain + self.offsets[row].numpy().reshape(len(uses), -1)
        return [
            (float(uses[sense] / uses.sum()), vectors[sense]) for sense in np.argsort(-uses) if uses[sense]
        ]

    def in_context(self, words: Sequence[str], contexts: Sequence[Context]) -> np.ndarray:
        """Each word's vector between the text before it and the text after it."""
        ids, sides, _ = self.vocabulary.known(
            self.split(as_tensor(side for pair in contexts for side in pair))
        )
        numbers = np.arange(len(words), dtype=np.int32)
        places = np.searchsorted(sides, 2 * numbers + 1)
        ids, texts = (
            np.insert(ids, places, self.word_vectors().found(words) + 1),
            np.insert(sides // 2, places, numbers),
        )
        return self.token_vectors(tf.constant(ids), tf.constant(texts)).numpy()[places + numbers]

    def score(self, tests: Iterable[Any]) -> dict[str, Any]:
        def cosines(test: Similarities, rows: np.ndarray) -> np.ndarray:
            words = [word for row in rows for word in test.pairs[row]]
            contexts = [context for row in rows for context in (test.contexts or [])[row]]
            vectors = unit_rows(self.in_context(words, contexts))
            return np.sum(vectors[::2] * vectors[1::2], 1)

        return score_tests(self.word_vectors(), tests, cosines)


class Restaurant(Objective):
    """Each occurrence draws a sense, and skip-gram's loss moves that sense's offset alone."""

    def __init__(self, plain: NegativeSampling, material: Material) -> None:
        super().__init__(plain.model, plain.stream, material)
        self._plain = plain
        self.tables = plain.tables | {"offsets": self.model.offsets.value, "uses": self.model.uses.value}

    def block(self, entries: np.ndarray, random: np.random.Generator) -> Block:
        lookups, extras = self._plain.block(entries, random)
        _, ids, load = lookups["words"]
        rows = np.where(ids < self.model.uses.shape[0], ids, 0)
        lookups |= {
            "offsets": Lookup("offsets", rows, load / self.settings.senses),
            "uses": Lookup("uses", rows, 0),
        }
        chance = random.gumbel(size=(*ids.shape, self.settings.senses)).astype(np.float32)
        return Block(lookups, extras | {"chance": chance, "several": rows > 0})

    def step(self, rows: Tensors, extras: Tensors, rate: tf.Tensor) -> tuple[Tensors, tf.Tensor, tf.Tensor]:
        own, pairs = self.settings, losses.band(extras["owners"], self.settings.window)
        offsets = tf.reshape(rows["offsets"], [*pairs.shape[:2], own.senses, own.dimensions])
        scores = sense_scores(offsets, rows["uses"], pairs @ rows["targets"], own.novelty) + extras["chance"]
        drawn = (
            tf.one_hot(tf.argmax(scores, -1), own.senses) * tf.cast(extras["several"], tf.float32)[..., None]
        )
        senses = rows["words"] + tf.reduce_sum(drawn[..., None] * offsets, 2)
        changes, loss, terms = self._plain.step(rows | {"words": senses}, extras, rate)
        moved = tf.reshape(drawn[..., None] * changes["words"][:, :, None], rows["offsets"].shape)
        return {"offsets": moved, "uses": drawn}, loss, terms

    def finish(self) -> None:
        self.model.context_vectors.assign(self.tables["outputs"] * self.keep[:, None])
