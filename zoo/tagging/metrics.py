"""Scores of tags."""

from collections.abc import Iterator, Sequence

Tags = Sequence[Sequence[str]]


def entities(tags: Tags) -> Iterator[tuple[int, int, int, str]]:
    """(sentence, start, end, kind), as conlleval reads IOB1, IOB2 and IOBES tags."""
    for number, sentence in enumerate(tags):
        start, kind = 0, ""
        for at, tag in enumerate([*sentence, "O"]):
            mark, _, own = tag.partition("-")
            if kind and (own != kind or mark in "BSU" or sentence[at - 1][0] in "ESLU"):
                yield number, start, at, kind
                kind = ""
            if own and not kind:
                start, kind = at, own


def scores(truth: Tags, found: Tags) -> dict[str, float]:
    """Accuracy over words; and where the tags mark entities, first F1 over whole entities."""
    pairs = [pair for sentences in zip(truth, found, strict=True) for pair in zip(*sentences, strict=True)]
    accuracy = {"accuracy": sum(right == given for right, given in pairs) / len(pairs)}
    if not all(tag == "O" or (tag[1:2] == "-" and tag[0] in "BIESLU") for tag, _ in pairs):
        return accuracy
    wanted, given = set(entities(truth)), set(entities(found))
    return {"f1": 2 * len(wanted & given) / max(len(wanted) + len(given), 1), **accuracy}
