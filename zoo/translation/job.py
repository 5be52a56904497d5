"""Translation as the runner sees it: batches by token count, a loss, and validation BLEU."""

import logging
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.errors import UserError
from wordzoo.layers import execution
from wordzoo.pairs import Pairs
from wordzoo.text.subwords import Pieces
from wordzoo.translation import metrics
from wordzoo.translation.frame import EncoderDecoder

PIECES_SPEC = Pieces(*[tf.TensorSpec([None], tf.int32)] * 2)

_BUCKETS = 2  # of like lengths in a batch
_VALIDATION_PIECES = 20_000  # of source text; translating more would eat a short budget


@dataclass(frozen=True)
class Lesson:
    """What a translator is fitted to and judged by."""

    train: Pairs
    valid: Pairs
    metric: str = "bleu"


class Batch(NamedTuple):
    source: Pieces
    target: Pieces
    weights: np.ndarray  # [pairs, 2], of the true pieces and of all pieces


class _Side:
    """One language's training texts, as flat ids."""

    def __init__(self, pieces: Pieces) -> None:
        self._ids, self.lengths = pieces
        self._bounds = np.concatenate([[0], np.cumsum(self.lengths)])

    def take(self, rows: np.ndarray) -> Pieces:
        return Pieces(self._ids[segments.ranges(self._bounds, rows)], self.lengths[rows])


class TranslationJob:
    """Implements `wordzoo.training.job.Job`."""

    batch_spec = Batch(PIECES_SPEC, PIECES_SPEC, tf.TensorSpec([None, 2]))

    def __init__(self, model: EncoderDecoder, lesson: Lesson) -> None:
        self.model, self._lesson, limit = model, lesson, model.settings.max_length
        self.lanes = 1 if execution.on_gpu() else _BUCKETS
        self._source = _Side(model.source_vocabulary.encode_all(lesson.train.sources))
        self._target = _Side(model.target_vocabulary.encode_all(lesson.train.targets))
        self._rows = np.flatnonzero(np.maximum(self._source.lengths, self._target.lengths) <= limit)
        if not len(self._rows):
            raise UserError(
                f"Every pair has more than {limit} pieces on a side; give sentences, or raise max_length."
            )
        if skipped := len(lesson.train) - len(self._rows):
            logging.getLogger("wordzoo").warning(
                "Skipped %d pair(s) with more than %d pieces on a side; max_length changes that.",
                skipped,
                limit,
            )
        shown = "chrf" if lesson.metric == "chrf" else "bleu"
        pieces = len(model.source_vocabulary.encode_all(lesson.valid.sources).ids)
        self._valid = lesson.valid.take(np.arange(0, len(lesson.valid), 1 + pieces // _VALIDATION_PIECES))
        self._scorer = shown, metrics.scorer(shown, self._valid.targets)

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        """Buckets of like targets need next to no padding. Two unlike ones make a batch less one-sided."""
        rows, lengths = self._rows, self._target.lengths
        rows = rows[np.lexsort([self._source.lengths[rows] + random.normal(0, 3, len(rows)), lengths[rows]])]
        bucket = np.cumsum(lengths[rows] + 1) * _BUCKETS // self.model.settings.batch_size
        buckets = np.split(rows, np.flatnonzero(np.diff(bucket)) + 1)
        buckets = [buckets[number] for number in random.permutation(len(buckets))]
        return [
            np.concatenate(buckets[start : start + _BUCKETS]) for start in range(0, len(buckets), _BUCKETS)
        ]

    def split(self, rows: np.ndarray) -> list[np.ndarray]:
        """Short targets and long ones, cut where the larger padded lane is smallest."""
        if self.lanes == 1 or len(rows) < 2:
            return [rows, rows[:0]][: self.lanes]
        rows = rows[np.argsort(self._target.lengths[rows], kind="stable")]
        steps, counts = self._target.lengths[rows] + 1, np.arange(1, len(rows))
        return np.split(rows, [1 + np.argmin(np.maximum(counts * steps[:-1], counts[::-1] * steps[-1]))])

    def batch(self, rows: np.ndarray) -> Batch:
        smoothing = self.model.settings.label_smoothing
        weights = np.tile(np.array([1 - smoothing, smoothing], np.float32), (len(rows), 1))
        return Batch(self._source.take(rows), self._target.take(rows), weights)

    def units(self, rows: np.ndarray) -> int:
        return int(self._target.lengths[rows].sum()) + len(rows)

    def loss(self, batch: Batch) -> tf.Tensor:
        return tf.reduce_sum(self.model.piece_losses(*batch, training=True))

    def validate(self) -> tuple[tuple[float, float], dict[str, float]]:
        """By greedy search. The perplexity settles ties."""
        (name, scorer), valid, metric = self._scorer, self._valid, self._lesson.metric
        translations = [record["translation"] for record in self.model.predict(valid.sources, beam=1)]
        scores = {
            name: scorer.corpus_score(translations, None).score,
            "perplexity": self.model.perplexity(valid),
        }
        merit = -scores[metric] if metric == "perplexity" else scores[metric]
        return (merit, -scores["perplexity"]), {metric: scores[metric]} | scores
