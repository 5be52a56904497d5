"""wordzoo score"""

from absl import flags

from wordzoo.cli import common
from wordzoo.errors import UserError

_BATCH = 2000


def define(values: flags.FlagValues) -> None:
    common.define_model(values)
    flags.DEFINE_string("data", None, "For a translator: texts and their translations.", values)
    common.define_input(values, labels=True)
    common.define_output(values)


def run(values: flags.FlagValues) -> None:
    values.input = values.input or values.data
    common.refuse_overwriting(values.input, values.output)
    from wordzoo.workflows.evaluation import pairs_for

    model = common.load_model(values, "translate", "model language")
    if model.task == "model language":
        common.answer_texts(values, model, model.predict)
        return
    if values.input is None or values.output or values.keep:
        raise UserError("For a translator, give --data with texts and translations; the scores are printed.")
    pairs = pairs_for(model, values.input, common.reading(values))
    for own in pairs.batches(_BATCH):
        records = model.score_pairs(own.sources, own.targets, **model.asked_by(own))
        scored = zip(own.sources, own.targets, records, strict=True)
        common.print_json_lines(
            [{"text": text, "translation": given, **record} for text, given, record in scored]
        )
