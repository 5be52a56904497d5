"""`rnnsearch` beside JoeyNMT's attention GRU on Multi30k en-de, with as many parameters and pieces.

usage: python benchmarks/beside_joeynmt.py [MINUTES [SETTING=VALUE ...]]

JoeyNMT trains for MINUTES (30), and wordzoo for a quarter of that. The two models then race. With 0
minutes, those of the last run race again.
"""

import json
import logging
import re
import shutil
import signal
import statistics
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest import mock

import harness
import sentencepiece
from harness import Contender

import wordzoo
from wordzoo.datasets import read_pairs

DATA, PIECES, ROUNDS = "multi30k/en-de", 8000, 3
# JoeyNMT's output layer is 256 wide and untied. These give ours that width, and the whole model its size.
EQUAL_SIZE = {"pieces": PIECES, "dimensions": 256, "units": 304}
JOEY = Contender("JoeyNMT", "joeynmt_model.py", peer_packages=True)
ZOO = Contender("wordzoo", "zoo_translator.py")


def joey_config(folder: Path) -> dict[str, Any]:
    side = {
        "level": "bpe",
        "lowercase": False,
        "max_length": 256,
        "voc_file": str(folder / "pieces.txt"),
        "tokenizer_type": "sentencepiece",
        "tokenizer_cfg": {"model_file": str(folder / "pieces.model")},
    }
    layers = {"type": "recurrent", "rnn_type": "gru", "hidden_size": 256, "num_layers": 1, "dropout": 0.2}
    layers |= {"embeddings": {"embedding_dim": 128, "scale": True}}  # unscaled, it learns far more slowly
    return {
        "name": "peer",
        "joeynmt_version": "2.3.0",
        "model_dir": str(folder / "model"),
        "use_cuda": False,
        "data": {
            "train": str(folder / "train"),
            "dev": str(folder / "validation"),
            "dataset_type": "plain",
            "src": {"lang": "en", **side},
            "trg": {"lang": "de", **side},
        },
        "testing": {
            "beam_size": 5,
            "beam_alpha": 1.0,
            "batch_size": 64,
            "eval_metrics": ["bleu"],
            "max_output_length": 80,
        },
        "training": {
            "optimizer": "adam",
            "learning_rate": 0.002,
            "scheduling": "exponential",
            "decrease_factor": 0.9,
            "label_smoothing": 0.1,
            "clip_grad_norm": 1.0,
            "batch_size": 64,
            "batch_type": "sentence",
            "epochs": 100,
            "validation_freq": 460,  # about an epoch
            "logging_freq": 20,
            "early_stopping_metric": "bleu",
        },
        "model": {
            "tied_embeddings": True,
            "encoder": {**layers, "bidirectional": True},
            "decoder": {
                **layers,
                "attention": "bahdanau",
                "input_feeding": True,
                "init_hidden": "bridge",
                "hidden_dropout": 0.2,
            },
        },
    }


def heed_ctrl_c() -> None:
    """A background job would ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def train_joey(folder: Path, minutes: float) -> tuple[float, float]:
    """The tokens a second that it logs, and its best logged validation BLEU. Ctrl-C makes it save."""
    for split in ("train", "validation"):
        for language, texts in (("en", pairs[split].sources), ("de", pairs[split].targets)):
            (folder / f"{split}.{language}").write_text("".join(f"{text}\n" for text in texts), "utf-8")
    sentencepiece.SentencePieceTrainer.train(
        input=[folder / "train.en", folder / "train.de"],
        model_prefix=folder / "pieces",
        model_type="bpe",
        vocab_size=PIECES,
        character_coverage=1,
        minloglevel=2,
    )
    (folder / "pieces.txt").write_text(
        re.sub("\t.*", "", (folder / "pieces.vocab").read_text("utf-8")), "utf-8"
    )
    (folder / "config.yaml").write_text(json.dumps(joey_config(folder)))
    command = [harness.PEER_PYTHON, "-m", "joeynmt", "train", folder / "config.yaml", "--skip-test"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(
            command, stderr=log, env=harness.STOCK_ENVIRONMENT, preexec_fn=heed_ctrl_c
        ) as process,
    ):
        with suppress(subprocess.TimeoutExpired):
            process.wait(60 * minutes)
            sys.exit(f"JoeyNMT stopped early; see {folder / 'log'}.")
        process.send_signal(signal.SIGINT)
    rates, scores = (
        list(map(float, re.findall(rf"{label}: +([\d.]+)", (folder / "log").read_text("utf-8"))))
        for label in ("Tokens per Sec", "bleu")
    )
    return statistics.harmonic_mean(rates), max(scores, default=0)


def train_zoo(out: Path, minutes: float) -> tuple[float, list[tuple[float, float]]]:
    """Tokens a second, validation and set-up included; and the seconds and greedy BLEU of each validation."""
    with mock.patch.object(logging.getLogger("wordzoo"), "info") as info:
        model = wordzoo.train("rnnsearch", DATA, out, minutes=minutes, **settings)
    reports = [call.args[1:] for call in info.call_args_list if call.args[0].startswith("epoch")]
    tokens = (model.target_vocabulary.encode_all(pairs["train"].targets).lengths + 1).sum()
    return tokens * reports[-1][0] / reports[-1][1], [(report[1], report[-1]) for report in reports]


minutes, folder = float(sys.argv[1]) if sys.argv[1:] else 30, harness.RUNS / "beside-joeynmt"
settings = EQUAL_SIZE | dict(argument.split("=") for argument in sys.argv[2:])
pairs = {split: read_pairs(DATA, split=split)[0] for split in ("train", "validation", "test")}
if minutes:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    joey_rate, joey_logged = train_joey(folder, minutes)
    zoo_rate, curve = train_zoo(folder / "wordzoo", minutes / 4)
job = {"config": str(folder / "config.yaml"), "export": str(folder / "wordzoo"), "pairs": 1280}
job |= {split: [own.sources, own.targets] for split, own in pairs.items()}
results = harness.race({own: ["train", "beam", "one text", "scores"] for own in (JOEY, ZOO)}, job, ROUNDS)


def compared(title: str, joey: float, zoo: float) -> list[str]:
    return [title, f"{joey:,.1f}", f"{zoo:,.1f}", f"{zoo / joey:.3g}" if joey else ""]


def raced(title: str, task: str, key: str) -> list[str]:
    return compared(title, *(results[task][own.name][key] for own in (JOEY, ZOO)))


rows = [
    raced("thousand parameters", "scores", "parameters"),
    raced("test BLEU, beam 5", "scores", "test"),
    raced("steps on sorted batches, target tokens/s", "train", "rate"),
    raced("beam 5, sentences/s", "beam", "rate"),
    raced("beam 5, one at a time, sentences/s", "one text", "rate"),
]
if minutes:
    goal = max(joey_logged, results["scores"][JOEY.name]["validation"])
    reached = min((seconds for seconds, bleu in curve if bleu >= goal), default=float("inf"))
    rows += [
        compared("whole training, target tokens/s", joey_rate, zoo_rate),
        compared(f"seconds to greedy validation BLEU {goal:.1f}", 60 * minutes, reached),
    ]
harness.show("Multi30k, English to German", rows, ["", "JoeyNMT", "wordzoo", "ratio"])
