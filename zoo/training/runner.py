"""Training from a loss: schedule, validation, early stopping and best weights."""

import logging
import math
from collections.abc import Iterator
from itertools import count

import numpy as np
import tensorflow as tf

from wordzoo.training.cluster import Cluster
from wordzoo.training.job import Job
from wordzoo.training.loop import Loop, Plan
from wordzoo.training.optimizer import Optimizer
from wordzoo.training.step import Step

_WARM_UP = 0.03  # of the whole run
_VALIDATIONS = 10  # at least, evenly spaced; longer runs validate every epoch, or two minutes of a budget
_STEPS_BETWEEN_CLOCKS = 10  # workers take the time from the chief this often

_log = logging.getLogger("wordzoo")


class Runner(Loop):
    """Trains a job whose model was made inside `cluster.scope()`."""

    def __init__(self, job: Job, cluster: Cluster, plan: Plan) -> None:
        self._job, self._plan, self._settings = job, plan, job.model.settings
        with cluster.scope():
            self._optimizer = Optimizer(job.model, self._settings)
        self.step = Step(job, self._optimizer, cluster, plan.seed, plan.mixed_precision)
        steps_per_epoch = len(self._epoch(0))
        epochs = max(self._settings.epochs, math.ceil(self._settings.min_steps / steps_per_epoch))
        super().__init__(cluster, plan, epochs, steps_per_epoch)
        self._validations = min(
            max(_VALIDATIONS, int(min(epochs, self._steps // 50, plan.seconds / 120))), self._steps
        )
        self._best = job.model.arrays()

    def _epoch(self, number: int) -> list[np.ndarray]:
        return self._job.batches(np.random.default_rng([self._plan.seed, number]))

    def _batches(self) -> Iterator[np.ndarray]:
        """The order of the data follows from the seed and the step."""
        first, skipped = divmod(self._state.step, self._steps_per_epoch)
        for number in count(first):
            yield from self._epoch(number)[skipped if number == first else 0 :]

    def _pace(self) -> float:
        if self._settings.schedule == "constant":
            return self._plan.pace
        progress = self._progress()
        return self._plan.pace * min((progress + 1 / self._steps) / _WARM_UP, 1.0) * (1 - progress)

    def _finished(self) -> bool:
        state = self._state
        return state.validations >= self._validations or 0 < self._settings.patience <= state.since_best

    def _has_result(self) -> bool:
        state = self._state
        return state.validations > 1 and math.isfinite(state.best_merit + state.best_tiebreak)

    def run(self) -> dict[str, np.ndarray]:
        """Train, and return the weights that validated best."""
        with self._running():
            state, losses, batches = self._state, [], self._batches()
            while not self._finished():
                losses.append(float(self.step(next(batches), state.step + 1, self._pace())))
                state.step += 1
                if not math.isfinite(losses[-1]) and self._has_result():
                    _log.warning(
                        "The loss became NaN at step %d; keeping the best weights so far.", state.step
                    )
                    break
                self._check(losses[-1])
                if not self._cluster.several_workers or state.step % _STEPS_BETWEEN_CLOCKS == 0:
                    self._read_clock()
                due = int(self._progress() * self._validations + 1e-9)
                if due > state.validations:
                    with self._optimizer.averaged():
                        self._report(self._validate(due) | {"training_loss": float(np.mean(losses))})
                    losses.clear()
                self._end_step()
        return self._best

    def _validate(self, number: int) -> dict[str, float]:
        state = self._state
        own_merit, scores = self._job.validate()
        merit = tuple(self._cluster.from_chief(np.array(own_merit)).tolist())
        state.validations, state.since_best = number, state.since_best + 1
        if merit > (state.best_merit, state.best_tiebreak):
            (state.best_merit, state.best_tiebreak), state.since_best = merit, 0
            self._best = self._job.model.arrays()
        return {f"validation_{name}": value for name, value in scores.items()}

    def _variables(self) -> dict[str, tf.Variable]:
        weights = {f"weight-{name}": weight.value for name, weight in self._job.model.named_weights().items()}
        slots = self._optimizer.variables + self.step.variables
        return weights | {f"slot-{number}": slot for number, slot in enumerate(slots)}

    def _arrays(self) -> dict[str, np.ndarray]:
        current = {name: variable.numpy() for name, variable in self._variables().items()}
        return current | {f"best-{name}": array for name, array in self._best.items()}

    def _restore(self, arrays: dict[str, np.ndarray]) -> None:
        for name, variable in self._variables().items():
            variable.assign(arrays[name])
        self._best = {name: arrays[f"best-{name}"] for name in self._best}
