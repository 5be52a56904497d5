"""Training and prediction speed of the neural classifiers, as ratios to their peers.

usage: python benchmarks/speed.py [MODEL:DATA ...]
"""

import dataclasses
import sys

import harness
import numpy as np
from harness import Contender

from wordzoo import catalogue
from wordzoo.classification.corpus import Corpus
from wordzoo.classification.job import Lesson
from wordzoo.classification.targets import targets_of
from wordzoo.datasets import read_examples
from wordzoo.export import publish
from wordzoo.runtime import THREAD_SETTINGS
from wordzoo.text.sentences import MAX_WORDS
from wordzoo.workflows.starting import start

CASES = ["kim_cnn:mr", "kim_cnn:imdb", "han:imdb", "conv_grnn:imdb", "lstm_grnn:imdb", "denil_cnn:imdb"]
SIZES = {
    "mr": (3000, 10_000, 1000),
    "imdb": (480, 2048, 256),
}  # texts to train on, to predict, and in a request
ROUNDS = 5

PYTHON = Contender("wordzoo, Python", "zoo_python.py")
SAVED = Contender("wordzoo, SavedModel", "zoo_saved_model.py", environment=tuple(THREAD_SETTINGS.items()))
STOCK = Contender("wordzoo, SavedModel, TensorFlow's default threads", "zoo_saved_model.py")
TORCH = Contender("PyTorch", "pytorch.py", peer_packages=True)
KERAS = Contender("usual Keras", "usual_keras.py")
NESTED = Contender("Keras with TimeDistributed", "usual_keras.py", environment=(("TIME_DISTRIBUTED", "1"),))
KERAS_FORMS = {"kim_cnn": [KERAS], "han": [KERAS, NESTED]}


def compare(name: str, data: str) -> None:
    examples, kind = read_examples(data), catalogue.model_class(name)
    examples = examples.take(np.random.default_rng(0).permutation(len(examples)))
    model = start(
        kind, kind.settings_class(), Lesson(examples, examples, targets_of(examples), "accuracy"), None, None
    )
    trained, predicted, request = SIZES[data]
    sample = examples.take(range(trained))
    ids, lengths, sentences, _ = Corpus(model, sample.texts).whole
    pieces = iter(np.split(ids + 1, np.cumsum(lengths)))  # the peers keep 0 for padding
    tasks = ["predict", *(["one text"] if data == "mr" else [])]
    contenders = {TORCH: ["train", *tasks], PYTHON: ["train", *tasks], SAVED: tasks, STOCK: tasks}
    with harness.scratch() as folder:
        job = {
            "model": name,
            "settings": dataclasses.asdict(model.settings),
            "export": str(publish(model, folder)),
            "words": model.vocabulary.words,
            "max_sentence": MAX_WORDS if model.reads_sentences else 0,
            "train_texts": sample.texts,
            "ids": [[next(pieces).tolist() for _ in range(count)] for count in sentences],
            "labels": model.targets.encode(sample).astype(int).tolist(),
            "texts": examples.texts[-predicted:],
            "request": request,
        }
        results = harness.race(
            contenders | {form: ["train"] for form in KERAS_FORMS.get(name, [])}, job, ROUNDS
        )
    rows = []
    for task, by_name in results.items():
        for contender, result in by_name.items():
            if "rate" not in result:
                rows.append(
                    [task, contender, f"{result['median']:.2f} ms, 99th percentile {result['p99']:.2f}", ""]
                )
                continue
            peers = [
                peer.name
                for peer in (TORCH, KERAS, NESTED)
                if peer.name in by_name and contender.startswith("wordzoo")
            ]
            ratios = ", ".join(f"{result['rate'] / by_name[peer]['rate']:.1f}× {peer}" for peer in peers)
            rows.append([task, contender, f"{result['rate']:,.0f} texts/s", ratios])
    harness.show(
        f"{name} on {data}, median of {ROUNDS} rounds", rows, ["task", "contender", "result", "ratio"]
    )


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        compare(*case.split(":"))
