"""Vectors as the runner sees them: blocks of a corpus on disk, and a multi-step update."""

import logging
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import joblib
import numpy as np
import tensorflow as tf

from wordzoo.embeddings.embedder import Material
from wordzoo.embeddings.lanes import Block, Lanes, Tensors
from wordzoo.embeddings.sampling import STEP_WORDS, Noise, keep_chances, subsampled
from wordzoo.errors import UserError
from wordzoo.text.counting import frequent
from wordzoo.text.phrases import Phrases, find_phrases
from wordzoo.text.spool import Spool, Stream
from wordzoo.text.tokenizer import SPLITTERS

_BLOCK_PIECES = (8, 256)  # least and most
_FEWEST_MERGES = 40  # in a run; more lanes than that allows would each learn on their own
_MOST_EPOCHS = 100  # that `min_steps` asks for

_log = logging.getLogger("wordzoo")


def vocabulary_of(counts: Any, settings: Any) -> list[str]:
    words = frequent(counts, settings.min_count, settings.max_words)
    if len(words) < 2:
        raise UserError(
            f"The corpus has fewer than two words that occur {settings.min_count} times; "
            "give more text, or lower the setting min_count."
        )
    total = sum(counts.values())
    covered = sum(counts[word] for word in words) / total
    _log.info("%s words cover %.1f%% of the %s tokens.", f"{len(words):,}", 100 * covered, f"{total:,}")
    return words


def read_words(kind: Any, material: Material, settings: Any) -> tuple[Any, Stream]:
    """A model with the corpus's words and phrases, and the corpus in its ids."""
    split = SPLITTERS[settings.tokens]
    passes: list[list[str]] = []
    for _ in range(settings.phrases):
        threshold = settings.phrase_threshold
        passes.append(find_phrases(material.data, Phrases(split, passes), settings.min_count, threshold))
    spool = Spool(material.data, Phrases(split, passes), material.scratch)
    words = vocabulary_of(spool.counts, settings)
    return kind(words, settings, passes), spool.stream(words)


class Objective:
    """A paper gives `tables`, `block` and `loss`. Implements `wordzoo.training.job.UpdateJob`."""

    def __init__(self, model: Any, stream: Stream, material: Material) -> None:
        self.model, self.settings, self.stream, self.seed = model, model.settings, stream, material.seed
        self.noise = Noise(stream.counts, self.settings.smoothing)
        self.keep = keep_chances(stream.counts, self.settings.subsample)
        self.tables: dict[str, tf.Variable] = {}
        self.random = np.random.default_rng(self.seed)
        wanted = min(self.settings.min_steps * STEP_WORDS // stream.size, _MOST_EPOCHS)
        self.epochs = max(self.settings.epochs, wanted)
        pieces = np.clip(self.epochs * stream.pieces // (4 * _FEWEST_MERGES), *_BLOCK_PIECES)
        self.blocks_per_epoch = int(-(-stream.pieces // pieces))
        most = max(self.epochs * self.blocks_per_epoch // _FEWEST_MERGES, 1)
        self.lanes = min(self.settings.threads or joblib.cpu_count(), most)
        self._order = lru_cache(2)(self._shuffled)

    def block(self, entries: np.ndarray, random: np.random.Generator) -> Block:
        """From subsampled entries of the stream."""
        raise NotImplementedError

    def loss(self, rows: Tensors, extras: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        """The summed loss of one step, and the number of predictions that it is for."""
        raise NotImplementedError

    def finish(self) -> None:
        """Derive what the model needs besides its tables."""

    def start_at_random(self, variable: Any, material: Material | None = None) -> tf.Variable:
        """As word2vec does, except for the words that the material has vectors for."""
        matrix = (2 * self.random.random(variable.shape, np.float32) - 1) / variable.shape[1]
        if material is not None and material.vectors is not None:
            found = np.array([-1, *map(material.vectors.find, self.model.vocabulary.words)])
            if (found < 0).all():
                raise UserError("--vectors has none of the words of the corpus.")
            matrix[found >= 0] = material.vectors.matrix[found[found >= 0]]
        matrix[0] = 0
        variable.assign(matrix)
        return variable

    def step(self, rows: Tensors, extras: Tensors, rate: tf.Tensor) -> tuple[Tensors, tf.Tensor, tf.Tensor]:
        with tf.GradientTape() as tape:
            tape.watch(rows)
            loss, terms = self.loss(rows, extras)
        return tape.gradient(loss, rows, -rate, tf.UnconnectedGradients.ZERO), loss, terms

    def _shuffled(self, epoch: int) -> list[np.ndarray]:
        order = np.random.default_rng([self.seed, epoch]).permutation(self.stream.pieces)
        return np.array_split(order, self.blocks_per_epoch)

    def numbered_block(self, number: int) -> Block:
        epoch, place = divmod(number, self.blocks_per_epoch)
        random = np.random.default_rng([self.seed, epoch, place + 1])
        return self.block(subsampled(self.stream.read(self._order(epoch)[place]), self.keep, random), random)

    @cached_property
    def _lanes(self) -> Lanes:
        return Lanes(self.tables, self.step, self.lanes)

    def update(self, blocks: Sequence[int], paces: tuple[float, float]) -> tuple[float, float]:
        rates = (self.settings.learning_rate * paces[0], self.settings.learning_rate * paces[1])
        return self._lanes.update([partial(self.numbered_block, number) for number in blocks], rates)


class Stages:
    """Objectives of one model and corpus, each for its share of the run and with a schedule of its own."""

    def __init__(self, stages: Sequence[tuple[Objective, float]], epochs: float = 1) -> None:
        """`epochs` is how many times the settings' epochs the whole run takes."""
        self._stages, first = stages, stages[0][0]
        self.model, self.lanes, self.blocks_per_epoch = first.model, first.lanes, first.blocks_per_epoch
        self.epochs = round(epochs * first.epochs)
        tables = {id(table): table for objective, _ in stages for table in objective.tables.values()}
        self.tables = {str(number): table for number, table in enumerate(tables.values())}

    def update(self, blocks: Sequence[int], paces: tuple[float, float]) -> tuple[float, float]:
        end = 1.0
        for objective, share in self._stages:
            end -= share
            if paces[0] > end + 1e-9:
                return objective.update(blocks, ((paces[0] - end) / share, max(paces[1] - end, 0) / share))
        return 0.0, 0.0

    def finish(self) -> None:
        for objective, _ in self._stages:
            objective.finish()
