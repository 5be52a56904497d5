"""Training a tagger, for its own language or over vectors of several."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from wordzoo.annotated import Tagged
from wordzoo.datasets import ReadOptions, read_tagged
from wordzoo.errors import UserError
from wordzoo.tagging.job import TaggingJob
from wordzoo.text.tokenizer import fold
from wordzoo.training.loop import Plan
from wordzoo.workflows.fitting import resumed, trained
from wordzoo.workflows.starting import with_words
from wordzoo.workflows.study import Study


class TaggingStudy(Study):
    has_folds = False
    unused_options = ("metric", "class_weights", "unlabelled", "image_features")

    def read(self, source: Any, options: ReadOptions, split: str) -> tuple[Tagged, ReadOptions]:
        return read_tagged(source, options, split), options

    def contents(self, examples: Tagged) -> Iterable[str]:
        return map(repr, zip(examples.words, examples.tags, strict=True))

    def fitted(self, whole: Tagged, train: Tagged, valid: Tagged, plan: Plan) -> Any:
        recipe, language = self.recipe, self.options.reading.language
        tags = sorted({tag for sentence in whole.tags for tag in sentence})

        def started() -> Any:
            if recipe.earlier is None:
                counts = Counter(fold(word for words in train.words for word in words))
                return with_words(
                    lambda words, **own: recipe.kind(words, tags, recipe.settings, **own),
                    counts,
                    recipe.settings,
                    recipe.vectors,
                )
            if new := set(tags) - set(recipe.earlier.tags):
                raise UserError(f"--init_from has no tag {min(new)}, and a tagger's tags cannot change.")
            return resumed(recipe.earlier, recipe.settings)

        model = trained(lambda: TaggingJob(started(), train, valid, language), self.cluster, plan)
        model.provenance.validation = model.score(valid, language)
        return model
