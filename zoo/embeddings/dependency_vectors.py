"""Levy and Goldberg 2014, "Dependency-Based Word Embeddings"."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from wordzoo.annotated import Tree
from wordzoo.embeddings.bags import BagObjective
from wordzoo.embeddings.embedder import Embedder, Material
from wordzoo.embeddings.objective import Objective, vocabulary_of
from wordzoo.embeddings.settings import DescentSettings
from wordzoo.errors import UserError
from wordzoo.text.counting import frequent
from wordzoo.text.spool import Stream
from wordzoo.text.tokenizer import fold
from wordzoo.text.vocabulary import Vocabulary

_TREES_AT_ONCE = 5000


@dataclass(frozen=True)
class DependencySettings(DescentSettings):
    PAPER: ClassVar[dict[str, Any]] = {"dimensions": 300, "negatives": 15, "min_count": 100}

    collapse: bool = True  # a preposition joins the relation, as in star/nmod:with
    min_count: int = 3  # occurrences that a word or a context needs


def contexts_of(tree: Tree, collapse: bool) -> Iterator[tuple[str, str]]:
    """(word, context): a head has `modifier/relation`, and a modifier `head/relation⁻¹`."""
    words, heads, relations = tree
    markers = {
        head: word for word, head, relation in zip(*tree, strict=True) if collapse and relation == "case"
    }
    for position, (word, head, relation) in enumerate(zip(*tree, strict=True), 1):
        if position in markers:
            relation = f"{relation}:{markers[position]}"
        elif collapse and relation == "pobj" and head and relations[head - 1] == "prep":  # Stanford's scheme
            relation, head = f"prep:{words[head - 1]}", heads[head - 1]
        if head:
            yield words[head - 1], f"{word}/{relation}"
            yield word, f"{words[head - 1]}/{relation}⁻¹"


def _batches(trees: Iterable[Tree], settings: Any) -> Iterator[tuple[list[str], list[tuple[str, str]]]]:
    """The words and the pairs of some trees."""
    remaining = iter(trees)
    while batch := list(islice(remaining, _TREES_AT_ONCE)):
        words = [word for tree in batch for word in tree.words]
        words = fold(words) if settings.tokens == "words" else words
        spelled = iter(words)
        batch = [tree._replace(words=list(islice(spelled, len(tree.words)))) for tree in batch]
        yield words, [pair for tree in batch for pair in contexts_of(tree, settings.collapse)]


class DependencyVectors(Embedder):
    """Skip-gram, where a word's contexts are its neighbours in the tree."""

    settings_class = DependencySettings
    reads = "treebank"

    @classmethod
    def learn(cls, material: Material, settings: Any) -> Objective:
        word_counts, context_counts = Counter[str](), Counter[str]()
        for words, pairs in _batches(material.data, settings):
            word_counts.update(filter(None, words))
            context_counts.update(context for _, context in pairs)
        model = cls(vocabulary_of(word_counts, settings), settings)
        contexts = Vocabulary(frequent(context_counts, settings.min_count, settings.max_words))
        stream = Stream(len(contexts), material.scratch)
        for _, pairs in _batches(material.data, settings):
            ids = [
                (contexts.ids.get(context, 0), model.vocabulary.ids.get(word, 0)) for word, context in pairs
            ]
            known = np.array([pair for pair in ids if all(pair)], np.int32).reshape(-1, 2)
            stream.append(*known.T)
        if not stream.size:
            raise UserError(
                f"No context occurs {settings.min_count} times; give more trees, or lower min_count."
            )
        objective = BagObjective(model, stream, material, size=1)
        objective.tables = {
            "owners": objective.start_at_random(model.vectors.value, material),
            "outputs": tf.Variable(tf.zeros([len(contexts), settings.dimensions])),
        }
        return objective
