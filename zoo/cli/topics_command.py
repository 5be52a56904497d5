"""wordzoo topics"""

from absl import flags

from wordzoo.cli import common
from wordzoo.errors import UserError


def define(values: flags.FlagValues) -> None:
    common.define_model(values, "a docnade")
    flags.DEFINE_integer("top_k", 10, "Words for each topic.", 1, None, values)
    common.define_json(values)


def run(values: flags.FlagValues) -> None:
    model = common.load_model(values, "model language")
    if not hasattr(model, "topics"):
        raise UserError(f"{values.model} has no topics; docnade has.")
    topics = list(enumerate(model.topics(values.top_k), 1))
    if values.json:
        common.print_json_lines([{"topic": number, "words": words} for number, words in topics])
    else:
        common.print_lines(f"{number}\t{' '.join(words)}" for number, words in topics)
