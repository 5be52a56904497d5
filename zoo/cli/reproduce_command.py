"""wordzoo reproduce NAME"""

import logging
import os
import shlex
import subprocess
import sys
from importlib import resources
from pathlib import Path

from absl import flags

from wordzoo import pretrained
from wordzoo.errors import UserError
from wordzoo.reproductions import ROWS

POSITIONAL = "name"


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("name", None, "A paper or a pretrained model; --name= can be left out.", values)
    flags.DEFINE_string("out", "runs/reproduced", "The folder for the runs.", values)
    flags.DEFINE_bool("dry_run", False, "Print the commands, and run nothing.", values)
    flags.DEFINE_string(
        "manual_dir", None, "Local copies of the named sets (default: $WORDZOO_DATA).", values
    )


def steps_of(name: str) -> list[list[str]]:
    """Arguments for Python, to be run in the folder of the runs."""
    wordzoo = ["-P", "-m", "wordzoo"]
    if name in pretrained.PRETRAINED:
        files = {step: f"--flagfile={path}" for step, path in pretrained.recipes(name).items()}
        export = [*wordzoo, "export", files.pop("export"), f"--model={name}-run", f"--to={name}-small"]
        return [*([*wordzoo, "train", file, f"--out={name}-{step}"] for step, file in files.items()), export]
    if name not in ROWS:
        raise UserError(f"Name one of {', '.join([*ROWS, *pretrained.PRETRAINED])}.")
    first, *rest = ROWS[name].recipe.split()
    if not first.startswith("--"):
        return [[str(resources.files("wordzoo.benchmarks") / first), *rest]]
    return [
        [*wordzoo, "train", f"--model={name}", first, *rest, f"--out={name}-run"],
        [*wordzoo, "evaluate", f"--model={name}-run", first],
    ]


def run(values: flags.FlagValues) -> None:
    steps, log = steps_of(values.name), logging.getLogger("wordzoo")
    if row := ROWS.get(values.name):
        log.info("Published: %s. Recorded here: %s.", row.published or "not at hand", row.ours)
    copies = values.manual_dir or os.environ.get("WORDZOO_DATA")
    environment = os.environ | ({"WORDZOO_DATA": str(Path(copies).absolute())} if copies else {})
    for step in steps:
        if values.dry_run:
            print(shlex.join(["python", *step]))
            continue
        Path(values.out).mkdir(parents=True, exist_ok=True)
        if subprocess.run([sys.executable, *step], cwd=values.out, env=environment).returncode:
            raise UserError(f"This step failed: {shlex.join(['python', *step])}.")
