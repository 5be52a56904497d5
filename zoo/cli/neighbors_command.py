"""wordzoo neighbors"""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from absl import flags

from wordzoo.cli import common
from wordzoo.cli.tables import table
from wordzoo.datasets import read_texts
from wordzoo.errors import UserError

_WORDS_AT_ONCE = 10_000


def define(values: flags.FlagValues) -> None:
    common.define_model(values, "or a vectors file")
    flags.DEFINE_list("words", [], "The words to look up (default: a word a line on standard input).", values)
    flags.DEFINE_list("analogy", [], "a,b,c: what is to c as b is to a?", values)
    flags.DEFINE_string("language", None, "In vectors of several languages, that of the words.", values)
    flags.DEFINE_string("target_language", None, "Give translations into this language, by CSLS.", values)
    flags.DEFINE_integer("top_k", 10, "Neighbours for each word.", 1, None, values)
    common.define_json(values)


def _answers(values: flags.FlagValues) -> Iterator[tuple[str, Any]]:
    """A line of standard input that has no vector gets None, so that the others are still answered."""
    from wordzoo.vectors.languages import translations

    vectors = common.load_vectors(values)
    whole, target = vectors, None
    if values.target_language and not values.language:
        raise UserError("--target_language needs --language.")
    if values.language:
        vectors = whole.of_language(values.language.lower())
        target = values.target_language and whole.of_language(values.target_language.lower())
    if values.analogy:
        yield "{} : {} :: {} : ?".format(*values.analogy), vectors.analogy(*values.analogy, values.top_k)
        return
    lines = (row.text.strip() for row in read_texts(sys.stdin.buffer))
    while words := values.words or list(islice(lines, 1 if sys.stdin.isatty() else _WORDS_AT_ONCE)):
        known = values.words or [word for word in words if vectors.find(word) >= 0]
        found = (
            translations(vectors, target, known, values.top_k)
            if target
            else vectors.neighbors_of_all(known, values.top_k)
        )
        yield from zip(words, map(dict(zip(known, found, strict=True)).get, words), strict=True)
        if values.words:
            return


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
