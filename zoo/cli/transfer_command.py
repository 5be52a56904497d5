"""wordzoo transfer"""

from absl import flags

from wordzoo.cli import common
from wordzoo.cli.tables import scores_table

_TEXT_FLAGS = {
    "vectors": "A run or a file with vectors of both languages.",
    "data": "Labelled documents in --language.",
    "test": "Labelled documents in --target_language; of a named set, its test split.",
    "dictionary": "Word translations for the glossed baseline (default: the vectors' nearest words).",
    "translator": "A run that translates --target_language to --language, for the translation baseline.",
}


def define(values: flags.FlagValues) -> None:
    for name, meaning in _TEXT_FLAGS.items():
        flags.DEFINE_string(name, None, meaning, values, required=name in ("vectors", "data", "test"))
    flags.DEFINE_integer("documents", 1000, "How many of --data to learn from.", 2, None, values)
    flags.DEFINE_integer("seed", 0, "For their choice and order.", 0, None, values)
    common.define_reading(values)
    common.define_json(values)


def run(values: flags.FlagValues) -> None:
    from wordzoo.workflows.protocol import transfer

    options = values.flag_values_dict()
    as_json, scores = options.pop("json"), transfer(**options)
    common.print_json_lines([scores]) if as_json else print(
        scores_table(scores, f"{scores['texts']:,} texts")
    )
