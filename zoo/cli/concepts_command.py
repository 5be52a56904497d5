"""wordzoo concepts"""

from absl import flags

from wordzoo.cli import common
from wordzoo.cli.tables import scores_table
from wordzoo.datasets import read_cooccurrences
from wordzoo.errors import UserError


def define(values: flags.FlagValues) -> None:
    common.define_model(values, "a concept_matching")
    flags.DEFINE_list(
        "match", [], "Concepts in --language: give their nearest concepts and their sentiment.", values
    )
    flags.DEFINE_string("language", None, "The language of --match.", values)
    flags.DEFINE_string("target_language", None, "Match in this language only.", values)
    flags.DEFINE_integer("top_k", 5, "Matches for each concept.", 1, None, values)
    flags.DEFINE_integer("clusters", None, "How many (default: one for ten concepts).", 1, None, values)
    flags.DEFINE_bool("members", False, "List each cluster's concepts, instead of the scores.", values)
    flags.DEFINE_string(
        "cooccurrences", None, "Two concepts and a count a row, for the visual scores.", values
    )
    common.define_json(values)


def run(values: flags.FlagValues) -> None:
    model = common.load_model(values, "embed")
    if not hasattr(model, "concepts"):
        raise UserError(f"{values.model} has no concepts; concept_matching has.")
    if values.match:
        if not values.language:
            raise UserError("Give --language, the language of --match.")
        matches = model.match(values.match, values.language, values.target_language, values.top_k)
        found = zip(values.match, matches, model.sentiment(values.match, values.language), strict=True)
        common.print_json_lines(
            [{"concept": name, "matches": dict(own), "sentiment": score} for name, own, score in found]
        )
    elif values.members:
        clusters = model.clusters(values.clusters).tolist()
        rows = sorted(zip(clusters, model.names, model.sentiments.tolist(), strict=True))
        common.print_json_lines(
            [dict(zip(("cluster", "concept", "sentiment"), row, strict=True)) for row in rows]
        )
    else:
        scores = model.score_concepts(
            values.clusters, values.cooccurrences and read_cooccurrences(values.cooccurrences)
        )
        common.print_json_lines([scores]) if values.json else print(
            scores_table(scores, f"{len(model.names):,} concepts")
        )
