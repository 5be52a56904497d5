"""Past a limit, Python, the commands and the SavedModel all refuse. `benchmarks/limits.py` has the costs."""

import commands
import made_up
import pytest
import tensorflow as tf

import wordzoo
from wordzoo.text import limits
from wordzoo.text.tokenizer import chunks

PAST = {"A text can have": "Five megabytes. " * 330_000, "A word can have": "é" * 500_000}


@pytest.fixture(scope="module")
def saved(kim_run):
    return tf.saved_model.load(str(kim_run / "export/1"))


@pytest.mark.parametrize("cause", PAST)
def test_a_huge_text_or_word_is_refused_everywhere(cause, kim_run, saved):
    code, _, error = commands.call("predict", f"--model={kim_run}", stdin=f"good\n{PAST[cause]}\n".encode())
    assert code == 1 and error.startswith(f"wordzoo: Text 2 is refused. {cause}") and error.count("\n") == 1
    for name in ("serving_default", "explain"):
        with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
            saved.signatures[name](text=tf.constant(["good", PAST[cause]]))
    with pytest.raises(wordzoo.UserError, match=cause):
        made_up.untrained("luong").translate(PAST[cause])


def test_a_huge_request_or_padded_result_is_refused_but_python_divides_it(kim_run, saved):
    many, uneven = ["a"] * (limits.BATCH_TEXTS + 1), ["good"] * 1000 + ["a " * 25_000]
    with pytest.raises(tf.errors.InvalidArgumentError, match="A request can have"):
        saved.signatures["serving_default"](text=tf.constant(many))
    with pytest.raises(tf.errors.InvalidArgumentError, match="send that one alone"):
        saved.signatures["explain"](text=tf.constant(uneven))
    model = wordzoo.load(kim_run)
    assert len(model.predict(many)) == len(many)
    assert [len(record["words"]) for record in model.explain(uneven)[-2:]] == [1, 25_000]


def test_a_text_to_explain_has_a_lower_limit(kim_run):
    with pytest.raises(wordzoo.UserError, match="to explain can have at most 1,000,000"):
        wordzoo.load(kim_run).explain("good film " * 100_001)


def test_a_long_text_shares_no_chunk_with_many_short_ones():
    texts = ["a"] * 50 + ["b" * 900] + ["c"] * 2
    assert list(chunks(texts, 4000, padded=True)) == [["a"] * 50, texts[50:]]
    assert len(next(chunks(["很好" * 100_000, "a"]))) == 2  # no spaces, but no long word either


def test_too_wide_a_beam_and_too_many_labels_are_refused():
    with pytest.raises(wordzoo.UserError, match="at most 256"):
        made_up.untrained("luong").translate("dog", beam=10**6)
    with pytest.raises(wordzoo.UserError, match="50,000 different values"):
        wordzoo.train(data=[("some text", f"id-{row}") for row in range(50_000)])
