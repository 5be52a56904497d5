"""wordzoo align"""

from collections.abc import Iterator
from typing import Any

from absl import flags

from wordzoo.cli import common
from wordzoo.errors import UserError

_BATCH = 256
_CHARACTERS = 1 << 14
_MOST_ON_A_PAGE = 200


def define(values: flags.FlagValues) -> None:
    common.define_model(values)
    flags.DEFINE_string("data", None, "Texts and their translations (default: translate the input).", values)
    common.define_input(values, labels=True)
    flags.DEFINE_string("html", None, "Also write one self-contained page of heat maps.", values)


def _batches(values: flags.FlagValues, model: Any) -> Iterator[list[dict[str, Any]]]:
    from wordzoo.workflows.evaluation import pairs_for

    if values.data is None:
        for rows in common.input_batches(values, model, _CHARACTERS):
            records = model.align([row.text for row in rows], **common.languages_of(values, model, rows))
            yield [common.with_kept(row, record) for row, record in zip(rows, records, strict=True)]
        return
    pairs = pairs_for(model, values.data, common.reading(values))
    for own in pairs.batches(_BATCH):
        yield model.align(own.sources, own.targets, **model.asked_by(own))


def run(values: flags.FlagValues) -> None:
    if values.data and (values.input or values.keep):
        raise UserError("--data has the texts, so it goes with neither --input nor --keep.")
    common.refuse_overwriting(values.data or values.input, values.html)
    from wordzoo.workflows.pages import write_alignments

    shown: list[dict[str, Any]] = []
    for records in _batches(values, common.load_model(values, "translate")):
        shown += records if values.html else []
        if len(shown) > _MOST_ON_A_PAGE:
            raise UserError(f"A page holds at most {_MOST_ON_A_PAGE} pairs; give fewer, or leave --html out.")
        common.print_json_lines(records)
    if values.html:
        write_alignments(values.html, shown)
