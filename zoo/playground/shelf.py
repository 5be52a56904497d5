"""The models on offer, each loaded at its first use."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from wordzoo.errors import UserError
from wordzoo.playground.classify import Classify
from wordzoo.playground.neighbors import Neighbors
from wordzoo.playground.translate import Translate
from wordzoo.playground.view import View
from wordzoo.vectors import WordVectors
from wordzoo.workflows.loading import model_or_vectors, word_vectors_of


def _view_of(name: str, model: Any) -> View:
    if isinstance(model, WordVectors) or model.task == "embed":
        return Neighbors(word_vectors_of(model))
    if model.task == "classify":
        return Classify(model)
    if model.task == "translate":
        return Translate(model)
    raise UserError(f"The playground shows classifiers, translators and vectors; {name} is none of them.")


class Shelf:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(dict.fromkeys(names))
        self._views: dict[str, View] = {}
        self._lock = threading.Lock()  # a model traces its graphs at first use, which two threads cannot

    def load(self, name: str) -> View:
        if name not in self.names:  # the browser sends the name, so it must not stand for just any path
            raise UserError("That model is no longer on offer; reload the page.")
        if name not in self._views:
            self._views[name] = _view_of(name, model_or_vectors(name))
        return self._views[name]

    @contextmanager
    def using(self, name: str) -> Iterator[View]:
        with self._lock:
            yield self.load(name)
