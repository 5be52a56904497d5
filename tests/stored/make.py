"""Writes an archive of runs that later releases must open. usage: make.py ARCHIVE.tar.xz

Make a new archive when a format's number rises or a model is added, and never replace an old one. It holds a
run of each task, stopped and finished; packed exports; and the models of `NEW`, which no other archive has.
"""

import json
import sys
import tarfile
import tempfile
from contextlib import chdir, suppress
from pathlib import Path
from unittest import mock

sys.path.append(str(Path(__file__).parent.parent / "support"))
import made_up
import tensorflow as tf

import wordzoo
from wordzoo.export import publish
from wordzoo.pairs import Pairs

TEXTS = [
    "The film was NOT good, Dr. Lee.<br />It’s 3.5 很好。",
    "A very good story. And music",
    "",
    "wildcats",
]
TASKS = {
    "kim_cnn": "reviews.csv",
    "luong": "pairs.en,pairs.de",
    "word2vec": "texts.txt",
    "bicvm": "pairs.en,pairs.de",
    "rnn_lm": "texts.txt",
    "birnn_tagger": "tags.conll",
}
REVIEWS = made_up.reviews(100)
NEW = {name: {"data": made_up.translations_for(name, 60)} for name in made_up.MANY_WAYS} | {
    "gnmt": {"data": made_up.directions(60)},
    "mhan": {
        "data": {"en": REVIEWS, "fr": made_up.topics(20)},
        "vectors": made_up.aligned_vectors([*made_up.FILLER, "good", "not"], 4),
        "sharing": "attention",
    },
}


def kept(member):
    is_curve = "tensorboard" in member.name
    return None if is_curve else member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def results(model):
    """What `test_stored_formats.py` computes again."""
    if model.task != "translate":
        return "calls", model(tf.constant(TEXTS)).numpy().tolist()
    direction = (model.directions or [model.languages])[0]
    pairs = Pairs(["\t".join([text] * model.sources) for text in TEXTS], TEXTS, direction)
    return "scores", [
        row["score"] for row in model.score_pairs(pairs.sources, TEXTS, **model.asked_by(pairs))
    ]


def runs():
    made_up.write_csv(Path("reviews.csv"), REVIEWS)
    made_up.write_parallel(Path("pairs"), made_up.phrases(100))
    made_up.write_tagged(Path("tags.conll"), made_up.tagged(40))
    Path("texts.txt").write_text("\n".join(REVIEWS.texts))
    small = {"units": 4, "dimensions": 4, "min_steps": 20}
    for name, data in TASKS.items():
        own = {key: value for key, value in small.items() if key in made_up.tiny(name)["set"]}
        yield name, wordzoo.train(name, data, name, **made_up.tiny(name, **own))
        with (
            mock.patch("wordzoo.workflows.train.publish", side_effect=KeyboardInterrupt),
            suppress(KeyboardInterrupt),
        ):
            wordzoo.train(name, data, f"stopped-{name}", checkpoint_seconds=0, **made_up.tiny(name, **own))
        for newest in sorted(Path(f"stopped-{name}/work").iterdir())[1:]:
            newest.unlink()
    for name, given in NEW.items():
        yield name, wordzoo.train(name, out=name, **made_up.tiny(name, **small), **given)
    for precision in ("float16", "int8"):
        yield precision, wordzoo.load(publish(made_up.untrained("dan", dimensions=256), precision, precision))


with tempfile.TemporaryDirectory() as scratch, tarfile.open(sys.argv[1], "x:xz") as archive, chdir(scratch):
    expected = {"texts": TEXTS, "stopped": TASKS, "calls": {}, "scores": {}}
    for run, model in runs():
        kind, values = results(model)
        expected[kind][run] = values
    Path("expected.json").write_text(json.dumps(expected))
    archive.add(scratch, ".", filter=kept)
