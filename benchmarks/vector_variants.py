"""Each refinement of word vectors beside the plain vectors that it starts from."""

import io
import os
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import harness
import numpy as np
import reviews
from PIL import Image

import wordzoo
from wordzoo.datasets import read_word_tests
from wordzoo.datasets.builders.archives import members
from wordzoo.vectors import WordVectors
from wordzoo.vectors.scores import score_tests
from wordzoo.word_tests import Similarities

DATA = Path(os.environ["WORDZOO_DATA"])
TESTS = [*read_word_tests("analogy"), *read_word_tests("wordsim"), *read_word_tests("scws")]


def image_features() -> WordVectors:
    """For each noun of the CIFAR sample, the mean of its images' colour histograms and 4 × 4 thumbnails."""
    features = defaultdict(list)
    for name, content in members(next((DATA / "cifar100_sample").iterdir())):
        if name.endswith(".png"):
            pixels = np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))
            colours = np.bincount((pixels // 64 @ [16, 4, 1]).ravel(), minlength=64) / 1024
            thumbnail = pixels.reshape(4, 8, 4, 8, 3).mean((1, 3)).ravel() / 255
            features[Path(name).parent.name].append(np.append(np.sqrt(colours), thumbnail / 2))
    return WordVectors(list(features), np.float32([np.mean(own, 0) for own in features.values()]))


def row(title: str, name: str, data: Any, **options: Any) -> tuple[list[str], Any]:
    start = time.perf_counter()
    model = wordzoo.train(name, data, **options)
    seconds = time.perf_counter() - start
    return scored(title, model.score(TESTS), f"{seconds:.0f}"), model


def scored(title: str, scores: dict[str, Any], seconds: str = "") -> list[str]:
    in_context = scores["sets"][TESTS[-1].name]
    return [
        title,
        *reviews.quality(scores),
        f"{100 * in_context['spearman']:.1f}",
        f"{scores['coverage']:.0%}",
        seconds,
    ]


def pictured(images: WordVectors) -> list[Similarities]:
    """All similarity pairs with a pictured word, at their rank in their set; and the images' own likeness."""
    pairs = [
        (pair, rank / len(test.pairs))
        for test in TESTS[1:-1]
        for pair, rank in zip(test.pairs, np.argsort(np.argsort(test.scores)), strict=True)
        if any(word in images for word in pair)
    ]
    centred = WordVectors(images.words, images.matrix - images.matrix.mean(0))
    nouns = [(first, second) for first in images.words for second in images.words if first < second]
    return [
        Similarities("people", *map(list, zip(*pairs, strict=True))),
        Similarities("images", nouns, [centred.similarity(*pair) for pair in nouns]),
    ]


texts, images = reviews.all_reviews(), image_features()
plain_row, plain = row("skip-gram", "word2vec", texts)
senses_row, senses = row("multisense", "multisense", texts)
grounded_row, grounded = row("grounded_vectors", "grounded_vectors", texts, image_features=images)
rows = [
    plain_row,
    row("retrofit to PPDB", "retrofit", DATA / "retrofitting/lexicons/ppdb-xl.txt", vectors=plain)[0],
    grounded_row,
    scored("multisense's plain vectors", score_tests(senses.word_vectors(), TESTS)),
    senses_row,
    row("ppmi_svd", "ppmi_svd", texts)[0],
    row("EWT: skip-gram", "word2vec", "ud/en", min_count=3)[0],
    row("EWT: dependency_vectors", "dependency_vectors", "ud/en")[0],
]
harness.show(
    "On IMDB, or EWT", rows, ["", "analogies", *reviews.SIMILARITY_SETS, "SCWS", "coverage", "seconds"]
)
tests = pictured(images)
rows = [
    [name, *(f"{100 * own['spearman']:.1f}" for own in model.score(tests)["sets"].values())]
    for name, model in (("skip-gram", plain), ("grounded_vectors", grounded))
]
harness.show(
    "Pairs with pictured words", rows, ["", *(f"{test.name} ({len(test.pairs)} pairs)" for test in tests)]
)
