"""Le and Mikolov 2014, "Distributed Representations of Sentences and Documents"."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import keras
import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.embeddings.bags import BagObjective
from wordzoo.embeddings.embedder import Embedder, Material
from wordzoo.embeddings.inference import Solver, Terms
from wordzoo.embeddings.objective import Objective, Stages, vocabulary_of
from wordzoo.embeddings.paragraph_memory import Memory, MemoryObjective
from wordzoo.embeddings.settings import DescentSettings
from wordzoo.errors import UserError
from wordzoo.layers.embedding import gather_rows
from wordzoo.text.counting import frequent
from wordzoo.text.ngrams import spread, with_spelled_ngrams
from wordzoo.text.spool import Spool, Stream
from wordzoo.text.tokenizer import SPLITTERS, Words
from wordzoo.vectors import WordVectors

_BAG_SIZE = 16  # tokens of a text that share one step of its vector
_DRAWS = 2048  # of noise words, which stand for all of them at inference


@dataclass(frozen=True)
class ParagraphSettings(DescentSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "architecture": "both",
        "combine": "concatenate",
        "dimensions": 400,
        "window": 9,
        "ngrams": 1,
    }

    architecture: Literal["dbow", "dm", "both"] = "dbow"  # both joins a vector of each kind
    combine: Literal["mean", "concatenate"] = "mean"  # how dm joins a text's vector and its window
    window: int = 5  # dm's words on either side; when concatenated, the words before
    ngrams: int = 2  # dbow also predicts runs of up to this many words (Li et al. 2016)
    max_ngrams: int = 200000  # the commonest that are kept
    prior: float = 15.0  # how strongly a new text's vector is drawn to zero
    iterations: int = 6  # of the search for it
    cost: float = 1.0  # with labels, the logistic regression's C
    min_count: int = 3
    subsample: float = 0.0
    epochs: int = 10
    learning_rate: float = 0.05


class Bag(keras.layers.Layer):
    """PV-DBOW: a text's vector predicts each of its words."""

    def __init__(self, words: int, settings: Any) -> None:
        super().__init__(dtype="float32")
        self.negatives = settings.negatives
        self.outputs = self.add_weight((words, settings.dimensions), "zeros", trainable=False)
        self.noise = self.add_weight((_DRAWS,), "zeros", "int64", trainable=False)
        self.solver = Solver(settings.dimensions, settings.iterations, settings.prior)
        self.built = True

    def terms(self, ids: tf.Tensor, texts: tf.Tensor, count: tf.Tensor, weights: tf.Tensor) -> Terms:
        noise, _, draws = tf.unique_with_counts(tf.convert_to_tensor(self.noise.value))
        negatives = segments.total(weights, texts, count)[:, None] * self.negatives
        noise_weights = negatives * tf.cast(draws, tf.float32) / _DRAWS
        rows, noise_rows = gather_rows(self.outputs, ids), gather_rows(self.outputs, noise)
        return Terms(
            texts,
            rows,
            weights,
            tf.zeros_like(weights),
            noise_rows,
            noise_weights,
            tf.zeros_like(noise_weights),
        )


class _BagTraining(BagObjective):
    def __init__(self, model: Any, stream: Stream, material: Material, texts: tf.Variable) -> None:
        typical = stream.size // texts.shape[0]
        super().__init__(model, stream, material, _BAG_SIZE if typical > 4 * _BAG_SIZE else _BAG_SIZE // 4)
        self.tables = {"owners": self.start_at_random(texts), "outputs": model.bag.outputs.value}

    def finish(self) -> None:
        bag = self.model.bag
        bag.noise.assign(self.noise.evenly(_DRAWS))
        bag.solver.adapt(bag.outputs.numpy(), self.settings.negatives * self.noise.chances)


def _longest(settings: Any) -> int:
    return 1 if settings.architecture == "dm" else settings.ngrams


class ParagraphVectors(Embedder):
    """Its vocabulary lists the words, then the n-grams. The vectors of the training texts are not stored."""

    settings_class = ParagraphSettings
    part_bytes = 1 << 15

    def add_tables(self) -> None:
        own, size = self.settings, len(self.vocabulary)
        self.word_count = 1 + sum(" " not in word for word in self.vocabulary.words)
        self.keep = self.add_weight(
            (size,), "ones", trainable=False
        )  # each token's chance to pass subsampling
        self.bag: Any = Bag(size, own) if own.architecture != "dm" else None
        self.memory = Memory(self.word_count, own) if own.architecture != "dbow" else None
        self._trained: Any = tuple  # gives the training texts' tables, unseen by Keras's tracking

    @classmethod
    def with_vectors(cls, settings: Any, dimensions: int) -> Any:
        if settings.architecture == "dbow":
            raise UserError("PV-DBOW has no word vectors to start, so it takes no --vectors; PV-DM does.")
        return super().with_vectors(settings, dimensions)

    @classmethod
    def learn(cls, material: Material, settings: Any) -> Stages:
        split = SPLITTERS[settings.tokens]
        spool = Spool(
            material.data,
            lambda texts: with_spelled_ngrams(split(texts), _longest(settings))[0],
            material.scratch,
        )
        words = vocabulary_of(
            {word: count for word, count in spool.counts.items() if " " not in word}, settings
        )
        runs = {run: count for run, count in spool.counts.items() if " " in run}
        model = cls(words + frequent(runs, settings.min_count, settings.max_ngrams), settings)
        stream = spool.stream(model.vocabulary.words)
        kinds = [
            kind
            for kind, part in ((_BagTraining, model.bag), (MemoryObjective, model.memory))
            if part is not None
        ]
        tables = [tf.Variable(tf.zeros([spool.texts + 1, settings.dimensions])) for _ in kinds]
        stages: list[Objective] = [
            kind(model, stream, material, table) for kind, table in zip(kinds, tables, strict=True)
        ]
        model.keep.assign(stages[0].keep)
        model._trained = lambda: tables
        return Stages([(stage, 1 / len(stages)) for stage in stages], len(stages))

    @property
    def width(self) -> int:
        return self.settings.dimensions * (1 + (self.settings.architecture == "both"))

    def training_vectors(self) -> np.ndarray:
        """What training gave each of its texts. Only the model that `train` returned has them."""
        if not self._trained():
            raise UserError("The training texts' vectors are not stored; embed those texts again.")
        return np.concatenate([table.numpy()[1:] for table in self._trained()], 1)

    def word_vectors(self) -> WordVectors:
        """PV-DM's; or else PV-DBOW's outputs, which are near for words that occur in like texts."""
        matrix = self.bag.outputs if self.memory is None else self.memory.vectors
        return WordVectors(
            list(self.vocabulary.words[: self.word_count - 1]), matrix.numpy()[1 : self.word_count]
        )

    def _problems(self, words: Words) -> list[tuple[Solver, Terms, float, tf.Tensor, tf.Tensor]]:
        """Each part's solver, terms and vector's scale, and each term's first word and size."""
        count, problems = tf.size(words.lengths), []
        if self.bag is not None:
            tokens, first, sizes = with_spelled_ngrams(words, self.settings.ngrams)
            ids, texts, places = self.vocabulary.known(tokens)
            terms = self.bag.terms(ids, texts, count, gather_rows(self.keep, ids))
            problems.append((self.bag.solver, terms, 1.0, tf.gather(first, places), tf.gather(sizes, places)))
        if self.memory is not None:
            ids, texts, places = self.vocabulary.known(words)
            # Subsampling by position, where training draws lots.
            lots = tf.cast(segments.steps(segments.counts(texts, count), texts) * 89 % 144, tf.float32) / 144
            kept = tf.where(lots < gather_rows(self.keep, ids))[:, 0]
            ids, texts, places = (tf.gather(column, kept) for column in (ids, texts, places))
            terms = self.memory.terms(ids, texts, count)
            problems.append((self.memory.solver, terms, self.memory.mean_size, places, tf.ones_like(places)))
        return problems

    def encode(self, words: Words) -> tf.Tensor:
        vectors = [scale * solver.solve(terms) for solver, terms, scale, _, _ in self._problems(words)]
        return tf.stop_gradient(tf.ensure_shape(tf.concat(vectors, 1), [None, self.width]))

    def evidence(self, words: Words, slopes: tf.Tensor) -> tf.Tensor:
        """What each word adds to `slopes` · its text's vector."""
        problems, shares = self._problems(words), []
        for (solver, terms, scale, first, sizes), own in zip(
            problems, tf.split(slopes, len(problems), 1), strict=True
        ):
            shares.append(spread(solver.evidence(terms, scale * own), first, sizes, words))
        return tf.add_n(shares)
