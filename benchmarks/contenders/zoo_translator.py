"""wordzoo's translator through Python: the runner's own step, batch assembly included, and `translate`."""

import numpy as np
import protocol

import wordzoo
from wordzoo.pairs import Pairs
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner
from wordzoo.translation.job import Lesson, TranslationJob

job = protocol.job()
model = wordzoo.load(job["export"])
training = TranslationJob(
    wordzoo.load(job["export"]), Lesson(Pairs(*job["train"]), Pairs(*job["validation"]))
)
step, batches = Runner(training, make_cluster(), Plan()).step, training.batches(np.random.default_rng(0))
batches = batches[: len(batches) * job["pairs"] // len(job["train"][0])]

protocol.serve(
    protocol.translator_tasks(
        lambda: [float(step(rows, 1, 0.1)) for rows in batches],
        sum(map(training.units, batches)),
        lambda texts, beam=5: model.translate(texts, beam=beam),
        model.count_params(),
    )
)
