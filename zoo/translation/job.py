"""Translation as the runner sees it: batches by token count, a loss, and validation BLEU."""

import logging
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.errors import UserError
from wordzoo.layers import execution
from wordzoo.pairs import Pairs
from wordzoo.text.languages import repeats
from wordzoo.text.subwords import Pieces
from wordzoo.translation import metrics
from wordzoo.translation.sources import Source

_IDS = tf.TensorSpec([None], tf.int32)
SOURCE_SPEC = Source(_IDS, _IDS, _IDS)

_BUCKETS = 2  # of like lengths in a batch
_VALIDATION_PIECES = 20_000  # of source text; translating more would eat a short budget


@dataclass(frozen=True)
class Lesson:
    """What a translator is fitted to and judged by."""

    train: Pairs
    valid: Pairs
    metric: str = "bleu"


class Batch(NamedTuple):
    source: Source
    target: Pieces
    weights: np.ndarray  # [pairs, 2], of the true pieces and of all pieces


class _Side:
    """One side's training texts, as flat ids."""

    def __init__(self, parts: list[Any]) -> None:
        self._kind = type(parts[0])
        self._ids, self.lengths, *self._further = map(np.concatenate, zip(*parts, strict=True))
        self._bounds = np.concatenate([[0], np.cumsum(self.lengths)])

    def take(self, rows: np.ndarray) -> Any:
        ids = self._ids[segments.ranges(self._bounds, rows)]
        return self._kind(ids, *(column[rows] for column in (self.lengths, *self._further)))


class TranslationJob:
    """Implements `wordzoo.training.job.Job`. Rows count through the directions in turn."""

    batch_spec = Batch(SOURCE_SPEC, Pieces(_IDS, _IDS), tf.TensorSpec([None, 2]))

    def __init__(self, model: Any, lesson: Lesson) -> None:
        self.model, self._lesson, limit = model, lesson, model.settings.max_length
        self.lanes = 1 if execution.on_gpu() else _BUCKETS
        encoded = model.encoded(lesson.train)
        self._directions = list(encoded)
        self._source, self._target = (_Side(list(side)) for side in zip(*encoded.values(), strict=True))
        self._ends = np.cumsum([len(source.lengths) for source, _ in encoded.values()])
        rows = np.flatnonzero(
            np.maximum(self._source.lengths // model.sources, self._target.lengths) <= limit
        )
        self._rows = np.split(rows, np.searchsorted(rows, self._ends[:-1]))
        if not all(map(len, self._rows)):
            raise UserError(
                f"Every pair has more than {limit} pieces on a side; give sentences, or raise max_length."
            )
        if skipped := len(lesson.train) - len(rows):
            logging.getLogger("wordzoo").warning(
                "Skipped %d pair(s) with more than %d pieces on a side; max_length changes that.",
                skipped,
                limit,
            )
        shown = "chrf" if lesson.metric == "chrf" else "bleu"
        pieces = sum(len(source.ids) for source, _ in model.encoded(lesson.valid).values())
        valid = lesson.valid.thinned(1 + pieces // _VALIDATION_PIECES)
        self._valid = [valid.take(rows) for rows in valid.rows_by_direction().values()]
        self._scorers = shown, [metrics.scorer(shown, own.targets) for own in self._valid]

    def _buckets(self, random: np.random.Generator) -> list[list[np.ndarray]]:
        """For each direction, buckets of like targets, which need next to no padding."""
        lengths, settings, found = self._target.lengths, self.model.settings, []
        for own, passes in zip(self._rows, repeats(map(len, self._rows), settings.size_power), strict=True):
            buckets = []
            for _ in range(passes):
                rows = own[
                    np.lexsort([self._source.lengths[own] + random.normal(0, 3, len(own)), lengths[own]])
                ]
                bucket = np.cumsum(lengths[rows] + 1) * _BUCKETS // settings.batch_size
                buckets += np.split(rows, np.flatnonzero(np.diff(bucket)) + 1)
            found.append(buckets)
        return found

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        return _paired([bucket for buckets in self._buckets(random) for bucket in buckets], random)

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
        """By greedy search, as a mean over directions. The perplexity settles ties."""
        (name, scorers), metric, found = self._scorers, self._lesson.metric, []
        for valid, scorer in zip(self._valid, scorers, strict=True):
            records = self.model.predict(valid.sources, beam=1, **self.model.asked_by(valid))
            found.append(scorer.corpus_score([record["translation"] for record in records], None).score)
        scores = {name: fmean(found), "perplexity": fmean(map(self.model.perplexity, self._valid))}
        merit = -scores[metric] if metric == "perplexity" else scores[metric]
        return (merit, -scores["perplexity"]), {metric: scores[metric]} | scores


class RoutedJob(TranslationJob):
    """Implements `wordzoo.training.job.RoutingJob`: a batch has one direction, and trains its network."""

    @property
    def routes(self) -> list[Any]:
        return [
            lambda batch, network=network: tf.reduce_sum(network.piece_losses(*batch, training=True))
            for network in map(self.model.member_for, self._directions)
        ]

    def route_of(self, rows: np.ndarray) -> int:
        return int(np.searchsorted(self._ends, rows[0], "right"))

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        """The directions take turns, each at an even pace."""
        timed = [
            ((number + 0.5) / len(batches), batch)
            for batches in [_paired(buckets, random) for buckets in self._buckets(random)]
            for number, batch in enumerate(batches)
        ]
        return [batch for _, batch in sorted(timed, key=lambda item: item[0])]


def _paired(buckets: list[np.ndarray], random: np.random.Generator) -> list[np.ndarray]:
    """Two unlike buckets make a batch less one-sided."""
    buckets = [buckets[number] for number in random.permutation(len(buckets))]
    return [np.concatenate(buckets[start : start + _BUCKETS]) for start in range(0, len(buckets), _BUCKETS)]
