"""The training loop: schedule, validation, early stopping, best weights, checkpoints and progress."""

import dataclasses
import logging
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import tensorflow as tf
from tqdm import tqdm

from wordzoo.errors import UserError
from wordzoo.training import checkpoints
from wordzoo.training.cluster import Cluster
from wordzoo.training.job import Job
from wordzoo.training.optimizer import Optimizer
from wordzoo.training.step import Step

_WARM_UP = 0.03  # of the whole run
_VALIDATIONS = 10  # at least, evenly spaced; longer runs validate every epoch, or two minutes of a budget
_STEPS_BETWEEN_CLOCKS = 10  # workers take the time from the chief this often

_log = logging.getLogger("wordzoo")


@dataclass(frozen=True)
class Plan:
    """How a job is run, as opposed to what it learns."""

    seed: int = 0
    seconds: float = math.inf  # the budget, over all resumptions
    started: float = dataclasses.field(default_factory=time.monotonic)  # when this process began to spend it
    work: Path | None = None  # for checkpoints
    board: Path | None = None  # for TensorBoard
    mixed_precision: bool = False
    checkpoint_seconds: float = 30.0


@dataclass
class State:
    """All that a resumed run needs besides arrays. Every field is a number, so that workers can share it."""

    step: int = 0
    seconds: float = 0.0
    preparation_seconds: float = 0.0  # of `seconds`, spent before the first step
    validations: int = 0
    since_best: int = 0
    best_merit: float = -math.inf
    best_tiebreak: float = -math.inf


class Runner:
    """Trains a job whose model was made inside `cluster.scope()`."""

    def __init__(self, job: Job, cluster: Cluster, plan: Plan) -> None:
        self._job, self._cluster, self._plan, self._settings = job, cluster, plan, job.model.settings
        with cluster.scope():
            self._optimizer = Optimizer(job.model, self._settings)
        self.step = Step(job, self._optimizer, cluster, plan.seed, plan.mixed_precision)
        self._steps_per_epoch = len(self._epoch(0))
        epochs = max(self._settings.epochs, math.ceil(self._settings.min_steps / self._steps_per_epoch))
        self._steps = epochs * self._steps_per_epoch
        self._validations = min(
            max(_VALIDATIONS, int(min(epochs, self._steps // 50, plan.seconds / 120))), self._steps
        )
        self._state, self._best = State(), job.model.arrays()

    def _epoch(self, number: int) -> list[np.ndarray]:
        return self._job.batches(np.random.default_rng([self._plan.seed, number]))

    def _batches(self) -> Iterator[np.ndarray]:
        """The order of the data follows from the seed and the step."""
        first, skipped = divmod(self._state.step, self._steps_per_epoch)
        for number in count(first):
            yield from self._epoch(number)[skipped if number == first else 0 :]

    def _progress(self) -> float:
        """From 0 to 1, by steps or by time, whichever is further."""
        state = self._state
        available = max(self._plan.seconds - state.preparation_seconds, 1e-9)
        return min(
            max(state.step / self._steps, (state.seconds - state.preparation_seconds) / available), 1.0
        )

    def _pace(self) -> float:
        if self._settings.schedule == "constant":
            return 1.0
        progress = self._progress()
        return min((progress + 1 / self._steps) / _WARM_UP, 1.0) * (1 - progress)

    def _finished(self) -> bool:
        state = self._state
        return state.validations >= self._validations or 0 < self._settings.patience <= state.since_best

    def run(self) -> dict[str, np.ndarray]:
        """Train, and return the weights that validated best."""
        self._resume()
        state, origin = self._state, self._plan.started - self._state.seconds
        self._read_clock(origin)
        if not state.step:
            state.preparation_seconds = state.seconds
        saved_at, losses, batches = time.monotonic(), [], self._batches()
        board = tf.summary.create_file_writer(str(self._plan.board)) if self._plan.board else None
        with tqdm(total=100, desc="training", disable=None, leave=False, bar_format=_BAR) as bar:
            while not self._finished():
                losses.append(float(self.step(next(batches), state.step + 1, self._pace())))
                state.step += 1
                if not math.isfinite(losses[-1]):
                    raise UserError(
                        f"The loss became {losses[-1]} at step {state.step}; lower learning_rate."
                    )
                if not self._cluster.several_workers or state.step % _STEPS_BETWEEN_CLOCKS == 0:
                    self._read_clock(origin)
                due = int(self._progress() * self._validations + 1e-9)
                if due > state.validations:
                    with self._optimizer.averaged():
                        scores = self._validate(due) | {"training_loss": float(np.mean(losses))}
                    losses.clear()
                    self._report(scores, bar, board)
                bar.update(100 * self._progress() - bar.n)
                if self._plan.work and time.monotonic() - saved_at >= self._plan.checkpoint_seconds:
                    checkpoints.save(self._plan.work, state.step, dataclasses.asdict(state), self._arrays())
                    saved_at = time.monotonic()
        if board is not None:
            board.close()
        return self._best

    def _read_clock(self, origin: float) -> None:
        self._state.seconds = float(self._cluster.from_chief(np.array(time.monotonic() - origin)))

    def _validate(self, number: int) -> dict[str, float]:
        state = self._state
        own_merit, scores = self._job.validate()
        merit = tuple(self._cluster.from_chief(np.array(own_merit)).tolist())
        state.validations, state.since_best = number, state.since_best + 1
        if merit > (state.best_merit, state.best_tiebreak):
            (state.best_merit, state.best_tiebreak), state.since_best = merit, 0
            self._best = self._job.model.arrays()
        return {f"validation_{name}": value for name, value in scores.items()}

    def _report(self, scores: dict[str, float], bar: tqdm, board: tf.summary.SummaryWriter | None) -> None:
        name, value = next(iter(scores.items()))
        bar.clear()
        _log.info(
            "epoch %.1f, %.0f s: training loss %.4f, %s %.4f",
            self._state.step / self._steps_per_epoch,
            self._state.seconds,
            scores["training_loss"],
            name.replace("_", " ", 1),
            value,
        )
        if board is not None:
            with board.as_default(self._state.step):
                for name, value in scores.items():
                    tf.summary.scalar(name, value)

    def _variables(self) -> dict[str, tf.Variable]:
        weights = {f"weight-{name}": weight.value for name, weight in self._job.model.named_weights().items()}
        return weights | {f"slot-{number}": slot for number, slot in enumerate(self._optimizer.variables)}

    def _arrays(self) -> dict[str, np.ndarray]:
        current = {name: variable.numpy() for name, variable in self._variables().items()}
        return current | {f"best-{name}": array for name, array in self._best.items()}

    def _resume(self) -> None:
        """Workers need no shared disk: all start from the chief's checkpoint, or its first weights."""
        found = checkpoints.latest(self._plan.work) if self._plan.work else None
        fields = dataclasses.asdict(self._state) if found is None else found[0]
        shared = self._cluster.from_chief(np.array(list(fields.values()), np.float64)).tolist()
        self._state = State(
            **{name: type(own)(value) for (name, own), value in zip(fields.items(), shared, strict=True)}
        )
        if self._state.step:
            _log.info("Resuming after step %d.", self._state.step)
        elif not self._cluster.several_workers:
            return
        own = self._arrays()
        arrays = {name: self._cluster.from_chief(found[1][name] if found else own[name]) for name in own}
        for name, variable in self._variables().items():
            variable.assign(arrays[name])
        self._best = {name: arrays[f"best-{name}"] for name in self._best}


_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
