"""Labels that differ only in letter case, as they do in a sheet that was filled in by hand."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from wordzoo.examples import Examples
from wordzoo.grouping import rows_by
from wordzoo.text.languages import mark_of

_SLIP = 1 / 4  # a spelling with less than this share of the commonest one's rows is no label of its own

_log = logging.getLogger("wordzoo")


def _key(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def counted_labels(examples: Examples) -> Counter[str]:
    return Counter(chain.from_iterable(examples.labels or ()))


def _alike(labels: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for label in labels:
        groups.setdefault(_key(label), []).append(label)
    return groups


def spelled_as(names: Iterable[str], examples: Examples) -> Examples:
    """A label that is none of `names`, but like exactly one, becomes that one."""
    known = _alike(names)
    changes = {
        label: own[0]
        for label in counted_labels(examples)
        if len(own := known.get(_key(label), [])) == 1 and own != [label]
    }
    if not changes:
        return examples
    _log.info("Reading the label %r as %r.", *min(changes.items()))
    rows = examples.labels or ()
    return replace(
        examples, labels=[tuple(dict.fromkeys(changes.get(own, own) for own in row)) for row in rows]
    )


def without_slips(examples: Examples) -> Examples:
    """Rare spellings join the usual one. Two common ones, such as Apple and apple, may be meant."""
    counts, usual = counted_labels(examples), []
    for group in _alike(label for label, _ in counts.most_common()).values():
        common = [label for label in group if counts[label] >= _SLIP * counts[group[0]]]
        if len(common) > 1:
            _log.warning("The labels %r and %r are both common, so they count as different.", *common[:2])
        usual += common
    return spelled_as(usual, examples)


def without_slips_by_language(examples: Examples) -> Examples:
    """Where languages have labels of their own, German `Sport` is no slip for English `sport`."""
    if examples.labels is None:
        return examples
    labels = list(examples.labels)
    for rows in rows_by(mark_of(text)[0] for text in examples.texts).values():
        for row, own in zip(rows, without_slips(examples.take(rows)).labels or (), strict=True):
            labels[row] = own
    return replace(examples, labels=labels)
