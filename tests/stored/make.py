"""Writes the archive of runs that later releases must open. usage: make.py ARCHIVE.tar.xz

Make a new archive when a format's number rises, and never replace an old one.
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

import wordzoo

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


with tempfile.TemporaryDirectory() as scratch, tarfile.open(sys.argv[1], "x:xz") as archive:
    folder, expected = Path(scratch), {}
    for run, (name, data, settings) in JOBS.items():
        model = wordzoo.train(name, data, folder / run, **made_up.tiny(name, **settings))
        expected[run] = model.raw_logits(TEXTS).tolist()
    scores = {}
    for name in made_up.TRANSLATORS:
        model = wordzoo.train(name, made_up.phrases(100), folder / name, **made_up.tiny(name, units=8))
        scores[name] = [record["score"] for record in model.score_pairs(TEXTS, TEXTS)]
    (folder / "expected.json").write_text(json.dumps({"texts": TEXTS, "logits": expected, "scores": scores}))
    # The kim_cnn run once more, stopped just before its export.
    data = made_up.write_csv(folder / "data.csv", JOBS["kim_cnn"][1])
    with (
        mock.patch("wordzoo.workflows.train.publish", side_effect=KeyboardInterrupt),
        suppress(KeyboardInterrupt),
    ):
        wordzoo.train("kim_cnn", data, folder / "stopped", checkpoint_seconds=0, **made_up.tiny("kim_cnn"))
    max((folder / "stopped/work").iterdir()).unlink()
    archive.add(folder, ".", filter=kept)
