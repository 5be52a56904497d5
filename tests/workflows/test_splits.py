from collections import Counter

from hypothesis import assume, given
from hypothesis import strategies as st

from wordzoo.examples import Examples
from wordzoo.workflows.splits import folds_of, hold_out


def test_rows_sorted_by_label_are_held_out_in_proportion_and_by_the_seed():
    examples = Examples([f"text {row}" for row in range(1001)], [("a",)] * 900 + [("b",)] * 100 + [("lone",)])
    train, valid = hold_out(examples, 0)
    assert Counter(valid.labels) == {("a",): 90, ("b",): 10} and ("lone",) in train.labels
    assert hold_out(examples, 0)[1].texts == valid.texts != hold_out(examples, 1)[1].texts


@given(
    st.lists(st.tuples(st.integers(0, 40), st.booleans(), st.integers(0, 200)), min_size=20, max_size=40),
    st.booleans(),
)
def test_folds_cover_every_row_once_and_keep_duplicates_and_groups_together(rows, grouped):
    texts = [f"TEXT  {text}" if shouted else f"text {text}" for text, shouted, _ in rows]
    assume(len({text for text, _, _ in rows}) > 12)
    examples = Examples(
        texts,
        [(str(text % 2),) for text, _, _ in rows],
        groups=[str(row[2]) for row in rows] if grouped else None,
    )
    parts = list(folds_of(examples, 2, 0))
    assert sorted(text for _, fold in parts for text in fold.texts) == sorted(texts)
    for rest, fold in parts:
        assert len(fold) and not {text.split()[1] for text in rest.texts} & {
            text.split()[1] for text in fold.texts
        }
        assert not set(rest.groups or ()) & set(fold.groups or ())
