import numpy as np
import pandas as pd
import pytest

from wordzoo.datasets import read_examples
from wordzoo.errors import UserError
from wordzoo.examples import Examples

TEXTS, LABELS = ["très bon", "so bad", "fair"], [1, 0, 1]
EXPECTED = Examples(TEXTS, [("1",), ("0",), ("1",)])


@pytest.mark.parametrize(
    "source",
    [
        EXPECTED,
        list(zip(TEXTS, LABELS, strict=True)),
        [{"text": text, "label": label} for text, label in zip(TEXTS, LABELS, strict=True)],
        (TEXTS, LABELS),
        (np.array(TEXTS), np.array(LABELS)),
        (pd.Series(TEXTS), pd.Series(LABELS)),
        {"text": TEXTS, "label": LABELS},
        pd.DataFrame({"text": [*TEXTS, "unlabelled"], "label": [*LABELS, None]}),
        pd.DataFrame({"text": [*TEXTS, None], "label": pd.array([*LABELS, None], "Int64")}),
    ],
)
def test_objects(source):
    assert read_examples(source) == EXPECTED


@pytest.mark.parametrize("batch", [None, 2])
@pytest.mark.parametrize("columns", [(TEXTS, LABELS), {"text": TEXTS, "label": LABELS}])
def test_tf_data(columns, batch):
    from wordzoo.runtime import tf

    dataset = tf.data.Dataset.from_tensor_slices(columns)
    assert read_examples(dataset.batch(batch) if batch else dataset) == EXPECTED
    with pytest.raises(UserError, match="never ends"):
        read_examples(dataset.repeat())


def test_a_label_matrix_has_a_label_or_aspect_a_column():
    flags = np.array([[1, 1], [0, 1], [0, 0]])
    expected = [("label_1", "label_2"), ("label_2",), ()]
    assert read_examples((TEXTS, flags)).labels == expected
    assert read_examples(list(zip(TEXTS, flags, strict=True))).labels == expected
    rated = read_examples((TEXTS, pd.DataFrame(flags + 3, columns=["food", "room"])))
    assert rated.aspects == ("food", "room")
    np.testing.assert_array_equal(rated.ratings, flags + 3)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no rows"),
        ((TEXTS, [1]), "differ in length"),
        ([("a", 1, 2)], "Item 1"),
        (3, "int"),
        (TEXTS, "no label"),
    ],
)
def test_mistakes(source, message):
    with pytest.raises(UserError, match=message):
        read_examples(source)
