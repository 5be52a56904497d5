"""wordzoo sample"""

from absl import flags

from wordzoo.cli import common


def define(values: flags.FlagValues) -> None:
    common.define_model(values, "a language model")
    flags.DEFINE_string("prompt", "", "The text to go on from.", values)
    flags.DEFINE_integer("count", 1, "Lines to write.", 1, None, values)
    flags.DEFINE_integer("max_words", 50, "The longest line.", 1, None, values)
    flags.DEFINE_float(
        "temperature", 1.0, "Lower is more predictable; 0 takes the likeliest word.", 0, None, values
    )
    flags.DEFINE_integer("seed", 0, "Another gives other samples.", 0, None, values)


def run(values: flags.FlagValues) -> None:
    model = common.load_model(values, "model language")
    common.print_lines(
        model.sample(values.prompt, values.count, values.max_words, values.temperature, values.seed)
    )
