"""wordzoo through Python: the runner's own step, batch assembly included, and `predict`."""

import numpy as np
import protocol

import wordzoo
from wordzoo.classification.job import ClassificationJob, Lesson
from wordzoo.examples import Examples
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner

job = protocol.job()
model, trainee = wordzoo.load(job["export"]), wordzoo.load(job["export"])
examples = Examples(job["train_texts"], [(model.targets.names[label],) for label in job["labels"]])
lesson = Lesson(examples, examples, model.targets, "accuracy")
step = Runner(ClassificationJob(trainee, lesson), make_cluster(), Plan()).step
batches = protocol.batched(np.arange(len(examples)), model.settings.batch_size)

protocol.serve(
    {
        "train": protocol.throughput(lambda: [float(step(rows, 1, 0.1)) for rows in batches], len(examples)),
        "predict": protocol.throughput(lambda: model.predict(job["texts"]), len(job["texts"])),
        "one text": protocol.latency(lambda text: model.predict([text]), job["texts"][:500]),
    }
)
