"""wordzoo train"""

from typing import Any

from absl import flags

from wordzoo.cli import common
from wordzoo.cli.tables import scores_table
from wordzoo.errors import UserError

_TEXT_FLAGS = {
    "model": "A name from `wordzoo list`, or module:Class (default: auto; for parallel text, rnnsearch).",
    "data": "A file, two parallel files as a,b, a folder per label, a set's name, or tfds:NAME.",
    "valid": "Validation data (default: the set's own, or a tenth of --data).",
    "out": "The run's folder. The same command again resumes it.",
    "preset": "paper: start from the paper's settings.",
    "metric": "Select on accuracy, macro_f1, micro_f1, log_loss, mse or mae; or on bleu, chrf or perplexity.",
    "class_weights": "'balanced', or label=weight,label=weight.",
    "vectors": "Start from the word vectors of a file or a run; by language, as in en=runs/en+fr=runs/fr.",
    "init_from": "Fine-tune this run or export.",
    "unlabelled": "More text, without labels; by language, as in en=a.txt+fr=b.txt.",
    "links": "Pharaoh word links for the pairs of --data (default: derive them).",
    "image_features": "For grounded_vectors: a vectors file with the features of each word's images.",
    "strategy": "auto (the workers of TF_CONFIG, or all GPUs), one_device, mirrored or multi_worker.",
}
_COUNT_FLAGS = {  # name: (least value, help)
    "epochs": (1, "Passes over the data."),
    "seed": (0, "For initial weights, dropout and the order of batches (default: 0)."),
    "split_seed": (0, "For the held-out part and the folds (default: 0)."),
    "folds": (2, "Cross-validate, and export nothing."),
    "seeds": (1, "Repeat with this many seeds, and export nothing."),
}


def define(values: flags.FlagValues) -> None:
    for name, meaning in _TEXT_FLAGS.items():
        flags.DEFINE_string(name, None, meaning, values)
    for name, (least, meaning) in _COUNT_FLAGS.items():
        flags.DEFINE_integer(name, None, meaning, least, None, values)
    flags.DEFINE_multi_string("set", [], "key=value: change a setting of the model.", values)
    flags.DEFINE_float("minutes", None, "A wall-clock budget that the schedule respects.", 0, None, values)
    flags.DEFINE_list("devices", [], "Devices to use, such as 0,1 or GPU:0 (default: all GPUs).", values)
    flags.DEFINE_bool("mixed_precision", False, "Compute the large matrix products in bfloat16.", values)
    flags.DEFINE_float("checkpoint_seconds", 30, "Time between checkpoints.", 0, None, values)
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
        scores = {"scored_on": "validation", **model.provenance.validation}
        title = scores["scored_on"]
    if as_json:
        common.print_json_lines([scores])
    else:
        print(scores_table(scores, title))
