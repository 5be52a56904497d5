"""Runs contenders side by side. Each lives in a process of its own, and they take turns round by round."""

import json
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import joblib
from tabulate import tabulate

HERE = Path(__file__).parent
RUNS = Path("runs/benchmarks").absolute()
PEER_PYTHON = os.environ.get("WORDZOO_PEER_PYTHON", str(HERE.parent / ".venv-peers/bin/python"))
# Taken before wordzoo is imported, so that no peer inherits its thread settings.
STOCK_ENVIRONMENT = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3"}


class Contender(NamedTuple):
    """A script in `contenders/`, which answers each task's name with that task's measurements."""

    name: str
    script: str
    peer_packages: bool = False
    environment: tuple[tuple[str, str], ...] = ()

    def start(self, job: Path, **pipes: Any) -> subprocess.Popen:
        command = [
            PEER_PYTHON if self.peer_packages else sys.executable,
            HERE / "contenders" / self.script,
            job,
        ]
        return subprocess.Popen(command, env=STOCK_ENVIRONMENT | dict(self.environment), **pipes)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def race(
    contenders: dict[Contender, list[str]], job: dict[str, Any], rounds: int
) -> dict[str, dict[str, Any]]:
    """For each task and contender, the median of each measurement over the rounds."""
    results: dict[str, dict[str, list[dict[str, float]]]] = {}
    with ExitStack() as stack:
        path = stack.enter_context(scratch()) / "job.json"
        path.write_text(json.dumps(job))
        processes = {}
        for contender in contenders:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
            processes[contender] = stack.enter_context(contender.start(path, **pipes))
            processes[contender].stdout.readline()  # ready
        for _ in range(rounds):
            for task in dict.fromkeys(task for tasks in contenders.values() for task in tasks):
                for contender in (contender for contender, tasks in contenders.items() if task in tasks):
                    print(task, file=processes[contender].stdin)
                    answer = json.loads(processes[contender].stdout.readline())
                    results.setdefault(task, {}).setdefault(contender.name, []).append(answer)
    return {
        task: {
            name: {key: statistics.median(run[key] for run in runs) for key in runs[0]}
            for name, runs in by_name.items()
        }
        for task, by_name in results.items()
    }


def awaited(process: subprocess.Popen, name: str | None = None) -> dict[str, float]:
    """The `seconds` and `peak` GB of a process that has just started. If it has a `name`, it must succeed."""
    start, peak = time.perf_counter(), 0
    # The kernel's own figure at exit would include the memory of this process, which it was forked from.
    while process.poll() is None:
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak = int(found[1]) if found else peak
        time.sleep(0.05)
    if process.returncode and name:
        sys.exit(f"{name} failed.")
    return {"seconds": time.perf_counter() - start, "peak": peak / 1e6}


def once(contender: Contender, job: dict[str, Any]) -> dict[str, Any]:
    """The answer of a contender that does one whole job, with its `seconds` and `peak` GB."""
    with scratch() as folder:
        (folder / "job.json").write_text(json.dumps(job))
        costs = awaited(contender.start(folder / "job.json"), contender.name)
        return costs | json.loads((folder / "job.answer").read_text())


def train(model: str, data: str, out: Path, flags: list[str]) -> list[str]:
    """The minutes and the peak GB of a fresh `wordzoo train`."""
    shutil.rmtree(out, ignore_errors=True)
    command = [
        sys.executable,
        "-P",
        "-m",
        "wordzoo",
        "train",
        f"--model={model}",
        f"--data={data}",
        f"--out={out}",
    ]
    process = subprocess.Popen([*command, *flags], stdout=subprocess.DEVNULL, env=STOCK_ENVIRONMENT)
    costs = awaited(process, f"Training {model}")
    return [f"{costs['seconds'] / 60:.1f}", f"{costs['peak']:.2f}"]


def show(title: str, rows: list[list[Any]], headers: list[str]) -> None:
    print(f"\n{title} (cores: {joblib.cpu_count()}, {platform.machine()})\n")
    print(tabulate(rows, headers, "github", disable_numparse=True), flush=True)
