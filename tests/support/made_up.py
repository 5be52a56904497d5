"""Made-up data, and tiny settings for any model of the catalogue."""

import csv
import dataclasses
import string

import numpy as np

from wordzoo import catalogue
from wordzoo.annotated import Tagged
from wordzoo.classification.targets import targets_of
from wordzoo.examples import Examples
from wordzoo.pairs import Pairs
from wordzoo.vectors import WordVectors
from wordzoo.vectors.languages import joined
from wordzoo.workflows.translating import start

FILLER = ["the", "film", "plot", "actor", "scene", "was", "rather", "a", "with", "story", "music", "and"]
ODD_TEXTS = [
    "",
    "   ",
    "good",
    "zzz qqq",
    "这部电影很好。真的！",
    "😀👍🏽",
    "...",
    "a " * 300,
    "good.\x00bad\u2028x",
]
GERMAN = {"red": "rot", "dog": "Hund", "cat": "Katze", "big": "groß", "runs": "läuft", "old": "alt"}
CLASSIFIERS, TRANSLATORS, EMBEDDERS, LANGUAGE_MODELS, ALIGNERS = (
    [name for name, paper in catalogue.PAPERS.items() if paper.task == task]
    for task in ("classify", "translate", "embed", "model language", "embed across languages")
)
MANY_WAYS = ["multi_source", "multi_target", "multiway"]
ONE_WAY = [name for name in TRANSLATORS if name not in MANY_WAYS]
FRENCH = {"red": "rouge", "dog": "chien", "cat": "chat", "big": "grand", "runs": "court", "old": "vieux"}
THEMES = [
    ["cat", "dog", "mouse", "horse", "sheep", "goat"],
    ["rain", "snow", "wind", "storm", "cloud", "frost"],
    ["bread", "soup", "rice", "cheese", "apple", "cake"],
    ["train", "bus", "tram", "ferry", "taxi", "bike"],
]

_TINY = {
    "dimensions": 16,
    "units": 8,
    "filters": 8,
    "word_filters": 8,
    "sentence_filters": 8,
    "encoder": "gru",
}
_QUICK = {"learning_rate": 0.02, "batch_size": 16, "min_steps": 300, "epochs": 1, "patience": 0}
_TRANSLATING = {"units": 32, "attention_units": 16, "context_units": 16, "batch_size": 200, "averaging": 0.9}
_STEADY = {"dropout": 0.0, "word_dropout": 0.0, "vector_dropout": 0.0}


def tiny(name, **changes):
    """Keywords for `wordzoo.train`."""
    if name == "auto":
        return {"minutes": 0.2, "set": changes}
    if name in EMBEDDERS:
        steps = {} if name in ("ppmi_svd", "retrofit") else {"min_steps": 400}
        thinning = {} if name == "retrofit" else {"subsample": 0}
        return {"set": {"dimensions": 16} | steps | thinning | changes}
    own = {field.name for field in dataclasses.fields(catalogue.model_class(name).settings_class)}
    if name in ALIGNERS:
        quick = {"dimensions": 24, "batch_size": 64, "min_steps": 250, "merge": 1, "subsample": 0}
        return {"set": {key: value for key, value in quick.items() if key in own} | changes}
    small = _TINY | _QUICK | _STEADY | (_TRANSLATING if name in TRANSLATORS else {})
    small |= {"units": 24, "window": 12, "max_share": 1, "min_steps": 200} if name in LANGUAGE_MODELS else {}
    return {"set": {key: value for key, value in small.items() if key in own} | changes}


def sentence(random, *words):
    before, after = (random.choice(FILLER, random.integers(1, 4)).tolist() for _ in range(2))
    return " ".join([*before, *words, *after]).capitalize() + "."


def reviews(count, seed=0):
    """One sentence in three decides, by a pair of words: `not good` is negative, `not bad` positive."""
    random, texts, labels = np.random.default_rng(seed), [], []
    for _ in range(count):
        negated, praise = random.integers(2, size=2)
        sentences = [sentence(random), sentence(random)]
        sentences.insert(
            random.integers(3), sentence(random, ["very", "not"][negated], ["bad", "good"][praise])
        )
        texts.append(" ".join(sentences))
        labels.append(("positive" if negated != praise else "negative",))
    return Examples(texts, labels)


def topics(count, seed=0):
    random, names = np.random.default_rng(seed), ["cats", "rain", "trains"]
    labels = [
        tuple(sorted(random.choice(names, random.integers(1, 3), replace=False).tolist()))
        for _ in range(count)
    ]
    return Examples(
        [" ".join(sentence(random, name) for name in own) for own in labels], labels, multi_label=True
    )


def aspect_reviews(count, seed=0):
    """A sentence for each aspect, all with the same adjectives, so a bag of words cannot rate them."""
    random, aspects = np.random.default_rng(seed), ("room", "food")
    ratings = random.integers(1, 4, (count, 2)).astype(np.float32)
    texts = [
        " ".join(
            random.permutation(
                [
                    sentence(random, name, ["awful", "fair", "superb"][int(rating) - 1])
                    for name, rating in zip(aspects, row, strict=True)
                ]
            )
        )
        for row in ratings
    ]
    ratings[::7, 1] = np.nan
    return Examples(texts, ratings=ratings, aspects=aspects)


def phrases(count, seed=0, words=GERMAN):
    """Word for word, in the opposite order."""
    random = np.random.default_rng(seed)
    sources = [random.choice(list(words), random.integers(2, 5)).tolist() for _ in range(count)]
    targets = [[words[word] for word in source[::-1]] for source in sources]
    return Pairs(*([" ".join(text) + "." for text in side] for side in (sources, targets)), ("en", "de"))


def directions(count, seed=0):
    """English to German and French, and German to English."""
    german, french = phrases(count, seed), phrases(count, seed + 100, FRENCH)
    back = phrases(count, seed + 200)
    return Pairs.of_directions(
        [
            german,
            Pairs(french.sources, french.targets, ("en", "fr")),
            Pairs(back.targets, back.sources, ("de", "en")),
        ]
    )


def two_sources(count, seed=0):
    """Each source says half of the English, so neither is enough."""
    german, french = phrases(count, seed), phrases(count, seed + 100, FRENCH)
    firsts = ([text.split()[0].rstrip(".") for text in side] for side in (german.sources, french.sources))
    sources = [f"{own}\t{other}" for own, other in zip(german.targets, french.targets, strict=True)]
    return Pairs(sources, [f"{own} {other}." for own, other in zip(*firsts, strict=True)], ("de+fr", "en"))


def translations_for(name, count, seed=0):
    return {"multi_source": two_sources, "multi_target": directions, "multiway": directions}.get(
        name, phrases
    )(count, seed)


def tagged(count, seed=0):
    words = [text.split() for text in reviews(count, seed).texts]
    return Tagged(words, [[str(len(word) % 2) for word in own] for own in words])


def write_tagged(path, sentences):
    rows = zip(sentences.words, sentences.tags, strict=True)
    path.write_text("".join("".join(map("{}\tT{}\n".format, *row)) + "\n" for row in rows))
    return path


def themed(count, seed=0, length=12):
    """Text i has words of theme i mod 4 only."""
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(THEMES[row % len(THEMES)], length)) for row in range(count)]


def foreign(text, language="fr"):
    """A made-up language: other letters, so that no spelling is shared."""
    letters = {"fr": "αβγδεζηθικλμνξοπρστυφχψωϙϡ", "de": "абвгдежзиклмнопрстуфхцчшэю"}[language]
    return text.lower().translate(str.maketrans(string.ascii_lowercase, letters))


def themed_pairs(count, language="fr", seed=0):
    texts = themed(count, seed, length=4)
    return Pairs(texts, [foreign(" ".join(text.split()[::-1]), language) for text in texts], ("en", language))


def aligned_vectors(words, dimensions=16):
    """The same vectors in English and in both made-up languages."""
    base = random_vectors(words, dimensions)
    others = {
        code: WordVectors([foreign(word, code) for word in words], base.matrix) for code in ("fr", "de")
    }
    return joined({"en": base} | others)


def theme_gap(vectors):
    """The mean cosine within themes, less that between them."""
    units = vectors.units[vectors.found([word for theme in THEMES for word in theme])]
    theme = np.arange(len(units)) // len(THEMES[0])
    cosines, same = units @ units.T, theme[:, None] == theme
    return cosines[same & ~np.eye(len(units), dtype=bool)].mean() - cosines[~same].mean()


def random_vectors(words, dimensions=16, seed=0):
    matrix = np.random.default_rng(seed).normal(size=(len(words), dimensions))
    return WordVectors(list(words), matrix.astype(np.float32))


def write_conllu(path, texts):
    """Every word hangs from the first."""
    rows = (
        [
            f"{at}\t{word}\t_\tNOUN\t_\t_\t{min(at - 1, 1)}\t{'conj' if at > 1 else 'root'}\t_\t_"
            for at, word in enumerate(text.split(), 1)
        ]
        for text in texts
    )
    path.write_text("".join("\n".join(lines) + "\n\n" for lines in rows))
    return path


def write_parallel(stem, pairs):
    """As `--data` takes them."""
    paths = [stem.with_suffix(f".{language}") for language in pairs.languages]
    for path, texts in zip(paths, (pairs.sources, pairs.targets), strict=True):
        path.write_text("".join(f"{text}\n" for text in texts), "utf-8")
    return ",".join(map(str, paths))


def write_csv(path, examples):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [
            (f"{row:03}", text, label)
            for row, (text, (label,)) in enumerate(zip(examples.texts, examples.labels, strict=True))
        ]
        csv.writer(file).writerows([("id", "text", "label"), *rows])
    return path


def untrained(name, examples=None, **changes):
    """A neural model with every weight at random, biases included."""
    kind = catalogue.model_class(name)
    settings = kind.settings_class().changed(tiny(name, **changes)["set"])
    if name in TRANSLATORS:
        model = start(kind, settings, translations_for(name, 50))
    else:
        model = kind([*FILLER, "good", "bad", "not", "."], targets_of(examples or reviews(20)), settings)
    random = np.random.default_rng(0)
    for key, weight in model.named_weights().items():
        if not key.startswith("logit_"):
            weight.assign(random.uniform(-0.7, 0.7, weight.shape))
    return model
