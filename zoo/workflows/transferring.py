"""A classifier that learns from labels in one language, over vectors of several, and reads them all."""

import dataclasses
import logging
import time
from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy.special
import tensorflow as tf

from wordzoo.classification.corpus import Corpus
from wordzoo.classification.job import ClassificationJob, Lesson
from wordzoo.classification.targets import OneLabel
from wordzoo.examples import Examples
from wordzoo.text.counting import count_words, frequent
from wordzoo.text.languages import LanguageVocabulary, mark_of, marked, without_marks
from wordzoo.text.tokenizer import as_tensor, chunks, tokenize
from wordzoo.training.cluster import Cluster
from wordzoo.training.loop import Plan
from wordzoo.vectors import WordVectors
from wordzoo.vectors.languages import joined
from wordzoo.workflows.fitting import Recipe, trained
from wordzoo.workflows.starting import start

_TRUSTED = (0.5, 0.8)  # the share of each label's predictions that the first and the last round learn from
_NEAREST, _TEMPERATURE = 3, 0.05  # source words that a word follows, and the softness of their weights
_FEWEST_TEXTS = 20  # of a language, to say anything about it
_FEWEST_TOKENS = 500  # from which a language's mean is estimated

_log = logging.getLogger("wordzoo")


def sorted_by_language(texts: Iterable[str], vectors: WordVectors) -> dict[str, list[str]]:
    """Texts without their marks. Those with no language go to the likeliest."""
    vocabulary = LanguageVocabulary(vectors.words)
    found: dict[str, list[str]] = {language: [] for language in vocabulary.languages}
    for batch in chunks(texts):
        plain, languages = without_marks(as_tensor(batch))
        numbers = vocabulary.resolve(tokenize(plain)._replace(languages=languages))[1].numpy()
        for text, number in zip(batch, numbers, strict=True):
            found[vocabulary.languages[number]].append(mark_of(text)[1])
    return found


def adapted(vectors: WordVectors, texts: dict[str, list[str]], settings: Any) -> WordVectors:
    """Each language's words that matter here, moved so that its texts have a mean of zero.

    What all texts of a language share says nothing of their labels, and would push its predictions one way.
    Words of the texts that have no vector follow, at zero.
    """
    spaces, means = {}, {}
    for language in vectors.languages:
        own, counts = vectors.of_language(language), count_words(texts[language])
        uses = np.array([counts[word] for word in own.words], np.float32)
        kept = np.flatnonzero((uses > 0) | (np.arange(len(own)) < max(settings.extra_words, 1)))
        new = frequent(
            {word: count for word, count in counts.items() if word not in own}, 3, settings.max_words
        )
        spaces[language] = [own.words[row] for row in kept], own.matrix[kept], new
        if uses.sum() >= _FEWEST_TOKENS:
            means[language] = uses @ own.matrix / uses.sum()
    usual = np.mean(list(means.values()), 0) if means else 0
    return joined(
        {
            language: WordVectors(
                words + new, np.pad(matrix - means.get(language, usual), [(0, len(new)), (0, 0)])
            )
            for language, (words, matrix, new) in spaces.items()
        }
    )


def _self_labelled(model: Any, texts: dict[str, list[str]], share: float) -> Examples:
    """For each language and label, the texts that the model is surest of."""
    chosen: list[str] = []
    labels: list[tuple[str, ...]] = []
    for language, own in texts.items():
        own = marked(own, language, model.languages)
        chances = tf.nn.softmax(model.raw_logits(own)).numpy()
        for label, name in enumerate(model.targets.names):
            rows = np.flatnonzero(chances.argmax(1) == label)
            rows = rows[np.argsort(-chances[rows, label], kind="stable")][: round(share * len(rows))]
            chosen += [own[row] for row in rows]
            labels += [(name,)] * len(rows)
    return Examples(chosen, labels)


def _uses(model: Any, texts: list[str], language: str) -> np.ndarray:
    """Each id's share of the average text."""
    corpus = Corpus(model, marked(texts or [""], language, model.languages))
    shares = np.repeat(1 / np.maximum(corpus.sizes, 1), corpus.sizes)
    return np.bincount(corpus.whole.ids, shares, len(model.vocabulary)) / max(len(texts), 1)


def _carry_over(
    model: Any, before: np.ndarray, texts: dict[str, list[str]], source: str, others: list[str]
) -> None:
    """Words of the other languages move as training moved their nearest words of the `source`."""
    vocabulary, after = model.vocabulary, model.embedding.vectors.numpy()
    moves, known = after - before, vocabulary.ids_in(source)
    uses = {language: _uses(model, own, language) for language, own in texts.items()}
    space = WordVectors([""] * len(known), before[known])
    for language in others:
        ids = vocabulary.ids_in(language)
        rows, cosines = space.nearest(before[ids], _NEAREST)
        weights = scipy.special.softmax(cosines / _TEMPERATURE, 1) * cosines.clip(0)
        after[ids] += np.einsum("wn,wnd->wd", weights, moves[known.start + rows])
        for number in np.array(ids)[~before[ids].any(1)]:  # with no vector, a word follows its own spelling
            namesake = vocabulary.ids.get(f"{source}:{vocabulary.words[number - 1].partition(':')[2]}")
            after[number] += 0 if namesake is None else after[namesake]
        if len(texts[language]) >= _FEWEST_TEXTS:
            after[ids] += uses[source] @ after - uses[language] @ after
    model.embedding.vectors.assign(after)


def transfer(recipe: Recipe, lesson: Lesson, cluster: Cluster, plan: Plan) -> Any:
    """Each round of self-training starts anew, with the texts that the last model labelled added."""
    settings, vectors = recipe.settings, recipe.vectors
    assert vectors is not None
    if (own := recipe.kind.languages_read(vectors.languages, lesson.train)) != vectors.languages:
        vectors = joined({language: vectors.of_language(language) for language in own})
    labelled, spare = (
        sorted_by_language(texts, vectors) for texts in (lesson.train.texts, lesson.unlabelled)
    )
    texts = {language: labelled[language] + spare[language] for language in labelled}
    vectors = adapted(vectors, texts, settings)
    source = max(labelled, key=lambda language: len(labelled[language]))
    others = [language for language, own in labelled.items() if len(own) < len(labelled[source]) / 10]
    spare = {language: spare[language] for language in others if len(spare[language]) >= _FEWEST_TEXTS}
    rounds = settings.self_training if spare and isinstance(lesson.targets, OneLabel) else 0
    starts: list[np.ndarray] = []

    def job(taught: Lesson, fixed: bool) -> ClassificationJob:
        own = start(recipe.kind, settings, lesson, vectors, None)
        own.embedding.trainable = own.embedding.trainable and not fixed
        starts[:] = [own.embedding.vectors.numpy()]
        return ClassificationJob(own, taught)

    def stage(number: int, taught: Lesson, fixed: bool) -> Any:
        now = time.monotonic()
        work, board = (folder and folder / str(number) for folder in (plan.work, plan.board))
        seconds = max(plan.started + plan.seconds - now, 1) / (rounds + 1 - number)
        own = dataclasses.replace(plan, seconds=seconds, started=now, work=work, board=board)
        model = trained(lambda: job(taught, fixed), cluster, own)
        if settings.carry_over:
            _carry_over(model, starts[0], texts, source, others)
        return model

    model = stage(0, lesson, not settings.carry_over)
    for number, share in enumerate(np.linspace(*_TRUSTED[::-1], rounds)[::-1], 1):
        extra = _self_labelled(model, spare, share)
        _log.info("Self-training, round %d: %d texts in %s.", number, len(extra), ", ".join(spare))
        model = stage(number, dataclasses.replace(lesson, train=lesson.train.joined(extra)), False)
    model.provenance.validation = model.calibrate(lesson.valid, shift=lesson.class_weights is None)
    return model
