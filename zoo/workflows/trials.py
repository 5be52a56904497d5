"""The models that a search has fitted so far, and its clock. Both outlive an interrupted search."""

import dataclasses
import hashlib
import logging
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordzoo import catalogue
from wordzoo.classification.job import Lesson
from wordzoo.training import checkpoints
from wordzoo.training.cluster import Cluster
from wordzoo.training.loop import Plan
from wordzoo.workflows.fitting import Recipe, fit

_log = logging.getLogger("wordzoo")


@dataclass
class Trial:
    name: str
    recipe: Recipe
    model: Any
    share: float  # of the training texts
    seconds: float
    logits: np.ndarray  # calibrated, on the validation texts
    loss: float


class Trials:
    def __init__(self, lesson: Lesson, cluster: Cluster, plan: Plan) -> None:
        self.lesson, self._cluster, self._plan = lesson, cluster, plan
        self._order = np.random.default_rng(plan.seed).permutation(len(lesson.train))
        self._encoded = lesson.targets.encode(lesson.valid)
        self._started = plan.started
        self.done: list[Trial] = []

    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def run(self, name: str, recipe: Recipe, seconds: float, share: float = 1.0) -> Trial:
        """Fit within `seconds`, on a `share` of the training texts; or take the result from before a stop."""
        key = f"{len(self.done)} {name} {recipe.settings}"
        folder = self._plan.work and self._plan.work / hashlib.sha256(key.encode()).hexdigest()[:16]
        stored = checkpoints.latest(folder / "result") if folder else None
        if stored is not None:
            model, share, spent = (
                catalogue.rebuilt({"model": catalogue.name_of(recipe.kind)} | stored[0]),
                stored[0]["share"],
                stored[0]["seconds"],
            )
            model.assign(stored[1])
            self._started -= spent
        else:
            started, lesson = time.monotonic(), self.lesson
            if share < 1:
                rows = self._order[: max(int(share * len(self._order)), min(len(self._order), 100))]
                lesson, share = (
                    dataclasses.replace(lesson, train=lesson.train.take(rows)),
                    len(rows) / len(self._order),
                )
            # Only a run on all the texts can resume: a share follows from the time that was left.
            plan = dataclasses.replace(
                self._plan,
                seed=self._plan.seed + len(self.done),
                seconds=seconds,
                started=started,
                work=folder if share == 1 else None,
                board=self._plan.board
                and self._plan.board / f"{len(self.done)}-{catalogue.name_of(recipe.kind)}",
            )
            model = fit(recipe, lesson, self._cluster, plan)
            spent = time.monotonic() - started
            if folder:
                state = {**catalogue.described(model), "share": share, "seconds": spent}
                checkpoints.save(folder / "result", 0, state, model.arrays())
        logits = model.calibrated(model.raw_logits(self.lesson.valid.texts)).numpy()
        self.done.append(Trial(name, recipe, model, share, spent, logits, self.loss(logits)))
        _log.info(
            "%s, on %.0f%% of the training texts in %.0f s: validation %s %.4f",
            name,
            100 * share,
            spent,
            self.lesson.metric,
            self.scores(logits)[self.lesson.metric],
        )
        return self.done[-1]

    def loss(self, logits: np.ndarray) -> float:
        return float(np.mean(self.lesson.targets.losses(logits, self._encoded, self.lesson.class_weights)))

    def scores(self, logits: np.ndarray) -> dict[str, Any]:
        outputs = {name: value.numpy() for name, value in self.lesson.targets.outputs(logits).items()}
        return self.lesson.targets.scores(outputs, self.lesson.valid)
