"""Learning vectors of several languages."""

import dataclasses
import hashlib
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import keras

from wordzoo import catalogue
from wordzoo.crosslingual.aligned import Aligned, Supervision
from wordzoo.crosslingual.joint import JointJob
from wordzoo.datasets import Corpus, ReadOptions, read_concepts, read_corpus, read_links
from wordzoo.errors import UserError
from wordzoo.scores import means
from wordzoo.training.runner import Runner
from wordzoo.training.updates import UpdateRunner
from wordzoo.workflows import splits
from wordzoo.workflows.sources import by_language, named_pairs, several, vectors_by_language
from wordzoo.workflows.study import Study

_HELD_OUT = 1000  # pairs of each corpus, at most


def _corpus_of(sources: list[Any], options: ReadOptions) -> Corpus:
    parts = [read_corpus(source, options) for source in sources]
    return Corpus("", lambda: chain(*parts))


def _concepts_of(sources: list[Any], options: ReadOptions) -> dict[str, float]:
    return {name: score for source in sources for name, score in read_concepts(source, options).items()}


class AligningStudy(Study):
    """Its examples are a list of `Pairs`, or concepts by language."""

    has_folds = False
    needs_data = False
    takes_links = True
    unused_options = ("metric", "class_weights", "image_features")

    def check_options(self) -> None:
        kind, options = self.recipe.kind, self.options
        for name in {"vectors", "unlabelled", "links"} - set(kind.takes):
            if getattr(options, name) is not None:
                raise UserError(f"{catalogue.name_of(kind)} has no use for --{name}.")
        self.vectors = vectors_by_language(options.vectors, options.reading)
        plain = ReadOptions(encoding=options.reading.encoding, manual_dir=options.reading.manual_dir)
        self.texts = {
            language: _corpus_of(sources, dataclasses.replace(plain, language=language))
            for language, sources in by_language(options.unlabelled, "--unlabelled").items()
        }

    def validation_source(self, data: Any, valid: Any) -> Any:
        return valid

    def read(self, source: Any, options: ReadOptions, split: str) -> tuple[Any, ReadOptions]:
        reads = self.recipe.kind.reads
        if source is None and reads != "dictionary":
            raise UserError(f"Give --data: the {reads} to learn from.")
        if reads == "concepts":
            parts = by_language(source, "--data")
            return {language: _concepts_of(own, options) for language, own in parts.items()}, options
        dictionary = reads == "dictionary"
        usual = [*self.vectors, *self.texts] if dictionary else []
        return [named_pairs(own, options, split, dictionary, usual) for own in several(source)], options

    def contents(self, examples: Any) -> Iterable[str]:
        if isinstance(examples, dict):
            return [repr(examples)]
        return chain.from_iterable((*pairs.languages, *pairs.sources, *pairs.targets) for pairs in examples)

    def extra_contents(self) -> Iterable[str]:
        vectors = (
            f"{code} {hashlib.sha256(own.matrix.tobytes()).hexdigest()}" for code, own in self.vectors.items()
        )
        return chain(vectors, *self.texts.values(), [repr(self.links())])

    def links(self) -> Any:
        if self.options.links is None:
            return None
        links, count = read_links(self.options.links, self.options.reading), len(self.examples[0])
        if len(self.examples) > 1 or len(links) < count or any(links[count:]):
            raise UserError(
                f"--links needs one corpus and a line for each of its {count:,} pairs, not {len(links):,}."
            )
        return links[:count]

    def supervision(self, examples: Any, seed: int) -> Supervision:
        given = Supervision([], self.texts, self.vectors, valid=self.valid or [], seed=seed)
        if self.recipe.kind.reads == "concepts":
            if not self.vectors:
                raise UserError("Give --vectors: aligned vectors of the concepts' languages.")
            return dataclasses.replace(given, concepts=examples)
        links, known = (
            self.links(),
            {*self.vectors, *self.texts, *(code for pairs in examples for code in pairs.languages)},
        )
        for language in {code for pairs in given.valid for code in pairs.languages} - known:
            raise UserError(f"--valid has the language {language}, which the training data lacks.")
        if self.valid or self.recipe.kind.reads != "sentences":
            return dataclasses.replace(given, pairs=examples, links=links)
        train, valid = zip(
            *(splits.hold_out(pairs, self.options.split_seed, _HELD_OUT) for pairs in examples), strict=True
        )
        if links is not None:
            by_pair = dict(
                zip(zip(examples[0].sources, examples[0].targets, strict=True), links, strict=True)
            )
            links = [by_pair[pair] for pair in zip(train[0].sources, train[0].targets, strict=True)]
        return dataclasses.replace(given, pairs=list(train), valid=list(valid), links=links)

    def fit(self, examples: Any, seed: int, folder: Path | None) -> Any:
        keras.utils.set_random_seed(seed)
        given, plan = self.supervision(examples, seed), self.plan(seed, folder)
        model = job = self.recipe.kind.learn(given, self.recipe.settings)
        if isinstance(job, JointJob):
            job.model.assign(Runner(job, self.cluster, plan).run())
        elif not isinstance(job, Aligned):
            UpdateRunner(job, self.cluster, plan).run()
        model = job if isinstance(job, Aligned) else job.result()
        score = model.score_retrieval if self.recipe.kind.reads == "sentences" else model.score_pairs
        found = list(map(score, given.valid))
        scores = model.score_concepts() if given.concepts else found[0] if len(found) == 1 else means(found)
        sizes: Any = {"texts": sum(map(len, given.pairs)), "validation_texts": sum(map(len, given.valid))}
        model.provenance = dataclasses.replace(self.origin, validation=scores, **sizes)
        return model
