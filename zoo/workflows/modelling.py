"""Training a language model."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

from wordzoo.datasets import Corpus, ReadOptions, read_corpus
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.language.language_model import END_WORD, tokens_of_all
from wordzoo.training.loop import Plan
from wordzoo.workflows.fitting import resumed, trained
from wordzoo.workflows.study import Study

_PASSAGE_LINES = 200
_FEWEST_PASSAGES = 20  # of the training data, so that some can be held out


def passages(corpus: Corpus, kind: Any, lines: int = _PASSAGE_LINES) -> Iterator[str]:
    """The texts that a model reads: of running text, up to `lines` consecutive lines each."""
    size = lines if corpus.running and kind.reads_lines else 1
    for has_words, run in groupby(corpus, lambda text: bool(text.strip())):
        while has_words and (passage := "\n".join(islice(run, size))):
            yield passage


class LanguageStudy(Study):
    has_folds = False
    unused_options = ("metric", "class_weights", "unlabelled", "image_features")
    vocabulary_settings = ("tokens", "min_count", "max_words")

    def read(self, source: Any, options: ReadOptions, split: str) -> tuple[Examples, ReadOptions]:
        corpus, kind, lines = read_corpus(source, options, split), self.recipe.kind, _PASSAGE_LINES
        if split == "train":
            self.notice_tokens(corpus)
            lines = max(sum(1 for _ in islice(corpus, lines * _FEWEST_PASSAGES)) // _FEWEST_PASSAGES, 1)
            self.most_held_out = self.most_held_out // (lines if corpus.running and kind.reads_lines else 1)
        return Examples(list(passages(corpus, kind, lines))), options

    def contents(self, examples: Examples) -> Iterable[str]:
        return examples.texts

    def fitted(self, whole: Examples, train: Examples, valid: Examples, plan: Plan) -> Any:
        kind, settings, earlier = self.recipe.kind, self.recipe.settings, self.recipe.earlier
        words = kind.words_of(train.texts, settings) if earlier is None else list(earlier.vocabulary.words)
        tokens = tokens_of_all(kind, train.texts, words, settings)
        if not set(words) - {END_WORD} or not len(tokens.ids):
            raise UserError(
                "No word is left to model; give more text, or see the settings min_count and max_share."
            )

        def started() -> Any:
            if earlier is None:
                return kind.start(words, settings, tokens)
            return resumed(earlier, settings)

        if kind.is_solved(settings):
            model = started()
        else:
            model = trained(lambda: started().job(tokens, valid.texts), self.cluster, plan)
        model.provenance.validation = model.score(valid.texts)
        return model
