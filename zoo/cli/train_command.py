"""wordzoo train"""

from typing import Any

from absl import flags

from wordzoo.cli import common
from wordzoo.cli.tables import scores_table
from wordzoo.errors import UserError


def define(values: flags.FlagValues) -> None:
    flags.DEFINE_string("model", None, "A name from `wordzoo list`, or module:Class (default: auto).", values)
    flags.DEFINE_string(
        "data", None, "A file, a folder per label, a set's name, or tfds:NAME.", values, required=True
    )
    flags.DEFINE_string(
        "valid", None, "Validation data (default: the set's own, or a tenth of --data).", values
    )
    flags.DEFINE_string("out", None, "The run's folder. The same command again resumes it.", values)
    flags.DEFINE_multi_string("set", [], "key=value: change a setting of the model.", values)
    flags.DEFINE_enum("preset", None, ["paper"], "Start from the paper's settings.", values)
    flags.DEFINE_integer("epochs", None, "Passes over the data.", 1, flag_values=values)
    flags.DEFINE_float(
        "minutes", None, "A wall-clock budget, which the schedule respects.", flag_values=values
    )
    flags.DEFINE_integer(
        "seed", 0, "For initial weights, dropout and the order of batches.", flag_values=values
    )
    flags.DEFINE_integer("split_seed", 0, "For the held-out part and the folds.", flag_values=values)
    flags.DEFINE_string(
        "metric", None, "Select on accuracy, macro_f1, micro_f1, log_loss, mse or mae.", values
    )
    flags.DEFINE_string("class_weights", None, "'balanced', or label=weight,label=weight.", values)
    flags.DEFINE_integer("folds", None, "Cross-validate, and export nothing.", 2, flag_values=values)
    flags.DEFINE_integer(
        "seeds", None, "Repeat with this many seeds, and export nothing.", 1, flag_values=values
    )
    flags.DEFINE_string("vectors", None, "Start from the word vectors of a file or a run.", values)
    flags.DEFINE_string("init_from", None, "Fine-tune this run or export.", values)
    strategies = ["auto", "one_device", "mirrored", "multi_worker"]
    flags.DEFINE_enum("strategy", "auto", strategies, "auto: the workers of TF_CONFIG, or all GPUs.", values)
    flags.DEFINE_list("devices", [], "Devices to use, such as 0,1 or GPU:0 (default: all GPUs).", values)
    flags.DEFINE_bool("mixed_precision", False, "Compute the large matrix products in bfloat16.", values)
    flags.DEFINE_float("checkpoint_seconds", 30, "Time between checkpoints.", 0, flag_values=values)
    common.define_reading(values)
    common.define_json(values)


def _settings(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise UserError(f"--set takes key=value, not '{pair}'.")
    return dict(pair.split("=", 1) for pair in pairs)


def run(values: flags.FlagValues) -> None:
    options: dict[str, Any] = values.flag_values_dict() | {"set": _settings(values.set)}
    as_json, folds, seeds = (options.pop(name) for name in ("json", "folds", "seeds"))
    if not (folds or seeds or values.out):
        raise UserError("Give --out, the folder to keep the model in.")
    from wordzoo.workflows.train import cross_validate, train

    if folds or seeds:
        scores = cross_validate(folds=folds, seeds=seeds or 1, **options)
        title = f"{scores['scored_on']}, {len(scores['runs'])} runs"
    else:
        model = train(**options)
        if model is None:  # a worker, whose chief reports
            return
        scores, title = {"scored_on": "validation", **model.provenance.validation}, "validation"
    if as_json:
        common.print_json_lines([scores])
    else:
        print(scores_table(scores, title))
