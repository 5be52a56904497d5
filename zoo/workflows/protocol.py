"""The papers' test of cross-lingual vectors (Klementiev et al. 2012), beside its baselines.

An averaged perceptron learns from some labelled documents in one language, and is scored in another.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.preprocessing import normalize

from wordzoo.datasets import read_dictionary, read_examples, splits_of
from wordzoo.errors import UserError
from wordzoo.text.counting import tokenized
from wordzoo.text.languages import known_code
from wordzoo.text.tokenizer import fold, tokenize
from wordzoo.vectors import WordVectors
from wordzoo.vectors.languages import csls
from wordzoo.workflows.loading import load, word_vectors_of
from wordzoo.workflows.options import read_options
from wordzoo.workflows.sources import language_of

_EPOCHS = 10

Documents = list[list[str]]


def _documents(texts: list[str]) -> Documents:
    return [own for chunk in tokenized(texts, tokenize) for own in chunk.documents()]


def _sums(documents: Documents, vectors: WordVectors) -> np.ndarray:
    """The idf-weighted sums of word vectors, centred and at length 1."""
    counter = TfidfVectorizer(analyzer=list, sublinear_tf=True)
    weights, rows = (
        counter.fit_transform(documents),
        np.array(list(map(vectors.find, counter.get_feature_names_out()))),
    )
    sums = normalize(weights[:, rows >= 0] @ vectors.matrix[rows[rows >= 0]])
    return normalize(sums - sums.mean(0))


def _glossed(documents: Documents, target: WordVectors, source: WordVectors, dictionary: Any) -> Documents:
    """Each word replaced by its first translation in the dictionary, or with none, by its nearest word."""
    if dictionary is not None:
        sources, targets = (fold(side) for side in zip(*dictionary[::-1], strict=True))
        glosses = dict(zip(targets, sources, strict=True))
    else:
        words = sorted({word for own in documents for word in own if word in target})
        glosses = {
            word: source.words[row]
            for word, (row,) in zip(words, csls(target, source, target.found(words), 1)[0], strict=True)
        }
    return [[glosses.get(word, word) for word in own] for own in documents]


def transfer(
    vectors: Any,
    data: Any,
    test: Any,
    documents: int = 1000,
    dictionary: Any = None,
    translator: Any = None,
    baselines: bool = True,
    seed: int = 0,
    **options: Any,
) -> dict[str, Any]:
    """Accuracies. `dictionary` runs from `language` to `target_language`, and `translator` the other way."""
    space, reading = word_vectors_of(vectors), read_options(options)
    asked = (reading.language or language_of(data), reading.target_language or language_of(test))
    if not all(asked):
        raise UserError("Give --language for --data, and --target_language for --test.")
    source, target = (space.of_language(known_code(language, space.languages)) for language in asked)
    plain = dataclasses.replace(reading, language=None, target_language=None)
    train, held = (
        read_examples(data, plain),
        read_examples(test, plain, "test" if "test" in splits_of(test) else "train"),
    )
    if train.labels is None or held.labels is None or train.multi_label or held.multi_label:
        raise UserError("The protocol takes documents with one label each.")
    train = train.take(np.random.default_rng(seed).permutation(len(train))[:documents])
    labels, truth = (np.array([label for (label,) in own.labels or ()]) for own in (train, held))
    if len(set(labels)) < 2:
        raise UserError("The training documents have only one label.")

    def perceptron(features: Any) -> Callable[[Any], float]:
        model = SGDClassifier(
            "perceptron",
            penalty=None,
            learning_rate="constant",
            eta0=1,
            average=True,
            max_iter=_EPOCHS,
            tol=None,
            random_state=seed,
        )
        model.fit(features, labels)
        return lambda others: float(model.score(others, truth))

    known, new = _documents(train.texts), _documents(held.texts)
    names, counts = np.unique(labels, return_counts=True)
    scores = {
        "accuracy": perceptron(_sums(known, source))(_sums(new, target)),
        "majority": float(np.mean(truth == names[counts.argmax()])),
    }
    if baselines:
        counter = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        on_words = perceptron(counter.fit_transform(known))
        entries = (
            None
            if dictionary is None
            else read_dictionary(
                dictionary, dataclasses.replace(reading, language=asked[0], target_language=asked[1])
            )
        )
        scores["glossed"] = on_words(counter.transform(_glossed(new, target, source, entries)))
        if translator is not None:
            model = translator if hasattr(translator, "translate") else load(translator)
            if model.task != "translate" or (model.languages == asked and not model.directions):
                raise UserError(f"--translator must translate {asked[1]} to {asked[0]}.")
            way = {"language": asked[1], "target_language": asked[0]} if model.directions else {}
            translations = model.translate(held.texts, beam=1, **way)
            scores["translated"] = on_words(counter.transform(_documents(translations)))
    return {**scores, "training_texts": len(train), "texts": len(held)}
