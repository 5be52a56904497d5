"""`bae_cr`'s training steps, with the making of their batches."""

import os

import numpy as np
import protocol

from wordzoo.crosslingual.aligned import Supervision
from wordzoo.crosslingual.bae import BaeCr, BaeCrSettings
from wordzoo.datasets import read_pairs
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner

job = protocol.job()
settings = BaeCrSettings(**job["settings"] | {"sampled": int(os.environ["SAMPLED"])})
joint = BaeCr.learn(Supervision([read_pairs(job["data"])[0]]), settings)
step, batches = (
    Runner(joint, make_cluster(), Plan()).step,
    joint.batches(np.random.default_rng(0))[: len(job["batches"])],
)


def train() -> None:
    for number, rows in enumerate(batches, 1):
        float(step(rows, number, 1.0))


protocol.serve({"train": protocol.throughput(train, sum(map(len, batches)))})
