"""Training, fine-tuning and refining a translator."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from wordzoo.datasets import ReadOptions, read_pairs
from wordzoo.errors import UserError
from wordzoo.pairs import Pairs
from wordzoo.text.subwords import Subwords
from wordzoo.training.loop import Plan
from wordzoo.translation.frame import EncoderDecoder
from wordzoo.translation.job import Lesson, TranslationJob
from wordzoo.translation.metrics import METRICS
from wordzoo.translation.refinement import RefinementJob
from wordzoo.workflows.fitting import continued, trained
from wordzoo.workflows.study import Study

_VOCABULARY_PAIRS = 50_000  # enough to count pieces on


class TranslatorStudy(Study):
    most_held_out = 1500  # each validation translates them all
    unused_options = ("class_weights", "unlabelled", "image_features")
    vocabulary_settings = ("vocabulary", "pieces", "joint")

    def check_options(self) -> None:
        options, settings, earlier = self.options, self.recipe.settings, self.recipe.earlier
        if options.metric not in (None, *METRICS):
            raise UserError(f"A translator is selected by {', '.join(METRICS)}, not by '{options.metric}'.")
        if settings.refine and (earlier is None or settings.samples < 2):
            raise UserError("Refinement needs a trained model in --init_from, and at least 2 samples.")

    def read(self, source: Any, options: ReadOptions, split: str) -> tuple[Pairs, ReadOptions]:
        pairs, read = read_pairs(source, options, split)
        if split != "train":
            check_direction(pairs, self.examples.languages)
        return pairs, read

    def contents(self, examples: Pairs) -> Iterable[str]:
        return chain(examples.sources, examples.targets)

    def fitted(self, whole: Pairs, train: Pairs, valid: Pairs, plan: Plan) -> Any:
        recipe, lesson = self.recipe, Lesson(train, valid, self.options.metric or METRICS[0])
        job = RefinementJob if recipe.settings.refine else TranslationJob
        model = trained(
            lambda: job(start(recipe.kind, recipe.settings, train, recipe.earlier), lesson),
            self.cluster,
            plan,
        )
        model.provenance.validation = model.score(valid)
        return model


def check_direction(pairs: Pairs, languages: tuple[str, str]) -> None:
    if all(languages) and languages[0] != languages[1] and pairs.languages == languages[::-1]:
        raise UserError(f"The model translates {' to '.join(languages)}, but these pairs run the other way.")


def start(kind: Any, settings: Any, pairs: Pairs, earlier: EncoderDecoder | None = None) -> EncoderDecoder:
    """A translator before its first step."""
    sample = pairs.take(np.arange(0, len(pairs), -(-len(pairs) // _VOCABULARY_PAIRS)))
    if earlier is None:
        sides = [sample.sources + sample.targets] if settings.joint else [sample.sources, sample.targets]
        own = [Subwords.learn(texts, settings.vocabulary, settings.pieces) for texts in sides]
    else:
        own = [earlier.source_vocabulary, earlier.target_vocabulary][settings.joint :]
    source, target = own[0].encode_all(sample.sources), own[-1].encode_all(sample.targets)
    ratio = max(2.0, 2 * len(target.ids) / max(len(source.ids), 1))
    model = kind([vocabulary.model for vocabulary in own], ratio, pairs.languages, settings)
    if earlier is None:
        model.start_from_counts(target)
    else:
        continued(model, earlier)
    return model
