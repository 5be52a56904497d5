"""Writes the archive of runs that later releases must open. usage: make.py ARCHIVE.tar.xz

Make a new archive when a format's number rises, and never replace an old one. With `--words`, it holds
only the vectors, language models, tagger and classifiers over vectors.
"""

import json
import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest import mock

sys.path.append(str(Path(__file__).parent.parent / "support"))
import made_up
import tensorflow as tf

import wordzoo
from wordzoo.annotated import Tagged

TEXTS = [
    "The film was NOT good, Dr. Lee.<br />It’s 3.5 很好。",
    "A very good story. And music",
    "",
    "wildcats",
]
JOBS = {name: (name, made_up.reviews(100), {}) for name in made_up.CLASSIFIERS} | {
    "characters": ("nbsvm", made_up.topics(100), {"unit": "character", "weighting": "tfidf"}),
    "ratings": ("weighted_mil", made_up.aspect_reviews(100), {"encoder": "tfidf"}),
}


def kept(member):
    return (
        None
        if "tensorboard" in member.name
        else member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)
    )


def classifiers_and_translators(folder):
    expected = {}
    for run, (name, data, settings) in JOBS.items():
        model = wordzoo.train(name, data, folder / run, **made_up.tiny(name, **settings))
        expected[run] = model.raw_logits(TEXTS).tolist()
    scores = {}
    for name in made_up.TRANSLATORS:
        model = wordzoo.train(name, made_up.phrases(100), folder / name, **made_up.tiny(name, units=8))
        scores[name] = [record["score"] for record in model.score_pairs(TEXTS, TEXTS)]
    # The kim_cnn run once more, stopped just before its export.
    data = made_up.write_csv(folder / "data.csv", JOBS["kim_cnn"][1])
    with (
        mock.patch("wordzoo.workflows.train.publish", side_effect=KeyboardInterrupt),
        suppress(KeyboardInterrupt),
    ):
        wordzoo.train("kim_cnn", data, folder / "stopped", checkpoint_seconds=0, **made_up.tiny("kim_cnn"))
    max((folder / "stopped/work").iterdir()).unlink()
    return {"logits": expected, "scores": scores}


def word_models(folder):
    reviews = made_up.reviews(100)
    texts, vectors = reviews.texts, made_up.aligned_vectors([*made_up.FILLER, "good", "not"], 4)
    tagged = Tagged(
        [text.split() for text in texts], [[str(len(word) % 2) for word in text.split()] for text in texts]
    )
    jobs = {name: (name, {"data": texts}) for name in ("multisense", *made_up.LANGUAGE_MODELS)} | {
        "phrases": ("word2vec", {"data": texts, "phrases": 1, "phrase_threshold": 2}),
        "paragraphs": ("paragraph_vectors", {"data": reviews, "architecture": "both", "ngrams": 2}),
        "concepts": (
            "concept_matching",
            {"data": {"en": {"good film": 1, "not good": -1}}, "vectors": vectors},
        ),
        "transfer": ("dan", {"data": reviews, "vectors": vectors}),
        "tagger": ("birnn_tagger", {"data": tagged, "dimensions": 2}),
    }
    models = {
        run: wordzoo.train(name, out=folder / run, **made_up.tiny(name), **given)
        for run, (name, given) in jobs.items()
    }
    return {"calls": {run: model(tf.constant(TEXTS)).numpy().tolist() for run, model in models.items()}}


with tempfile.TemporaryDirectory() as scratch, tarfile.open(sys.argv[1], "x:xz") as archive:
    results = word_models(Path(scratch)) | (
        {} if "--words" in sys.argv else classifiers_and_translators(Path(scratch))
    )
    (Path(scratch) / "expected.json").write_text(json.dumps({"texts": TEXTS, **results}))
    archive.add(scratch, ".", filter=kept)
