import json

import commands
import contracts
import made_up
import numpy as np
import pytest
import tensorflow as tf
from made_up import foreign

import wordzoo
from wordzoo.annotated import Tagged
from wordzoo.tagging import metrics

NAME = "birnn_tagger"
TEXTS = ["The Lake Wu, and Wu Bank.", "Café ﬁn 3.5<br />", *made_up.ODD_TEXTS]


def sentences(count, seed=0, spell=str):
    """Only the word before or after tells what `wu` is."""
    random, words, tags = np.random.default_rng(seed), [], []
    kinds = [(["lake", "wu"], ["O", "B-LOC"]), (["wu", "bank"], ["B-ORG", "I-ORG"]), (["wu"], ["B-PER"])]
    for _ in range(count):
        (own, marks), (before, after) = (
            kinds[random.integers(3)],
            random.choice(made_up.FILLER, (2, 2)).tolist(),
        )
        words.append([spell(word) for word in before + own + after])
        tags.append(["O", "O", *marks, "O", "O"])
    return Tagged(words, tags)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return contracts.trained_and_moved(tmp_path_factory, sentences(300))(NAME)


def test_it_reads_both_ways_where_the_most_frequent_tag_cannot(trained):
    scores = wordzoo.evaluate(trained[0], sentences(100, 1))
    assert scores["f1"] >= 0.98 and scores["baseline"]["f1"] < 0.5


def test_each_layer_reads_both_directions_of_the_one_below(trained):
    model = trained[0]
    features = model.features(model.words_of(tf.constant(["The lake Wu"])))
    values = model.embedding.vectors.numpy()[features.ids] + model.endings.vectors.numpy()[
        features.suffixes
    ].sum(1)
    values = np.concatenate([values, features.shapes], 1)[None]
    for forward, backward in (level.directions for level in model.stack.levels):
        values = np.concatenate([forward(values), backward(values[:, ::-1])[:, ::-1]], 2)
    np.testing.assert_allclose(model.logits(features), model.head(values[0]), atol=1e-4)
    assert features.shapes.numpy()[:, 0].tolist() == [1, 0, 1]


def test_a_text_gets_one_result_alone_in_any_batch_and_in_the_export(trained, tmp_path_factory):
    model, folder = trained
    together = model.tag(TEXTS)
    assert together[1]["tokens"] == ["Café", "ﬁn", "3.5", "<br />"] and together[2] == {
        "tokens": [],
        "tags": [],
    }
    assert [model.tag(text)[0] for text in TEXTS] == together and model.tag([]) == []
    calls = {"serving_default": {"text": TEXTS}, "tokenized": {"text": TEXTS}}
    served = contracts.served(tmp_path_factory, {NAME: (folder, calls)})[NAME]
    for signature, records in (
        ("serving_default", together),
        ("tokenized", model.tag(TEXTS, tokenized=True)),
    ):
        own = served[signature]
        assert [
            {key: own[key][row][: own["length"][row]] for key in ("tokens", "tags")}
            for row in range(len(TEXTS))
        ] == records
    contracts.assert_holds_weights_once_and_no_row(model, folder, sentences(20).texts)


def test_round_trips_and_fine_tuning_keep_results(trained, tmp_path):
    model, folder = trained
    for other in contracts.round_trips(model, folder, tmp_path):
        np.testing.assert_allclose(other(tf.constant(TEXTS)), model(tf.constant(TEXTS)), atol=1e-6)
    tuned = wordzoo.train(data=sentences(20), init_from=folder, min_steps=0)
    assert wordzoo.evaluate(tuned, sentences(50, 1))["f1"] > 0.9


def test_it_transfers_over_vectors_of_several_languages(tmp_path):
    def write(name, own):
        rows = (
            "".join(f"{word} {tag}\n" for word, tag in zip(*pair, strict=True))
            for pair in zip(own.words, own.tags, strict=True)
        )
        (tmp_path / name).write_text("\n".join(rows))
        return tmp_path / name

    vectors = made_up.aligned_vectors([*made_up.FILLER, "lake", "wu", "bank"])
    wordzoo.train(
        NAME,
        write("en.conll", sentences(300)),
        tmp_path / "run",
        vectors=vectors,
        language="en",
        **made_up.tiny(NAME),
    )
    model, test = f"--model={tmp_path}/run", write("fr.conll", sentences(50, 1, foreign))
    assert (
        json.loads(commands.call("evaluate", model, f"--data={test}", "--language=fr", "--json")[1])["f1"]
        >= 0.95
    )
    line = commands.call("tag", model, "--language=fr", stdin=foreign("the plot wu bank was a").encode())[1]
    assert json.loads(line)["tags"] == ["O", "O", "B-ORG", "I-ORG", "O", "O"]


@pytest.mark.parametrize(
    "tags",
    [["B-A", "I-A", "B-A", "O", "B-B"], ["I-A", "I-A", "B-A", "O", "I-B"], ["B-A", "E-A", "S-A", "O", "S-B"]],
    ids=["IOB2", "IOB1", "IOBES"],
)
def test_entities_count_only_when_whole(tags):
    assert list(metrics.entities([tags])) == [(0, 0, 2, "A"), (0, 2, 3, "A"), (0, 4, 5, "B")]
    assert metrics.scores([tags], [[tags[0], "O", *tags[2:]]]) == {
        "f1": pytest.approx(2 / 3),
        "accuracy": 0.8,
    }
    assert metrics.scores([["NOUN", "O"]], [["NOUN", "X"]]) == {"accuracy": 0.5}


def test_a_long_text_gets_the_tags_of_one_pass(trained):
    model, texts = trained[0], ["wu bank", " ".join(map(" ".join, sentences(300, 2).words)), ""]
    whole = np.take(model.tags, model(tf.constant(texts[1:2]))[0].numpy().argmax(1)).tolist()
    assert [record["tags"] for record in model.tag(texts)][1:] == [whole, []] and len(set(whole)) == 5
