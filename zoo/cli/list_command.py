"""wordzoo list"""

from absl import flags

from wordzoo import catalogue
from wordzoo.cli import common
from wordzoo.cli.settings_source import settings_of
from wordzoo.cli.tables import table
from wordzoo.datasets import CATALOGUE
from wordzoo.pretrained import PRETRAINED


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, "Show this model's settings.", values)
    common.define_json(values)


def run(values: flags.FlagValues) -> None:
    if values.model:
        settings = settings_of(catalogue.location_of(values.model))
        listing = {"model": values.model, "settings": settings}
        rows = [
            [name, *(_shown(row.get(key, "")) for key in ("default", "paper", "help"))]
            for name, row in settings.items()
        ]
        text = table(rows, ["setting", "default", "paper", "meaning"])
    else:
        models = {
            name: {"task": paper.task, "summary": paper.summary} for name, paper in catalogue.PAPERS.items()
        }
        sets = {
            name: {"splits": entry.splits, "summary": entry.description} for name, entry in CATALOGUE.items()
        }
        ready = {name: own._asdict() for name, own in PRETRAINED.items()}
        listing = {"models": models, "datasets": sets, "pretrained": ready}
        text = "\n\n".join(
            table([[name, *map(_shown, row.values())] for name, row in rows.items()], headers)
            for rows, headers in (
                (models, ["model", "task", ""]),
                (sets, ["data set", "splits", ""]),
                (ready, ["pretrained", "task", ""]),
            )
        )
    if values.json:
        common.print_json_lines([listing])
    else:
        print(text)


def _shown(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
