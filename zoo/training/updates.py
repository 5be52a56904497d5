"""Training a model that has its own multi-step update, with a rate that falls to zero."""

import numpy as np

from wordzoo.training.cluster import Cluster
from wordzoo.training.job import UpdateJob
from wordzoo.training.loop import Loop, Plan

_REPORTS = 10


class UpdateRunner(Loop):
    """A step is a block."""

    def __init__(self, job: UpdateJob, cluster: Cluster, plan: Plan) -> None:
        super().__init__(cluster, plan, job.epochs, job.blocks_per_epoch)
        self._job = job
        self._losses = np.zeros((_REPORTS, 2))  # the sum and its terms, in each part of the run

    def run(self) -> float:
        """Train, and return the mean loss of the last tenth."""
        job = self._job
        with self._running():
            state = self._state
            while state.validations < _REPORTS:
                blocks = range(state.step, min(state.step + job.lanes, self._steps))
                progress = min(self._progress(), 1 - 1e-3) if state.step else 0.0
                ahead = min(progress + len(blocks) / self._steps, 1)
                self._losses[state.validations] += job.update(blocks, (1 - progress, 1 - ahead))
                state.step = blocks.stop
                loss = self._mean(state.validations)
                self._check(loss)
                self._read_clock()
                if (due := int(self._progress() * _REPORTS + 1e-9)) > state.validations:
                    self._report({"training_loss": loss})
                    state.validations = due
                self._end_step()
        job.finish()
        return self._mean(np.flatnonzero(self._losses[:, 1]).max(initial=0))

    def _mean(self, part: int) -> float:
        return float(self._losses[part, 0] / max(self._losses[part, 1], 1))

    def _arrays(self) -> dict[str, np.ndarray]:
        return {f"table-{name}": table.numpy() for name, table in self._job.tables.items()} | {
            "losses": self._losses
        }

    def _restore(self, arrays: dict[str, np.ndarray]) -> None:
        self._losses = arrays["losses"]
        for name, table in self._job.tables.items():
            table.assign(arrays[f"table-{name}"])
