"""A classifier that learns from labels in one language, over vectors of several, and reads them all."""

import dataclasses
import logging
import time
from collections.abc import Iterable
from typing import Any

import numpy as np
import tensorflow as tf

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
        kept = np.flatnonzero((uses > 0) | (np.arange(len(own)) < settings.extra_words))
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
    chosen, labels = [], []
    for language, own in texts.items():
        own = marked(own, language, model.languages)
        chances = tf.nn.softmax(model.raw_logits(own)).numpy()
        for label, name in enumerate(model.targets.names):
            rows = np.flatnonzero(chances.argmax(1) == label)
            rows = rows[np.argsort(-chances[rows, label], kind="stable")][: round(share * len(rows))]
            chosen += [own[row] for row in rows]
            labels += [(name,)] * len(rows)
    return Examples(chosen, labels)


def transfer(recipe: Recipe, lesson: Lesson, cluster: Cluster, plan: Plan) -> Any:
    """First over fixed vectors. Each round of self-training then starts anew, and also trains the vectors."""
    settings, vectors = recipe.settings, recipe.vectors
    assert vectors is not None
    labelled, others = (
        sorted_by_language(texts, vectors) for texts in (lesson.train.texts, lesson.unlabelled)
    )
    vectors = adapted(
        vectors, {language: labelled[language] + others[language] for language in labelled}, settings
    )
    others = {
        language: texts
        for language, texts in others.items()
        if len(texts) > len(labelled[language]) / 10 and len(labelled[language]) < len(lesson.train) / 2
    }
    rounds = settings.self_training if others and isinstance(lesson.targets, OneLabel) else 0
    model, taught = None, lesson

    def started(fixed: bool) -> Any:
        own = start(recipe.kind, settings, lesson, vectors, None)
        own.embedding.trainable = own.embedding.trainable and not fixed
        return ClassificationJob(own, taught)

    for number, share in enumerate([0, *np.linspace(*_TRUSTED[::-1], rounds)[::-1]]):
        if number:
            extra = _self_labelled(model, others, share)
            _log.info("Self-training, round %d: %d texts in %s.", number, len(extra), ", ".join(others))
            taught = dataclasses.replace(lesson, train=lesson.train.joined(extra))
        now = time.monotonic()
        own_plan = dataclasses.replace(
            plan,
            seconds=max(plan.started + plan.seconds - now, 1) / (rounds + 1 - number),
            started=now,
            work=plan.work and plan.work / str(number),
            board=plan.board and plan.board / str(number),
        )
        model = trained(lambda number=number: started(fixed=not number), cluster, own_plan)  # type: ignore[misc]
    assert model is not None
    model.provenance.validation = model.calibrate(lesson.valid, shift=lesson.class_weights is None)
    return model
