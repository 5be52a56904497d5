"""Learning word or paragraph vectors."""

import dataclasses
import hashlib
import os
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from wordzoo.datasets import Corpus, ReadOptions, read_corpus, read_lexicon, read_treebank, read_word_tests
from wordzoo.embeddings.embedder import Material
from wordzoo.errors import UserError
from wordzoo.vectors import WordVectors, read_vectors
from wordzoo.workflows.fitting import learnt
from wordzoo.workflows.study import Study


class EmbeddingStudy(Study):
    """All the data is learnt from. `--valid` names word tests, which are scored at the end."""

    unused_options = ("metric", "class_weights")
    has_folds = False

    def check_options(self) -> None:
        kind, given = self.recipe.kind, self.options.image_features
        if kind.needs_images != (given is not None):
            raise UserError(
                "--image_features is for grounded_vectors, which needs them: a vector for each word."
            )
        if self.options.unlabelled is not None and kind.reads != "corpus":
            raise UserError(f"This model learns from a {kind.reads}, so it takes no --unlabelled.")
        self.images: WordVectors | None = (
            read_vectors(given) if isinstance(given, str | os.PathLike) else given
        )

    def validation_source(self, data: Any, valid: Any) -> Any:
        return valid

    def read(self, source: Any, options: ReadOptions, split: str) -> tuple[Any, ReadOptions]:
        if split != "train":
            return read_word_tests(source, options), options
        if self.recipe.kind.reads == "lexicon":
            return read_lexicon(source, options), options
        if self.recipe.kind.reads == "treebank":
            return read_treebank(source, options), options
        corpus = read_corpus(source, options)
        self.notice_tokens(corpus)
        return Corpus(corpus.origin, lambda: chain(corpus, self.unlabelled)), options

    def contents(self, examples: Any) -> Iterable[str]:
        items = examples.items() if isinstance(examples, dict) else examples
        return (item if isinstance(item, str) else repr(item) for item in items)

    def extra_contents(self) -> Iterable[str]:
        if self.images is None:
            return ()
        return [*self.images.words, hashlib.sha256(self.images.matrix.tobytes()).hexdigest()]

    def fit(self, examples: Any, seed: int, folder: Path | None) -> Any:
        material = Material(examples, self.recipe.vectors, self.images, seed, folder)
        model = learnt(self.recipe, material, self.cluster, self.plan(seed, folder))
        scores = model.provenance.validation if self.valid is None else model.score(self.valid)
        model.provenance = dataclasses.replace(self.origin, validation=scores)
        return model
