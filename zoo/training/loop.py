"""What every kind of training shares: the budget, checkpoints and progress."""

import dataclasses
import logging
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensorflow as tf
from tqdm import tqdm

from wordzoo.errors import UserError
from wordzoo.training import checkpoints
from wordzoo.training.cluster import Cluster

_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"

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
    pace: float = 1.0  # scales the learning rates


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


@contextmanager
def _named_failures(plan: Plan) -> Iterator[None]:
    try:
        yield
    except (tf.errors.UnavailableError, tf.errors.AbortedError, tf.errors.CancelledError) as error:
        raise UserError("Another worker has stopped; start them all again to resume.") from error
    except tf.errors.OpError as error:
        if plan.board and plan.board.name in error.message:
            raise UserError(f"Cannot write {plan.board}: is the disk full?") from error
        raise


class Loop:
    """A subclass takes the steps, and gives the arrays that a checkpoint holds."""

    def __init__(self, cluster: Cluster, plan: Plan, epochs: int, steps_per_epoch: int) -> None:
        self._cluster, self._plan, self._state = cluster, plan, State()
        self._steps, self._steps_per_epoch = epochs * steps_per_epoch, steps_per_epoch

    def _arrays(self) -> dict[str, np.ndarray]:
        raise NotImplementedError

    def _restore(self, arrays: dict[str, np.ndarray]) -> None:
        raise NotImplementedError

    def _progress(self) -> float:
        """From 0 to 1, by steps or by time, whichever is further."""
        state = self._state
        available = max(self._plan.seconds - state.preparation_seconds, 1e-9)
        return min(
            max(state.step / self._steps, (state.seconds - state.preparation_seconds) / available), 1.0
        )

    @contextmanager
    def _running(self) -> Iterator[None]:
        self._resume()
        self._origin, self._saved_at = self._plan.started - self._state.seconds, time.monotonic()
        self._read_clock()
        if not self._state.step:
            self._state.preparation_seconds = self._state.seconds
        with ExitStack() as stack:
            stack.enter_context(_named_failures(self._plan))
            self._bar = stack.enter_context(
                tqdm(total=100, desc="training", disable=None, leave=False, bar_format=_BAR)
            )
            self._board = self._plan.board and tf.summary.create_file_writer(str(self._plan.board))
            if self._board:
                stack.callback(self._board.close)
            stack.enter_context(self._patient())
            yield

    @contextmanager
    def _patient(self) -> Iterator[None]:
        """Ctrl-C waits for the end of the step, where a checkpoint is whole. A second one does not wait."""

        def interrupt(*_: object) -> None:
            self._interrupted = True
            signal.signal(signal.SIGINT, signal.default_int_handler)

        self._interrupted = False
        is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if not (is_usual and self._plan.work and threading.current_thread() is threading.main_thread()):
            yield
            return
        signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._interrupted:
            raise KeyboardInterrupt

    def _read_clock(self) -> None:
        self._state.seconds = float(self._cluster.from_chief(np.array(time.monotonic() - self._origin)))

    def _check(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise UserError(f"The loss became {loss} at step {self._state.step}; lower learning_rate.")

    def _report(self, scores: dict[str, float]) -> None:
        """The training loss and the first other score go to the log, and all of them to TensorBoard."""
        shown = {"training_loss": scores["training_loss"]} | dict([next(iter(scores.items()))])
        self._bar.clear()
        _log.info(
            "epoch %.1f, %.0f s: %s",
            self._state.step / self._steps_per_epoch,
            self._state.seconds,
            ", ".join(f"{name.replace('_', ' ', 1)} {value:.4f}" for name, value in shown.items()),
        )
        if self._board:
            with self._board.as_default(self._state.step):
                for name, value in scores.items():
                    tf.summary.scalar(name, value)

    def _end_step(self) -> None:
        self._bar.update(100 * self._progress() - self._bar.n)
        is_due = self._interrupted or time.monotonic() - self._saved_at >= self._plan.checkpoint_seconds
        if self._plan.work and is_due:
            state = self._state
            checkpoints.save(self._plan.work, state.step, dataclasses.asdict(state), self._arrays())
            self._saved_at = time.monotonic()
            if self._interrupted:
                raise KeyboardInterrupt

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
        self._restore(
            {name: self._cluster.from_chief(found[1][name] if found else own[name]) for name in own}
        )
