"""`rnn_lm`'s training steps."""

import numpy as np
import protocol

from wordzoo.language.language_model import Tokens
from wordzoo.language.rnn_lm import RnnLm, RnnLmSettings
from wordzoo.training.cluster import make_cluster
from wordzoo.training.loop import Plan
from wordzoo.training.runner import Runner

job = protocol.job()
windows = np.array(job["windows"], np.int32)
tokens = Tokens(windows[..., 1:].transpose(1, 0, 2).ravel(), None)
model = RnnLm.start([str(word) for word in range(1, job["words"])], RnnLmSettings(**job["settings"]), tokens)
streams = model.job(tokens, [])
step, batches = Runner(streams, make_cluster(), Plan()).step, streams.batches(np.random.default_rng(0))


def train() -> None:
    for number, rows in enumerate(batches, 1):
        float(step(rows, number, 1.0))


protocol.serve({"train": protocol.throughput(train, len(tokens.ids))})
