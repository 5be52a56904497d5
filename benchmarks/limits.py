"""Start-up, memory over many requests, and the largest inputs, each in a process with a cap on memory.

usage: python benchmarks/limits.py [start] [requests] [texts] [million]
"""

import resource
import subprocess
import sys
from pathlib import Path

import harness
import numpy as np

from wordzoo import pretrained

CAP = 8 << 30  # bytes of address space, of which TensorFlow's import takes 3 GB
PROGRAM = """
import sys, time, wordzoo.runtime, tensorflow as tf
from wordzoo import pretrained
name, started = sys.argv[1], time.perf_counter()
asked = {"language": "en", "target_language": "de"}
def signature():
    global saved
    saved = tf.saved_model.load(pretrained.path(name))
    own = saved.signatures["serving_default"]
    return lambda texts: own(**{key: tf.constant([asked[key]] * len(texts) if key in asked else texts)
                                for key in own.structured_input_signature[1]})
"""
FIRST = {
    "wordzoo.load": "wordzoo.load(name).predict(['A dog runs.'], **asked if 'transl' in name else {})",
    "tf.saved_model.load": "signature()(['A dog runs.'])",
}
REQUESTS = """
from concurrent.futures import ThreadPoolExecutor
call = signature()
def some(first):
    for number in range(first, first + 2500):
        call([f"Review {number} was " + "not at all bad. " * (1 + number % 7)])
with ThreadPoolExecutor(4) as pool:
    for tenth in range(10):
        list(pool.map(some, range(10_000 * tenth, 10_000 * (tenth + 1), 2500)))
        print(int(open("/proc/self/statm").read().split()[1]) * 4096 // 10**6, end=" ")
"""
SERVED = (
    "try: signature()(open(sys.argv[2]).read().splitlines())\nexcept tf.errors.InvalidArgumentError: exit(1)"
)
SENTENCE = "The film was rather slow, but we liked the music. "
INPUTS = {
    "A 4 MB text": SENTENCE * 79_000,
    "That text among 1,000 short ones": SENTENCE * 79_000 + f"\n{SENTENCE}" * 1000,
    "A 5 MB text": SENTENCE * 100_000,
    "1 MB with no space": "a" * 1_000_000,
}


def capped(*arguments: str, stdin: Path = Path("/dev/null"), show: bool = False) -> list[str]:
    """The outcome, seconds and peak GB of Python with those arguments."""
    with stdin.open("rb") as source:
        process = subprocess.Popen(
            [sys.executable, "-P", *arguments],
            stdin=source,
            stdout=None if show else subprocess.DEVNULL,
            preexec_fn=lambda: [
                resource.setrlimit(*own)
                for own in ((resource.RLIMIT_AS, (CAP,) * 2), (resource.RLIMIT_CPU, (600,) * 2))
            ],
        )
        costs = harness.awaited(process)
    outcome = {0: "answered", 1: "refused"}.get(process.returncode, "crashed")
    return [outcome, f"{costs['seconds']:.1f}", f"{costs['peak']:.2f}"]


def start() -> None:
    def first(name: str, call: str) -> str:
        program = f"{PROGRAM}{call}\nprint(time.perf_counter() - started)"
        return f"{float(subprocess.check_output([sys.executable, '-Pc', program, name])):.2f}"

    rows = [[name, *(first(name, call) for call in FIRST.values())] for name in pretrained.PRETRAINED]
    harness.show("Seconds from TensorFlow's import to the first answer", rows, ["", *FIRST])


def requests() -> None:
    print("Resident MB after each 10,000 requests from four threads:", flush=True)
    print(*capped("-c", PROGRAM + REQUESTS, "sentiment_en", show=True))


def texts() -> None:
    rows = []
    with harness.scratch() as folder:
        for title, text in INPUTS.items():
            (folder / "in").write_text(text)
            command = capped("-m", "wordzoo", "predict", "--model=sentiment_en", stdin=folder / "in")
            rows.append(
                [title, *command, *capped("-c", PROGRAM + SERVED, "sentiment_en", str(folder / "in"))]
            )
    harness.show("sentiment_en", rows, ["", "command", "s", "GB", "SavedModel", "s", "GB"])


def million() -> None:
    """Made-up rows of 14 words, in which two words belong to the label."""
    random, rows = np.random.default_rng(0), []
    labels = random.integers(20, size=1_000_000)
    words = np.hstack(
        [
            random.zipf(1.3, (len(labels), 12)) % 50_000,
            labels[:, None] * 50 + random.integers(50, size=(len(labels), 2)),
        ]
    )
    lines = [" ".join(map("w{}".format, row)) for row in words.tolist()]
    with harness.scratch() as folder:
        (folder / "rows.csv").write_text("text,label\n" + "".join(map("{},c{}\n".format, lines, labels)))
        flags = [
            f"--data={folder / 'rows.csv'}",
            f"--out={folder / 'run'}",
            "--epochs=1",
            "--set=batch_size=500",
        ]
        rows.append(["Train dan on a million rows", *capped("-m", "wordzoo", "train", "--model=dan", *flags)])
        for count in (100_000, 1_000_000):
            (folder / "in").write_text("\n".join(lines[:count]))
            rows.append(
                [
                    f"Predict {count:,} lines",
                    *capped("-m", "wordzoo", "predict", f"--model={folder / 'run'}", stdin=folder / "in"),
                ]
            )
    harness.show("A million", rows, ["", "", "s", "GB"])


for part in sys.argv[1:] or ["start", "requests", "texts", "million"]:
    {"start": start, "requests": requests, "texts": texts, "million": million}[part]()
