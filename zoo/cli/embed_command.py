"""wordzoo embed"""

from pathlib import Path
from typing import Any

from absl import flags

from wordzoo.cli import common
from wordzoo.errors import UserError


def define(values: flags.FlagValues) -> None:
    common.define_model(values, "or a vectors file")
    common.define_input(values)
    common.define_output(values)
    flags.DEFINE_string(
        "save_words", None, "Write the word vectors instead: binary for .bin, else text.", values
    )
    flags.DEFINE_string("projector", None, "Write them to this folder, for TensorBoard's projector.", values)


def _save_words(values: flags.FlagValues) -> None:
    from wordzoo.vectors import write_projector, write_vectors

    if values.input or values.output:
        raise UserError("--save_words and --projector write all words, so they take no --input or --output.")
    common.refuse_overwriting(values.model, values.save_words)
    vectors = common.load_vectors(values)
    if values.save_words:
        write_vectors(vectors, values.save_words)
    if values.projector:
        write_projector(vectors, values.projector)


def run(values: flags.FlagValues) -> None:
    if values.save_words or values.projector:
        _save_words(values)
        return
    for source in (values.input, values.model):
        common.refuse_overwriting(source, values.output)
    from wordzoo.workflows.loading import embedder_of

    model = embedder_of(values.model)
    in_cells = values.output is not None and Path(values.output).suffix.lower() in (".csv", ".tsv", ".xlsx")

    def records(texts: list[str], **language: Any) -> list[dict[str, Any]]:
        vectors = model.embed(texts, **language).tolist()
        if in_cells:
            return [{f"embedding_{at}": value for at, value in enumerate(vector, 1)} for vector in vectors]
        return [{"embedding": vector} for vector in vectors]

    common.answer_texts(values, model, records)
