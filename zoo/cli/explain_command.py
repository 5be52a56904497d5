"""wordzoo explain"""

from itertools import islice

from absl import flags

from wordzoo.cli import common
from wordzoo.errors import UserError

_BATCH = 64
_MOST_ON_A_PAGE = 2000


def define(values: flags.FlagValues) -> None:
    common.define_model(values)
    common.define_input(values)
    flags.DEFINE_string("label", None, "The label or aspect to explain (default: the predicted one).", values)
    flags.DEFINE_string("html", None, "Also write one self-contained page of highlighted text.", values)
    flags.DEFINE_float(
        "summary_share", None, "Add a summary of this share of each text's sentences.", 0, 1, values
    )
    flags.DEFINE_integer(
        "summary_count", None, "Add a summary of this many sentences.", 1, flag_values=values
    )


def run(values: flags.FlagValues) -> None:
    common.refuse_overwriting(values.input, values.html)
    from wordzoo.classification.explanation import summary
    from wordzoo.workflows import pages

    model = common.load_model(values, "classify")
    rows, shown = common.input_rows(values, model), []
    if values.html:
        first = list(islice(rows, _MOST_ON_A_PAGE + 1))
        if len(first) > _MOST_ON_A_PAGE:
            raise UserError(
                f"A page holds at most {_MOST_ON_A_PAGE:,} texts; give fewer, or leave --html out."
            )
        rows = iter(first)
    while batch := list(islice(rows, _BATCH)):
        records = model.explain(
            [row.text for row in batch], values.label, **common.languages_of(values, model, batch)
        )
        if values.summary_share is not None or values.summary_count:
            share = 1 if values.summary_share is None else values.summary_share
            records = [
                record | {"summary": summary(record, share, values.summary_count)} for record in records
            ]
        common.print_json_lines(
            [common.with_kept(row, record) for row, record in zip(batch, records, strict=True)]
        )
        if values.html:
            shown += [record | {"notes": row.kept} for row, record in zip(batch, records, strict=True)]
    if values.html:
        pages.write_explanations(values.html, shown)
