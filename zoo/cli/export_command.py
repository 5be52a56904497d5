"""wordzoo export"""

from absl import flags

from wordzoo.cli import common


def define(values: flags.FlagValues) -> None:
    common.define_model(values)
    flags.DEFINE_string("to", None, "The folder of versions that TF Serving watches.", values, required=True)


def run(values: flags.FlagValues) -> None:
    from wordzoo.export import publish
    from wordzoo.workflows.loading import load

    print(publish(load(values.model), values.to))
