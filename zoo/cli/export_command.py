"""wordzoo export"""

from absl import flags

from wordzoo.cli import common
from wordzoo.cli.tables import table
from wordzoo.errors import UserError


def define(values: flags.FlagValues) -> None:
    common.define_model(values, required=False)
    flags.DEFINE_string("to", None, "The folder of versions that TF Serving watches.", values, required=True)
    flags.DEFINE_multi_string(
        "data", [], "Score on this first, and publish nothing worse. Repeatable.", values
    )
    flags.DEFINE_float(
        "tolerance", 0, "How far below the current version's score is allowed.", 0, None, values
    )
    flags.DEFINE_enum("precision", "float32", ["float32", "float16", "int8"], "Of stored weights.", values)
    flags.DEFINE_integer("max_words", None, "Keep only each language's commonest words.", 1, None, values)
    flags.DEFINE_multi_string("note", [], "A line for the model card's limits. Repeatable.", values)
    flags.DEFINE_bool("roll_back", False, "Withdraw the newest version instead.", values)
    common.define_reading(values)
    common.define_search(values)
    common.define_json(values)


def run(values: flags.FlagValues) -> None:
    if values.roll_back == bool(values.model):
        raise UserError("Give either --model, to publish it, or --roll_back.")
    from wordzoo.export import roll_back
    from wordzoo.workflows.loading import load
    from wordzoo.workflows.publishing import export

    if values.roll_back:
        print(roll_back(values.to))
        return
    model = common.load_model(values, "translate") if common.search(values) else load(values.model)
    if common.search(values):
        model.settings = model.searching(**common.search(values))
        model.provenance.validation = {}  # those scores came from another search
    choices = values.data, values.precision, values.max_words, values.tolerance, values.note
    result = export(model, values.to, *choices, **vars(common.reading(values)))
    if values.json:
        common.print_json_lines([result])
        return
    if result["scores"]:
        print(table([list(row.values()) for row in result["scores"]], list(result["scores"][0])), end="\n\n")
    print(result["folder"])
