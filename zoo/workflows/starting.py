"""A neural classifier before its first step: its vocabulary, and weights from vectors or a model."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wordzoo.classification.corpus import Corpus
from wordzoo.classification.job import Lesson
from wordzoo.classification.neural import NeuralClassifier
from wordzoo.errors import UserError
from wordzoo.text.counting import count_words, frequent
from wordzoo.text.tokenizer import fold
from wordzoo.vectors import WordVectors
from wordzoo.vectors.counted import ppmi_vectors
from wordzoo.vectors.languages import grouped

_MOST_COUNTED = 50_000_000  # characters
# Standard deviations of an entry. At one scale, the default learning rates suit any vectors.
_COUNTED_SCALE, _GIVEN_SCALE = 0.1, 0.15

_log = logging.getLogger("wordzoo")


def folded(source: WordVectors) -> WordVectors:
    """With the words spelled as the tokenizer spells them."""
    rows: dict[str, int] = {}
    for row, word in enumerate(fold(source.words)):
        if word and " " not in word:  # a token with a space can never match
            rows.setdefault(word, row)  # files list frequent words first, so the commonest spelling wins
    return WordVectors(list(rows), source.matrix[list(rows.values())])


def _frequent(counts: Counter[str], settings: Any, known: Any = ()) -> list[str]:
    wanted = {word: count for word, count in counts.items() if count >= settings.min_count or word in known}
    return frequent(wanted, 1, settings.max_words)


def with_words(
    make: Callable[..., Any], counts: Counter[str], settings: Any, vectors: WordVectors | None
) -> Any:
    """`make(words)`, started from any vectors. Vectors of several languages are taken whole."""
    if vectors is None:
        return make(_frequent(counts, settings))
    if vectors.languages:
        vectors = grouped(vectors)
        model = make(vectors.words, languages=vectors.languages)
        model.start_from_vectors(
            np.pad(
                vectors.matrix * _GIVEN_SCALE / (vectors.matrix.std() or 1),
                [(1, 0), (0, settings.dimensions - vectors.dimension)],
            )
        )
        return model
    rows = vectors.rows
    covered = sum(count for word, count in counts.items() if word in rows) / max(counts.total(), 1)
    if not covered:
        raise UserError("--vectors has none of the words of the training texts.")
    _log.info("The vectors cover %.1f%% of the training tokens.", 100 * covered)
    words = list(dict.fromkeys([*_frequent(counts, settings, rows), *vectors.words[: settings.extra_words]]))
    model = make(words)
    found = np.array([position for position, word in enumerate(words) if word in rows])
    given = vectors.matrix[[rows[words[position]] for position in found]]
    given -= given.mean(0) if len(given) > 1 else 0
    matrix = model.embedding.vectors.numpy()  # the other words keep their random start
    widening = (matrix.shape[1] / given.shape[1]) ** 0.5
    matrix[found + 1, : given.shape[1]] = given * _GIVEN_SCALE * widening / (given.std() or 1)
    model.start_from_vectors(matrix)
    return model


def start(
    kind: Any, settings: Any, lesson: Lesson, vectors: WordVectors | None, earlier: Any
) -> NeuralClassifier:
    def make(words: Sequence[str], **further: Any) -> NeuralClassifier:
        taught = kind.taught_by(further.get("languages", ()), lesson.train, lesson.valid)
        return kind(words, lesson.targets, settings, **further, **taught)

    if earlier is not None and earlier.languages:
        model = _continued(make(earlier.vocabulary.words, languages=earlier.languages), earlier)
        model.embedding.trainable = False  # or the labelled language would drift from the others
        return model
    counts = count_words(lesson.train.texts)
    if earlier is not None:
        return _continued(
            make(list(dict.fromkeys([*earlier.vocabulary.words, *_frequent(counts, settings)]))), earlier
        )
    model = with_words(make, counts, settings, vectors)
    if vectors is None and settings.start == "counted":
        _start_from_counts(model, lesson.train.texts)
    return model


def _start_from_counts(model: NeuralClassifier, texts: list[str]) -> None:
    """Words that the counts say nothing about keep their random start."""
    ids = Corpus(model, texts[:: 1 + sum(map(len, texts)) // _MOST_COUNTED]).whole.ids
    random = model.embedding.vectors.numpy()
    counted = ppmi_vectors(ids, *random.shape) * _COUNTED_SCALE * random.shape[1] ** 0.5
    model.start_from_vectors(np.where(counted.any(1, keepdims=True), counted, random))


def _continued(model: NeuralClassifier, earlier: NeuralClassifier) -> NeuralClassifier:
    """Copy all that `earlier` learnt. New words and new labels keep their random start."""
    arrays, learnt = model.arrays(), earlier.arrays()
    shared = [name for name in model.targets.names if name in earlier.targets.names]
    new, old = (
        [targets.names.index(name) for name in shared] for targets in (model.targets, earlier.targets)
    )
    vocabularies = (len(earlier.vocabulary),), (len(model.vocabulary),)
    by_target = {id(weight) for weight in model.weights_by_target()}
    for name, weight in model.named_weights().items():
        if name.startswith("logit_"):  # calibration is fitted anew
            continue
        source, place = learnt.get(name), arrays[name]
        if source is not None and (source.shape[:1], place.shape[:1]) == vocabularies:
            place = place[: len(source)]  # the old words lead the new vocabulary
        compared = slice(-1) if id(weight) in by_target else slice(None)
        if source is None or source.shape[compared] != place.shape[compared]:
            raise UserError(
                f"The settings change the shape of the model ({name}), so --init_from cannot start it."
            )
        if id(weight) in by_target:
            place[..., new] = source[..., old]
        else:
            place[...] = source
    model.assign(arrays)
    return model
