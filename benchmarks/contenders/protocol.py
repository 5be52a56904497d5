"""A contender's side of `harness.race`."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Task = Callable[[], dict[str, float]]


def job() -> dict[str, Any]:
    return json.loads(Path(sys.argv[1]).read_text())


def answer(result: dict[str, Any]) -> None:
    """For `harness.once`."""
    Path(sys.argv[1]).with_suffix(".answer").write_text(json.dumps(result))


def batched(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def throughput(work: Callable[[], Any], texts: int) -> Task:
    """Texts a second, after one untimed run."""
    work()
    return lambda: {"rate": texts / seconds(work)}


def latency(answer: Callable[[str], Any], texts: Sequence[str]) -> Task:
    def measure() -> dict[str, float]:
        times = [1000 * seconds(lambda text=text: answer(text)) for text in texts]
        return {"median": statistics.median(times), "p99": statistics.quantiles(times, n=100)[98]}

    answer(texts[0])
    return measure


def translator_tasks(
    train: Callable[[], Any], tokens: int, translate: Callable[..., list[str]], parameters: int
) -> dict[str, Task]:
    """`translate` takes texts and a beam width, by default 5."""
    import sacrebleu

    splits = job()
    test = splits["test"][0]

    def bleu(split: str, beam: int) -> float:
        return sacrebleu.corpus_bleu(translate(splits[split][0], beam), splits[split][1:]).score

    scores = {"validation": bleu("validation", 1), "test": bleu("test", 5), "parameters": parameters / 1000}
    return {
        "train": throughput(train, tokens),
        "beam": throughput(lambda: translate(test), len(test)),
        "one text": throughput(lambda: [translate([text]) for text in test[:100]], 100),
        "scores": lambda: scores,
    }


def serve(tasks: dict[str, Task]) -> None:
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer
    print("ready", file=answers)
    for line in sys.stdin:
        time.sleep(0.3)  # lets the previous contender's threads stop spinning
        print(json.dumps(tasks[line.strip()]()), file=answers)
