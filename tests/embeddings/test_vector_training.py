import json
from unittest import mock

import commands
import made_up
import numpy as np
import pytest
import tensorflow as tf

import wordzoo
from wordzoo.embeddings.objective import Objective
from wordzoo.text import counting
from wordzoo.text.phrases import Phrases
from wordzoo.text.spool import Spool
from wordzoo.text.tokenizer import split_at_spaces
from wordzoo.vectors import read_vectors

CORPUS = made_up.themed(400)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    (folder / "corpus.txt").write_text("\n".join(CORPUS))
    flags = commands.flags(made_up.tiny("word2vec"))
    code, out, _ = commands.call(
        "train", "--model=word2vec", f"--data={folder}/corpus.txt", f"--out={folder}/run", "--json", *flags
    )
    assert (
        code == 0
        and json.loads(out)["scored_on"] == "training"
        and 0 < json.loads(out)["loss"] < 6 * np.log(2)
    )
    return folder / "run"


@pytest.mark.parametrize("architecture", ["skip_gram", "cbow"])
@pytest.mark.parametrize("output", ["negative_sampling", "tree"])
def test_every_form_of_word2vec_learns_even_at_a_high_rate(architecture, output):
    settings = made_up.tiny("word2vec", architecture=architecture, output=output, learning_rate=0.2)
    assert made_up.theme_gap(wordzoo.train("word2vec", CORPUS, **settings).word_vectors()) > 0.3


def test_two_lanes_learn_what_one_does_and_repeat_exactly():
    one, two, again = (
        wordzoo.train("word2vec", CORPUS, **made_up.tiny("word2vec", threads=threads, min_steps=1000))
        for threads in (1, 2, 2)
    )
    assert two.provenance.validation["loss"] == pytest.approx(one.provenance.validation["loss"], rel=0.02)
    assert not np.array_equal(one.vectors.numpy(), two.vectors.numpy())
    np.testing.assert_array_equal(two.vectors.numpy(), again.vectors.numpy())


@pytest.mark.parametrize("name", ["word2vec", "multisense", "paragraph_vectors"])
def test_a_stopped_run_resumes_to_the_same_weights(name, tmp_path, caplog):
    keywords, update = made_up.tiny(name) | {"checkpoint_seconds": 0}, Objective.update

    def stopping(objective, blocks, paces):
        if blocks[0] > 0.8 * objective.epochs:
            raise KeyboardInterrupt
        return update(objective, blocks, paces)

    with mock.patch.object(Objective, "update", stopping), pytest.raises(KeyboardInterrupt):
        wordzoo.train(name, CORPUS, tmp_path, **keywords)
    with pytest.raises(wordzoo.UserError, match="other contents"):
        wordzoo.train(name, CORPUS[1:], tmp_path, **keywords)
    with caplog.at_level("INFO", "wordzoo"):
        resumed = wordzoo.train(name, CORPUS, tmp_path, **keywords)
    assert any(message.startswith("Resuming") for message in caplog.messages)
    np.testing.assert_equal(resumed.arrays(), wordzoo.train(name, CORPUS, **keywords).arrays())


def test_a_budget_ends_the_run():
    with mock.patch.object(Objective, "update", autospec=True, side_effect=Objective.update) as update:
        wordzoo.train("word2vec", CORPUS, minutes=0.02, epochs=10**7, dimensions=8)
    assert update.call_count < 10**4


def test_phrases_become_tokens_in_training_and_in_the_graph():
    texts = [f"{text} New York City, {text}" if row % 9 == 0 else text for row, text in enumerate(CORPUS)]
    model = wordzoo.train("word2vec", texts, **made_up.tiny("word2vec", phrases=2))
    vectors = model.word_vectors()
    assert [word for word in vectors.words if "_" in word] == ["new_york_city"] and "york" not in vectors
    np.testing.assert_array_equal(
        model.embed("new YORK city")[0], vectors.matrix[vectors.find("New York City")]
    )


def test_pairs_join_from_the_left_and_never_across_texts():
    words = Phrases(split_at_spaces, [["a a", "a b"]])(tf.constant(["a a a b a", "", "b a a a"]))
    assert words.tokens.numpy().tolist() == [b"a_a", b"a_b", b"a", b"b", b"a_a", b"a"]
    assert words.lengths.numpy().tolist() == [3, 0, 3]


def test_the_spool_keeps_exact_ids_and_counts_when_rare_tokens_are_forgotten():
    texts = [f"a rare{row} b a " + " " * 5000 for row in range(1000)]
    with mock.patch.object(counting, "MOST_TOKENS", 300):
        spool = Spool(texts, split_at_spaces, None)
    stream = spool.stream(["a", "b"])
    assert len(spool.counts) <= 300 and stream.counts.tolist() == [0, 2000, 1000]
    assert stream.read(range(stream.pieces)).tolist() == [
        [word, row + 1] for row in range(1000) for word in (1, 2, 1)
    ]


def test_neighbors_and_analogies_from_a_run_or_its_file(run, tmp_path):
    assert (
        commands.call("embed", f"--model={run}", f"--save_words={tmp_path}/v.bin", f"--projector={tmp_path}")[
            0
        ]
        == 0
    )
    np.testing.assert_array_equal(
        read_vectors(tmp_path / "v.bin").matrix, wordzoo.load(run).word_vectors().matrix
    )
    for model in (run, tmp_path / "v.bin"):
        lines = commands.call("neighbors", f"--model={model}", "--json", "--top_k=5", stdin=b"CAT\nzzz\n")[
            1
        ].splitlines()
        known, unknown = (json.loads(line)["neighbors"] for line in lines)
        assert {found["word"] for found in known} == set(made_up.THEMES[0][1:]) and unknown is None
    assert "cat : dog :: bus : ?" in commands.call("neighbors", f"--model={run}", "--analogy=cat,dog,bus")[1]
    assert commands.call("neighbors", f"--model={run}", "--words=zzz")[::2] == (
        1,
        "wordzoo: There is no vector for 'zzz'.\n",
    )


def test_embed_and_evaluate(run, tmp_path):
    lines = commands.call("embed", f"--model={run}", stdin=b"cat dog\n\nrain\n")[1].splitlines()
    expected = wordzoo.load(run).embed(["cat dog", "", "rain"])
    np.testing.assert_allclose([json.loads(line)["embedding"] for line in lines], expected)
    (tmp_path / "in.csv").write_text("id,text\n007,cat dog\n")
    commands.call(
        "embed", f"--model={run}", f"--input={tmp_path}/in.csv", "--keep=id", f"--output={tmp_path}/out.csv"
    )
    assert (tmp_path / "out.csv").read_text().splitlines()[1].split(",")[:2] == [
        "007",
        str(float(expected[0, 0])),
    ]
    (tmp_path / "pairs.tsv").write_text("cat\tdog\t9\ncat\tbus\t1\ncat\tzzz\t3\nx\ty\t2\n")
    scores = json.loads(
        commands.call("evaluate", f"--model={run}", f"--data={tmp_path}/pairs.tsv", "--json")[1]
    )
    assert scores["spearman"] == pytest.approx(1) and scores["coverage"] == 0.5
    assert "pairs" in commands.call("evaluate", f"--model={run}", f"--data={tmp_path}/pairs.tsv")[1]
    assert "wordzoo embed" in commands.call("predict", f"--model={run}")[2]


def test_unlabelled_text_is_learnt_but_no_validation_text():
    examples, valid = made_up.reviews(60), made_up.reviews(20, seed=1)
    keywords = made_up.tiny("paragraph_vectors", min_steps=0)
    model = wordzoo.train(
        "paragraph_vectors", examples, valid=valid, unlabelled=CORPUS + valid.texts, **keywords
    )
    assert model.task == "classify" and "cat" in model.word_vectors()
    assert len(model.encoder.training_vectors()) == 60 + 400


def test_auto_blends_paragraph_vectors(tmp_path):
    examples = made_up.reviews(300)
    model = wordzoo.train(
        "auto", examples, tmp_path, candidates="paragraph_vectors", unlabelled=CORPUS, epochs=30
    )
    assert model.description()["member 1"]["model"] == "paragraph_classifier"
    np.testing.assert_allclose(
        wordzoo.load(tmp_path).raw_logits(examples.texts), model.raw_logits(examples.texts), atol=1e-5
    )


@pytest.mark.parametrize(
    ("name", "keywords", "message"),
    [
        ("word2vec", {"data": ["one two three"]}, "fewer than two words"),
        ("word2vec", {"image_features": made_up.random_vectors(["cat"])}, "is for grounded_vectors"),
        ("word2vec", {"class_weights": "balanced"}, "no use for --class_weights"),
        ("grounded_vectors", {}, "needs them"),
        ("retrofit", {"data": {"a": ["b"]}}, "give --vectors"),
        (
            "retrofit",
            {"data": {"a": ["b"]}, "vectors": made_up.random_vectors(["cat"])},
            "links no two words",
        ),
        ("kim_cnn", {"data": made_up.reviews(20), "unlabelled": CORPUS}, "only paragraph_vectors and auto"),
    ],
)
def test_mistakes_are_named(name, keywords, message):
    with pytest.raises(wordzoo.UserError, match=message):
        wordzoo.train(name, **{"data": CORPUS} | keywords)
