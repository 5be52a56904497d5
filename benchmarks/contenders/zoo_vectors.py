"""wordzoo from a file of raw text to a run, and then to saved vectors."""

from pathlib import Path
from typing import Any

import numpy as np
import protocol

import wordzoo
from wordzoo.training.updates import UpdateRunner
from wordzoo.vectors import write_vectors

job, result, untimed = protocol.job(), {}, UpdateRunner.run


def timed(runner: UpdateRunner) -> Any:
    losses = []
    result["training"] = protocol.seconds(lambda: losses.append(untimed(runner)))
    return losses[0]


UpdateRunner.run = timed
model = wordzoo.train(job["model"], job["raw"], f"{job['out']}.run", set=job["settings"])
if job["model"] == "word2vec":
    write_vectors(model.word_vectors(), job["out"])
else:
    lines, new = Path(job["new_raw"]).read_text("utf-8").split("\n")[:-1], []
    result["inference"] = protocol.seconds(lambda: new.extend(model.embed(lines)))
    np.savez(job["out"], trained=model.training_vectors(), new=new)
protocol.answer(result)
