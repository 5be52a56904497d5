import numpy as np
import pytest

from wordzoo.datasets import ReadOptions, read_examples, read_labelled
from wordzoo.errors import UserError

COUNT = 60
PROSE = [f"a sentence of several words, number {row}" for row in range(COUNT)]
SORTED_LABELS = ["a"] * 30 + ["b"] * 30
FLAGS = [row % 2 for row in range(COUNT)]


def found(columns, **options):
    resolved = read_labelled(columns, ReadOptions(**options))[1]
    return (*resolved.text_column, *resolved.label_column)


def test_ids_and_spare_columns_are_not_labels():
    columns = {
        "n": range(COUNT),
        "userId": FLAGS,
        "split": SORTED_LABELS,
        "language": ["en"] * COUNT,
        "note": ["check"] * 2 + [""] * (COUNT - 2),
        "page": [f"https://example.org/a/rather/long/address/{row}" for row in range(COUNT)],
        "wording": PROSE,
        "verdict": SORTED_LABELS,
    }
    assert found(columns) == ("wording", "verdict")


def test_usual_names_settle_it():
    assert found({"Text": PROSE, "reply": PROSE, "Category": FLAGS, "shop": FLAGS}) == ("Text", "Category")
    assert found({"reviewText": PROSE, "reply": PROSE, "label": FLAGS, "topic": FLAGS}) == (
        "reviewText",
        "label",
    )


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"ask": PROSE, "reply": PROSE, "label": FLAGS}, {}, "ask, reply: .*--text_column"),
        ({"text": PROSE, "topic": FLAGS, "stars": FLAGS}, {}, "topic, stars: .*--label_column"),
        ({"text": PROSE, "number": range(COUNT)}, {}, "no label column"),
        ({"text": PROSE, "y": FLAGS}, {"label_column": ("z",)}, "no column 'z'; its columns are: text, y"),
        ({"text": PROSE, "y": FLAGS}, {"text_column": ("y",), "label_column": ("2",)}, "cannot be both"),
        ({"text": PROSE, "x": FLAGS, "y": SORTED_LABELS}, {"label_column": ("x", "y")}, "holds 'a'"),
    ],
)
def test_doubt_is_an_error_that_names_the_way_out(columns, options, message):
    with pytest.raises(UserError, match=message):
        found(columns, **options)


def test_columns_by_name_or_number_are_joined():
    columns = {"Title": ["Head", ""], "Body": ["One.", "Two."], "k": ["a", "b"]}
    examples, options = read_labelled(columns, ReadOptions(text_column=("title", "2")))
    assert examples.texts == ["Head\n\nOne.", "Two."]
    assert (options.text_column, options.label_column) == (("Title", "Body"), ("k",))


def test_preferred_columns_apply_only_when_present_and_not_overruled():
    columns = {"text": PROSE, "reply": PROSE, "label": FLAGS, "mood": FLAGS}
    assert found(columns, preferred_text=("reply",), preferred_label=("mood",)) == ("reply", "mood")
    assert found(columns, preferred_text=("reply", "gone"), preferred_label=("gone",)) == ("text", "label")
    assert found(columns, preferred_label=("mood",), label_column=("label",)) == ("text", "label")


def test_columns_without_names_are_not_remembered(save):
    assert found(save("data.csv", "1,so very good\n0,so very bad\n1,not so bad\n"), label_column=("1",)) == ()


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ({"tags": ["a | b", "b"]}, {"label_separator": "|"}),
        ({"tags": [["a", "b", "a"], ["b"]]}, {}),
        ({"tags": ["['a', 'b']", '["b"]']}, {}),
        ({"a": [1, 0], "b": ["TRUE", "1"]}, {"label_column": ("a", "b")}),
    ],
)
def test_several_labels(labels, options):
    examples = read_examples({"text": ["one", "two"], **labels}, ReadOptions(**options))
    assert examples.multi_label
    assert examples.labels == [("a", "b"), ("b",)]


def test_ratings(save):
    path = save("data.csv", "text;food;room\none;4,5;\ntwo;n/a;2\nthree;;\nTotal;4,5;2\n")
    examples = read_examples(path, ReadOptions(label_column=("food", "room")))
    assert (examples.texts, examples.aspects, examples.labels) == (["one", "two"], ("food", "room"), None)
    np.testing.assert_array_equal(examples.ratings, [[4.5, np.nan], [np.nan, 2]])


def test_look_alike_labels_are_read_as_written():
    assert read_examples([("one", "Spam"), ("two", "spam")]).labels == [("Spam",), ("spam",)]
