"""wordzoo export"""

from absl import flags

from wordzoo.cli import common


def define(values: flags.FlagValues) -> None:
    common.define_model(values)
    flags.DEFINE_string("to", None, "The folder of versions that TF Serving watches.", values, required=True)
    common.define_search(values)


def run(values: flags.FlagValues) -> None:
    from wordzoo.export import publish
    from wordzoo.workflows.loading import load

    model = common.load_model(values, "translate") if common.search(values) else load(values.model)
    if common.search(values):
        model.settings = model.searching(**common.search(values))
        model.provenance.validation = {}  # those scores came from another search
    print(publish(model, values.to))
