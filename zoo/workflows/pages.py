"""Self-contained HTML pages: highlighted texts, alignments, and an evaluation with its worst errors."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from wordzoo.examples import Examples
from wordzoo.files import replacing

_WORST = 20


def _sentences(explained: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each sentence as runs of (text, shade), which together are the whole text. Shades run from -1 to 1."""
    text, words = explained["text"], iter(explained["words"])
    strongest = max((abs(word["evidence"]) for word in explained["words"]), default=0) or 1
    heaviest = max((sentence["weight"] for sentence in explained["sentences"]), default=0) or 1
    position, word = 0, next(words, None)
    for sentence in explained["sentences"]:
        runs = []
        while word is not None and word["start"] < sentence["end"]:
            if word["start"] >= position:  # one character can fold into several words
                runs += [(text[position : word["start"]], 0), (word["text"], word["evidence"] / strongest)]
                position = word["end"]
            word = next(words, None)
        yield {"runs": runs, "weight": sentence["weight"], "bar": sentence["weight"] / heaviest}


def render(**content: Any) -> str:
    """A page of explained `texts`, aligned `pairs` or `scores`. With no `title`, it is made for a frame."""
    source = (Path(__file__).parent / "page.html.jinja").read_text("utf-8")
    template = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return template.render(sentences=_sentences, **content)


def _write(path: str | os.PathLike[str], **content: Any) -> None:
    with replacing(Path(path)) as draft:
        draft.write_text(render(**content), "utf-8", "replace")


def write_explanations(path: str | os.PathLike[str], explained: list[dict[str, Any]]) -> None:
    _write(path, title="Explanations", texts=explained)


def write_alignments(path: str | os.PathLike[str], aligned: list[dict[str, Any]]) -> None:
    _write(path, title="Alignments", pairs=aligned)


def write_evaluation(
    path: str | os.PathLike[str],
    model: Any,
    examples: Examples,
    outputs: dict[str, np.ndarray],
    scores: dict[str, Any],
) -> None:
    errors = model.targets.errors(outputs, examples)
    worst = examples.take([row for row in np.argsort(-errors, kind="stable")[:_WORST] if errors[row] > 0])
    if worst.ratings is not None:
        notes = [
            {
                f"true {name}": f"{value:g}"
                for name, value in zip(worst.aspects, row, strict=True)
                if value == value
            }
            for row in worst.ratings
        ]
    else:
        notes = [{"true label": ", ".join(labels)} for labels in worst.labels or []]
    texts = [record | {"notes": note} for record, note in zip(model.explain(worst.texts), notes, strict=True)]
    _write(path, title=f"Evaluation on {len(examples):,} texts", scores=scores, texts=texts)
