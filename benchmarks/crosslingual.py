"""Cross-lingual vectors: every method on English and French, and the best with self-training.

usage: python benchmarks/crosslingual.py [METHOD[,KEY=VALUE...] ...] [PART ...]

The parts are french, german, news, words, tagger and concepts. Only English labels are used to train or to
select. Runs stay in runs/benchmarks, and later rows start from them.
"""

import sys
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import harness
import numpy as np

import wordzoo
from wordzoo import catalogue
from wordzoo.crosslingual.baselines import cooccurrence_translation
from wordzoo.crosslingual.concept_matching import concept_vectors
from wordzoo.crosslingual.concept_scores import score_concepts
from wordzoo.datasets import read_corpus, read_dictionary, read_examples
from wordzoo.vectors import WordVectors
from wordzoo.workflows.splits import fingerprints

CORPORA = {"fr": ["europarl", "tatoeba", "newstest"], "de": ["comtrans", "tatoeba", "newstest", "multi30k"]}
DOMAINS = ["books", "dvd", "music"]
METHODS = [
    *(
        "bicvm",
        "bicvm,contrast=hinge,subwords=false,linked=false",
        "bilbowa",
        "bae_cr",
        "bae_tr",
        "klementiev",
    ),
    *("guo_projection", "inverted_index", "cca", "multicca", "linear_map", "multicluster"),
]
TEXTS = harness.RUNS / "texts"


def parallel(language: str) -> str:
    return "+".join(f"{corpus}/en-{language}" for corpus in CORPORA[language])


def written(name: str, lines: list[str]) -> Path:
    TEXTS.mkdir(parents=True, exist_ok=True)
    (TEXTS / name).write_text("".join(f"{' '.join(line.split())}\n" for line in lines), "utf-8")
    return TEXTS / name


@cache
def unlabelled(name: str) -> list[str]:
    """A set's training texts, less those that any test split of its language has."""
    tests = [name] if "cls10" not in name else [f"{name.partition('-')[0]}-{domain}" for domain in DOMAINS]
    held = fingerprints(text for test in tests for text in read_examples(test, split="test").texts)
    texts = read_examples(name).texts
    return [text for text, seen in zip(texts, np.isin(fingerprints(texts), held), strict=True) if not seen]


def task_texts(language: str) -> Path:
    names = [f"cls10/{language}-{domain}" for domain in DOMAINS] + [f"masakhanews/{language}"] * (
        language != "de"
    )
    further = read_examples("masakhanews/en", split="test").texts * (
        language == "en"
    )  # `news` trains on them
    return written(f"tasks.{language}.txt", [text for name in names for text in unlabelled(name)] + further)


@cache
def plain_text(language: str) -> Path:
    sides = (read_corpus(f"{corpus}/{'en-fr' if language == 'en' else 'fr-en'}") for corpus in CORPORA["fr"])
    return written(
        f"all.{language}.txt",
        [*(text for side in sides for text in side), *read_corpus(task_texts(language))],
    )


@cache
def plain_vectors(language: str) -> Path:
    out = harness.RUNS / f"word2vec-{language}"
    wordzoo.train("word2vec", plain_text(language), out, dimensions=128, epochs=10, min_count=3)
    return out


def seed_dictionary() -> Path:
    tested = [
        {word.casefold() for word in side}
        for side in zip(*read_dictionary("bli/en-fr", split="test"), strict=True)
    ]
    pairs = [
        pair
        for pair in read_dictionary("bli/en-fr")
        if all(word.casefold() not in side for word, side in zip(pair, tested, strict=True))
    ]
    return written("seed.txt", [" ".join(pair) for pair in pairs])


def run_of(method: str, language: str = "fr") -> Path:
    return harness.RUNS / f"{method}-en-{language}"


def learn(method: str, language: str = "fr") -> list[str]:
    name, *settings = method.split(",")
    kind, flags, codes = (
        catalogue.model_class(name),
        [f"--set={setting}" for setting in settings],
        ("en", language),
    )
    if "vectors" in kind.takes:
        given = codes if kind.reads == "dictionary" else codes[:1]
        flags.append("--vectors=" + "+".join(f"{code}={plain_vectors(code)}" for code in given))
    if "unlabelled" in kind.takes and "subwords=false" not in settings:
        texts = plain_text if kind.reads == "dictionary" else task_texts
        flags.append("--unlabelled=" + "+".join(str(texts(code)) for code in codes))
    data = parallel(language) if kind.reads == "sentences" else str(seed_dictionary())
    return harness.train(name, data, run_of(method, language), flags)


def row(method: str) -> list[str]:
    costs, model = learn(method), wordzoo.load(run_of(method))
    vectors, cells = model.word_vectors(), []
    for source, target in (("en", "fr"), ("fr", "en")):
        tests = [
            wordzoo.transfer(vectors, f"cls10/{source}-{own}", f"cls10/{target}-{own}", baselines=False)
            for own in DOMAINS
        ]
        words = wordzoo.evaluate(model, f"bli/{source}-{target}")
        cells += [
            f"{100 * fmean(test['accuracy'] for test in tests):.1f}",
            f"{100 * words['p_at_1']:.1f} of {words['covered']}",
        ]
    print(method, *cells, *costs, model.provenance.validation.get("retrieval"), file=sys.stderr)
    return [method, *cells, *costs]


def classified(train: Any, test: Any, texts: list[str], language: str, method: str = "bicvm") -> list[float]:
    """Without and with self-training."""
    options = {"vectors": run_of(method, language), "language": "en", "unlabelled": {language: texts}}
    models = (wordzoo.train("dan", train, self_training=rounds, **options) for rounds in (0, 2))
    return [100 * wordzoo.evaluate(model, test, language=language)["accuracy"] for model in models]


def reviews(language: str) -> None:
    if not run_of("bicvm", language).exists():
        learn("bicvm", language)
    rows = []
    for domain in DOMAINS:
        names = f"cls10/en-{domain}", f"cls10/{language}-{domain}"
        papers = wordzoo.transfer(run_of("bicvm", language), *names)
        rows.append(
            [100 * papers[name] for name in ("majority", "glossed", "accuracy")]
            + classified(*names, unlabelled(names[1]), language)
        )
    table = [
        [name, *(f"{value:.1f}" for value in own)]
        for name, own in zip([*DOMAINS, "mean"], [*rows, np.mean(rows, 0)], strict=True)
    ]
    harness.show(
        f"CLS-10, en to {language}", table, ["", "majority", "glossed", "perceptron", "dan", "self-trained"]
    )


def words() -> None:
    """From the parallel text alone, since words that it lacks are seldom translated right."""
    model, test = (
        wordzoo.train("bicvm", parallel("fr"), min_count=2, max_words=30_000),
        read_dictionary("bli/en-fr", split="test"),
    )
    scores = wordzoo.evaluate(model, "bli/en-fr")
    texts = (read_corpus(plain_text(code)) for code in ("en", "fr"))
    scores["co-occurrence"] = cooccurrence_translation(*texts, read_dictionary(seed_dictionary()), test)
    harness.show("Word translation, en to fr", list(map(list, scores.items())), [])


def news() -> None:
    """On the five topics that both languages have. Both English files are training data."""
    test = read_examples("masakhanews/fr", split="test")
    english, topics = (
        read_examples("masakhanews/en").joined(read_examples("masakhanews/en", split="test")),
        set(test.labels),
    )
    english = english.take([at for at, labels in enumerate(english.labels) if labels in topics])
    rows = []
    for method in ("bicvm", "guo_projection"):
        fixed = wordzoo.train("dan", english, vectors=run_of(method), language="en", carry_over=False)
        found = classified(english, test, unlabelled("masakhanews/fr"), "fr", method)
        rows.append(
            [method, *(f"{value:.1f}" for value in (100 * fixed.provenance.validation["accuracy"], *found))]
        )
    harness.show(
        "MasakhaNEWS, en to fr", rows, ["", "English validation, fixed vectors", "dan", "self-trained"]
    )


def tagger() -> None:
    rows = []
    for task, language, metric in (("universal_ner", "de", "f1"), ("ud", "fr", "accuracy")):
        for title, vectors in (("English alone", None), ("aligned vectors", run_of("bicvm", language))):
            model = wordzoo.train("birnn_tagger", f"{task}/en", vectors=vectors, language=vectors and "en")
            scores = [wordzoo.evaluate(model, f"{task}/{code}") for code in ("en", language)]
            rows.append(
                [
                    f"{task}, {language}",
                    title,
                    *(f"{100 * own[metric]:.1f} ({100 * own['baseline'][metric]:.1f})" for own in scores),
                ]
            )
    harness.show("Taggers (most frequent tag)", rows, ["", "", "English", "other language"])


def concepts() -> None:
    """Translation is word by word, into the nearest English word."""
    french, german = (wordzoo.load(run_of("bicvm", language)) for language in ("fr", "de"))
    rows = []
    for language, aligned in (("fr", french), ("de", german)):
        model = wordzoo.train("concept_matching", f"mvso/en+mvso/{language}", vectors=aligned)
        names = [name.partition(":") for name in model.names]
        words = sorted({word for code, _, name in names if code != "en" for word in name.split()})
        glosses = {
            word: found[0][0]
            for word, found in zip(words, aligned.translate_words(words, language, "en", 1), strict=True)
        }
        english = [
            name if code == "en" else " ".join(map(glosses.get, name.split())) for code, _, name in names
        ]
        translated = WordVectors(
            list(model.names), concept_vectors(aligned.word_vectors("en"), english, "sum")
        )
        for title, own in (("aligned", model.concepts()), ("translated", translated)):
            scores = score_concepts(own, model.sentiments, model.settings.neighbors, None, None)
            values = (
                scores["sentiment_mse"],
                scores["sentiment_consistency"],
                scores["baseline"]["sentiment_mse"],
            )
            rows.append([f"en, {language}", len(own), title, *(f"{value:.3f}" for value in values)])
    harness.show("MVSO", rows, ["", "concepts", "", "sentiment MSE", "sentiment consistency", "variance"])


if __name__ == "__main__":
    parts = {
        "french": lambda: reviews("fr"),
        "german": lambda: reviews("de"),
        "news": news,
        "words": words,
        "tagger": tagger,
        "concepts": concepts,
    }
    cases = sys.argv[1:] or [*METHODS, *parts]
    if methods := [row(case) for case in cases if case not in parts]:
        harness.show(
            "Every method", methods, ["", "en to fr", "P@1", "fr to en", "P@1", "minutes", "peak GB"]
        )
    for case in (case for case in cases if case in parts):
        parts[case]()
