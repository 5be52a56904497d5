"""Training, fine-tuning and refining a translator."""

import dataclasses
import logging
import math
import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from wordzoo import catalogue
from wordzoo.datasets import ReadOptions, read_pairs
from wordzoo.datasets.languages import known_tag
from wordzoo.datasets.several_sources import read_several_sources
from wordzoo.errors import UserError
from wordzoo.pairs import BETWEEN_SOURCES, Direction, Pairs
from wordzoo.text.subwords import Subwords
from wordzoo.training.loop import Plan
from wordzoo.translation.job import Lesson, RoutedJob, TranslationJob
from wordzoo.translation.metrics import METRICS
from wordzoo.translation.refinement import RefinementJob
from wordzoo.translation.routed import Routed, languages_in
from wordzoo.translation.sources import tag_of
from wordzoo.workflows.fitting import continued, trained
from wordzoo.workflows.sources import named_parts
from wordzoo.workflows.study import Study

_VOCABULARY_PAIRS = 50_000  # enough to count pieces on
_PACE_PAIRS = 500  # enough to tell how new a text is
_SLOWEST_PACE = 0.1
_DIRECTION = re.compile(r"([a-z]{2,3})-([a-z]{2,3})")

_log = logging.getLogger("wordzoo")


def _by_direction(source: Any) -> list[tuple[str | None, Any]]:
    """A dictionary is a table of columns, unless its keys are directions."""
    if isinstance(source, Mapping) and source:
        names = ["-".join(key) if isinstance(key, tuple) else str(key) for key in source]
        if all(_DIRECTION.fullmatch(name) and all(map(known_tag, name.split("-"))) for name in names):
            return list(zip(names, source.values(), strict=True))
    return named_parts(source)


def read_translations(
    source: Any, options: ReadOptions, split: str, several_sources: bool
) -> tuple[Pairs, ReadOptions]:
    """One source of pairs or several, joined as directions, or else as the sources of one translation."""
    named = _by_direction(source)
    if several_sources:
        return read_several_sources([own for _, own in named], options, split)
    parts = []
    for name, own in named:
        if name is not None and not _DIRECTION.fullmatch(name):
            raise UserError(f"'{name}' is not a direction; name one as in en-de=train.en,train.de.")
        sides: Any = dict(zip(("language", "target_language"), name.split("-"), strict=True)) if name else {}
        is_read = isinstance(own, Pairs) and own.directions
        parts.append(
            (own, options) if is_read else read_pairs(own, dataclasses.replace(options, **sides), split)
        )
    if len(parts) == 1:
        return parts[0]
    whole = Pairs.of_directions([pairs for pairs, _ in parts])
    directions = set(whole.each_direction)
    if len(directions) == 1:
        return Pairs(whole.sources, whole.targets, directions.pop()), parts[0][1]
    if not all(chain(*directions)):
        raise UserError("Name the direction of each part, as in en-de=a.txt,b.txt+en-fr=c.txt,d.txt.")
    return whole, options


class TranslatorStudy(Study):
    most_held_out = 1500  # each validation translates them all
    unused_options = ("class_weights", "unlabelled", "image_features")
    vocabulary_settings = ("vocabulary", "pieces", "joint")

    def check_options(self) -> None:
        options, settings, earlier = self.options, self.recipe.settings, self.recipe.earlier
        if options.metric not in (None, *METRICS):
            raise UserError(f"A translator is selected by {', '.join(METRICS)}, not by '{options.metric}'.")
        if settings.refine and issubclass(self.recipe.kind, Routed):
            raise UserError(
                f"Refinement needs one network; {catalogue.name_of(self.recipe.kind)} has several."
            )
        if settings.refine and (earlier is None or settings.samples < 2):
            raise UserError("Refinement needs a trained model in --init_from, and at least 2 samples.")

    def read(self, source: Any, options: ReadOptions, split: str) -> tuple[Pairs, ReadOptions]:
        pairs, read = read_translations(source, options, split, self.recipe.kind.reads_several_sources)
        if split != "train":
            check_direction(pairs, self.examples.languages)
            if self.examples.directions is None and not any(pairs.languages):
                pairs = dataclasses.replace(pairs, languages=self.examples.languages)
        return pairs, read

    def contents(self, examples: Pairs) -> Iterable[str]:
        return chain(examples.sources, examples.targets, *examples.labels or ())

    def fitted(self, whole: Pairs, train: Pairs, valid: Pairs, plan: Plan) -> Any:
        recipe, lesson = self.recipe, Lesson(train, valid, self.options.metric or METRICS[0])
        job = RefinementJob if recipe.settings.refine else TranslationJob
        job = RoutedJob if issubclass(recipe.kind, Routed) else job
        if recipe.earlier is not None and not (recipe.settings.refine or "learning_rate" in self.options.set):
            (pace,) = self.cluster.from_chief(np.array([tuning_pace(recipe.earlier, train)])).tolist()
            _log.info("Fine-tuning at a learning rate of %.2g.", pace * recipe.settings.learning_rate)
            plan = dataclasses.replace(plan, pace=pace)
        model = trained(
            lambda: job(start(recipe.kind, recipe.settings, train, recipe.earlier), lesson),
            self.cluster,
            plan,
        )
        model.provenance.validation = model.score(valid)
        return model


def _sample(pairs: Pairs, about: int) -> Pairs:
    return pairs.thinned(-(-len(pairs) // about))


def tuning_pace(earlier: Any, pairs: Pairs) -> float:
    """The share of its learning rate for a trained model: at the full one, a few familiar pairs harm it."""
    before = earlier.provenance
    if "perplexity" not in before.validation or len(pairs) >= before.texts:
        return 1.0
    perplexity = earlier.perplexity(_sample(pairs, _PACE_PAIRS))
    novelty = math.log(perplexity / before.validation["perplexity"])  # nats a piece
    return min(max(novelty, len(pairs) / before.texts, _SLOWEST_PACE), 1.0)


def check_direction(pairs: Pairs, languages: Direction) -> None:
    """For a model of one direction."""
    wanted = " to ".join(languages)
    if all(languages) and languages[0] != languages[1] and pairs.languages == languages[::-1]:
        raise UserError(f"The model translates {wanted}, but these pairs run the other way.")
    if any(languages) and pairs.directions:
        raise UserError(f"The model translates {wanted} only, but these pairs have several directions.")
    given = pairs.languages[0].split("+")
    if len(given) > 1 and all(given) and all(languages[0].split("+")) and pairs.languages[0] != languages[0]:
        raise UserError(f"The model translates {wanted}, but these sources are {pairs.languages[0]}.")


def _learnt(sides: Iterable[list[str]], settings: Any, tags: Iterable[str] = ()) -> list[str]:
    own = [list(chain(*sides))] if settings.joint else sides
    return [Subwords.learn(texts, settings.vocabulary, settings.pieces, tags).model for texts in own]


def _routed(kind: Any, settings: Any, sample: Pairs) -> dict[str, Any]:
    parts = {direction: sample.take(rows) for direction, rows in sample.rows_by_direction().items()}
    if not all(chain(*parts)):
        raise UserError(f"{catalogue.name_of(kind)} needs --language and --target_language for these pairs.")
    texts: dict[str, list[str]] = {language: [] for language in languages_in(list(parts))}
    for (source, target), pairs in parts.items():
        texts[source] += pairs.sources
        texts[target] += pairs.targets
    vocabularies = _learnt(list(texts.values()), settings)
    return {"vocabularies": vocabularies, "directions": list(parts), "length_ratios": [1.0] * len(parts)}


def _whole(settings: Any, sample: Pairs) -> dict[str, Any]:
    directions = list(sample.rows_by_direction()) if sample.directions else []
    tags = list(dict.fromkeys(tag_of(target) for _, target in directions))
    sources = [part for text in sample.sources for part in text.split(BETWEEN_SOURCES)]
    sides = [sources if "+" in sample.languages[0] else sample.sources, sample.targets]
    config = {"vocabularies": _learnt(sides, settings, tags), "languages": sample.languages}
    return config | ({"directions": directions} if directions else {})


def start(kind: Any, settings: Any, pairs: Pairs, earlier: Any = None) -> Any:
    """A translator before its first step."""
    sample, routed = _sample(pairs, _VOCABULARY_PAIRS), issubclass(kind, Routed)
    if earlier is None:
        config = _routed(kind, settings, sample) if routed else _whole(settings, sample)
    elif earlier.directions or earlier.sources > 1:
        config = earlier.get_config()
    elif pairs.directions:
        raise UserError("--init_from holds a model of one direction, which has no tags for several.")
    else:
        config = earlier.get_config() | {"languages": pairs.languages}
    model = kind(**config | {"settings": settings})
    networks: dict[Any, list[Any]] = {}
    for direction, sides in model.encoded(sample).items():
        networks.setdefault(model.member_for(direction), []).append(sides)
    for network, parts in networks.items():
        ratios = (2 * len(target.ids) * model.sources / max(len(source.ids), 1) for source, target in parts)
        network.length_ratio = max(2.0, *ratios, network.length_ratio if earlier and model.directions else 0)
        if earlier is None:
            network.start_from_counts(*map(np.concatenate, zip(*(own for _, own in parts), strict=True)))
    return model if earlier is None else continued(model, earlier)
