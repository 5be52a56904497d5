"""wordzoo evaluate"""

from absl import flags

from wordzoo.cli import common
from wordzoo.cli.tables import scores_table


def define(values: flags.FlagValues) -> None:
    common.define_model(values, "several translators, with commas; or a vectors file")
    flags.DEFINE_string(
        "data", None, "What to score on; of a named set, its test split.", values, required=True
    )
    flags.DEFINE_string(
        "html", None, "Also write a page with the confusion matrix and the worst errors.", values
    )
    flags.DEFINE_string("by", None, "Also score each value of this column, such as a language.", values)
    common.define_reading(values)
    common.define_search(values)
    common.define_json(values)


def run(values: flags.FlagValues) -> None:
    common.refuse_overwriting(values.data, values.html)
    from wordzoo.workflows.evaluation import evaluate

    scores = evaluate(
        values.model, values.data, values.html, **vars(common.reading(values)), **common.search(values)
    )
    if values.json:
        common.print_json_lines([scores])
    else:
        print(scores_table(scores, f"{scores['texts']:,} texts" if "texts" in scores else "mean"))
