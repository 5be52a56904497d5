"""wordzoo neighbors"""

import sys
from collections.abc import Iterator
from typing import Any

from absl import flags

from wordzoo.cli import common
from wordzoo.cli.tables import table
from wordzoo.datasets import read_texts
from wordzoo.errors import UserError


def define(values: flags.FlagValues) -> None:
    common.define_model(values, "or a vectors file")
    flags.DEFINE_list("words", [], "The words to look up (default: a word a line on standard input).", values)
    flags.DEFINE_list("analogy", [], "a,b,c: what is to c as b is to a?", values)
    flags.DEFINE_integer("top_k", 10, "Neighbours for each word.", 1, None, values)
    common.define_json(values)


def _answers(values: flags.FlagValues) -> Iterator[tuple[str, Any]]:
    """A line of standard input that has no vector gets None, so that the others are still answered."""
    vectors = common.load_vectors(values)
    if values.analogy:
        yield "{} : {} :: {} : ?".format(*values.analogy), vectors.analogy(*values.analogy, values.top_k)
    yield from zip(values.words, vectors.neighbors_of_all(values.words, values.top_k), strict=True)
    for row in () if values.words or values.analogy else read_texts(sys.stdin.buffer):
        word = row.text.strip()
        yield word, vectors.neighbors(word, values.top_k) if vectors.find(word) >= 0 else None


def run(values: flags.FlagValues) -> None:
    if len(values.analogy) not in (0, 3):
        raise UserError("--analogy takes three words, as in man,king,woman.")
    for word, found in _answers(values):
        if values.json:
            listed = found and [{"word": other, "cosine": cosine} for other, cosine in found]
            common.print_json_lines([{"word": word, "neighbors": listed}])
        else:
            common.print_lines(
                [f"{word}: no vector" if found is None else table(found, [word, "cosine"]), ""]
            )
