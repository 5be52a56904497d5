"""wordzoo tag"""

from absl import flags

from wordzoo.cli import common


def define(values: flags.FlagValues) -> None:
    common.define_model(values, "a tagger")
    common.define_input(values)
    common.define_output(values)
    flags.DEFINE_bool("tokenized", False, "Split the texts at spaces only.", values)


def run(values: flags.FlagValues) -> None:
    common.refuse_overwriting(values.input, values.output)
    model = common.load_model(values, "tag")
    common.answer_texts(
        values, model, lambda texts, **language: model.tag(texts, tokenized=values.tokenized, **language)
    )
