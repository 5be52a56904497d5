"""gensim on every core, from a tokenised file, which is its fastest input."""

import multiprocessing
import os
from pathlib import Path

import numpy as np
import protocol
from gensim.models import Doc2Vec, KeyedVectors, Word2Vec

job, cores = protocol.job(), len(os.sched_getaffinity(0))
settings = job["settings"]
shared = {
    "vector_size": settings["dimensions"],
    "window": settings["window"],
    "negative": settings["negatives"],
    "sample": settings["subsample"],
    "min_count": settings["min_count"],
    "alpha": settings["learning_rate"],
    "epochs": settings["epochs"],
    "workers": cores,
}
if job["model"] == "word2vec":
    model = Word2Vec(sg=settings["architecture"] == "skip_gram", **shared)
else:
    model = Doc2Vec(dm=settings["architecture"] == "dm", dm_mean=1, **shared)
model.build_vocab(corpus_file=job["tokenised"])
sizes = {
    "total_words": model.corpus_total_words,
    "total_examples": model.corpus_count,
    "epochs": model.epochs,
}
result = {"training": protocol.seconds(lambda: model.train(corpus_file=job["tokenised"], **sizes))}


def infer(line: str) -> np.ndarray:
    return model.infer_vector(line.split())


if job["model"] == "word2vec":
    model.wv.save_word2vec_format(job["out"], binary=True)
    ours = KeyedVectors.load_word2vec_format(job["other_out"], binary=True, limit=1000)
    assert ours.most_similar("good")
else:
    lines = Path(job["new_tokenised"]).read_text("utf-8").split("\n")[:-1]
    with multiprocessing.get_context("fork").Pool(cores) as pool:  # threads would wait for the interpreter
        new = []
        result["inference"] = protocol.seconds(lambda: new.extend(pool.map(infer, lines)))
    np.savez(job["out"], trained=model.dv.vectors, new=new)
protocol.answer(result)
