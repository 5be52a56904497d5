"""A translator whose class is not at hand, run through its SavedModel's signatures."""

import dataclasses
from typing import Any

import tensorflow as tf

from wordzoo.errors import UserError
from wordzoo.model import Serving
from wordzoo.translation.graphs import Outputs
from wordzoo.translation.search import Search
from wordzoo.translation.settings import SearchSettings
from wordzoo.translation.translator import Translator, search_of


class ServedTranslator(Translator):
    """It can do what the signatures can. For any other search, import its class before loading."""

    def __init__(self, saved_model: Any, config: dict[str, Any], location: str) -> None:
        super().__init__(
            {item.name: config["settings"][item.name] for item in dataclasses.fields(SearchSettings)}
        )
        self._signature = lambda name: saved_model.signatures[name]  # keeps the model alive, untracked
        self.location, self.has_attention = location, "align" in saved_model.signatures
        self.take_languages(config["vocabularies"], config["languages"])
        self.built = True

    def graph(self, name: str) -> Any:
        if name == "translate":
            return self._translate
        return lambda texts, translations: self._signature(name)(text=texts, translation=translations)

    def _translate(self, texts: tf.Tensor, seeds: tf.Tensor, options: Search, ranks: int) -> Outputs:
        if options == search_of(self.settings):
            listed = self._signature("n_best")(text=texts)
            return listed | {"count": tf.minimum(listed["count"], ranks)}
        if options.beam > 1 or options.temperature not in (0, 1):
            raise UserError(
                f"Import {self.location} before loading this model in order to change its search."
            )
        sampling = {"seed": seeds} if options.temperature else {}
        best = self._signature("sample" if sampling else "greedy")(text=texts, **sampling)
        names = {"translations": "translation", "scores": "score", "truncated": "truncated"}
        return {name: best[own][:, None] for name, own in names.items()} | {
            "count": tf.ones(len(texts), tf.int32)
        }

    def serving(self) -> Serving:
        raise UserError(f"Import {self.location} before loading this model in order to export it again.")
