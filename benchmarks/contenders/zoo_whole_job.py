"""wordzoo from raw texts to a calibrated model, scored as `linear_peers` scores."""

import time

import protocol

from wordzoo import train
from wordzoo.examples import Examples

job = protocol.job()
given, test = (
    Examples(job[f"{part}texts"], list(map(tuple, job[f"{part}labels"])), job["multi_label"])
    for part in ("", "test_")
)


def whole_job(name: str, **options: float) -> dict[str, float]:
    start = time.perf_counter()
    model = train(name, given, **options)
    seconds = time.perf_counter() - start
    scores = model.score(test)
    return {
        "seconds": seconds,
        "score": scores.get("micro_f1", scores["accuracy"]),
        "mse": scores.get("mse", 0.0),
    }


protocol.serve(
    {"nbsvm": lambda: whole_job("nbsvm"), "auto": lambda: whole_job("auto", minutes=job["seconds"] / 60)}
)
