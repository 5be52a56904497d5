"""sacreBLEU's scores, from 0 to 100, and the sentence reward of refinement."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import sacrebleu

from wordzoo.pairs import Pairs
from wordzoo.scores import means

METRICS = ("bleu", "chrf", "perplexity")

_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def scorer(name: str, references: list[str]) -> Any:
    """In scripts without spaces, BLEU counts characters. The signature says so."""
    if name == "chrf":
        return sacrebleu.CHRF(references=[references])
    sample = "".join(references[:1000])
    unspaced = 2 * len(_UNSPACED.findall(sample)) > len(sample)
    return sacrebleu.BLEU(tokenize="char" if unspaced else "13a", force=True, references=[references])


def scores(translations: list[str], pairs: Pairs) -> dict[str, Any]:
    scorers = {name: scorer(name, pairs.targets) for name in ("bleu", "chrf")}

    def scored(texts: list[str]) -> dict[str, float]:
        return {name: float(own.corpus_score(texts, None).score) for name, own in scorers.items()}

    return scored(translations) | {
        "baseline": {"name": "copying the source", **scored(pairs.sources)},
        "signatures": {name: str(own.get_signature()) for name, own in scorers.items()},
    }


def over_directions(found: dict[str, dict[str, Any]], sizes: Iterable[int]) -> dict[str, Any]:
    """Means in which each direction weighs the same, with the directions' own scores under `by`."""
    rows = list(found.values())
    return (
        rows[0]
        | means(rows)
        | {
            "baseline": rows[0]["baseline"] | means([row["baseline"] for row in rows]),
            "truncated": sum(row["truncated"] for row in rows),
            "by": {
                direction: {"texts": size, **{name: row[name] for name in METRICS}}
                for (direction, row), size in zip(found.items(), sizes, strict=True)
            },
        }
    )


def ngrams(pieces: Sequence[int]) -> Counter[tuple[int, ...]]:
    """Of one to four pieces."""
    return Counter(
        tuple(pieces[start : start + size]) for size in range(1, 5) for start in range(len(pieces) - size + 1)
    )


def gleu(found: Counter[tuple[int, ...]], wanted: Counter[tuple[int, ...]]) -> float:
    """The lesser of n-gram precision and recall (Wu et al. 2016, section 5)."""
    return (found & wanted).total() / max(found.total(), wanted.total(), 1)
