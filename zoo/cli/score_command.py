"""wordzoo score"""

from absl import flags

from wordzoo.cli import common

_BATCH = 2000


def define(values: flags.FlagValues) -> None:
    common.define_model(values)
    flags.DEFINE_string("data", None, "Texts and their translations.", values, required=True)
    common.define_reading(values)


def run(values: flags.FlagValues) -> None:
    from wordzoo.workflows.evaluation import pairs_for

    model = common.load_model(values, "translate")
    pairs = pairs_for(model, values.data, common.reading(values))
    for start in range(0, len(pairs), _BATCH):
        texts, translations = pairs.sources[start : start + _BATCH], pairs.targets[start : start + _BATCH]
        scored = zip(texts, translations, model.score_pairs(texts, translations), strict=True)
        common.print_json_lines(
            [{"text": text, "translation": given, **record} for text, given, record in scored]
        )
