"""A translator whose class is not at hand, run through its SavedModel's signatures."""

import dataclasses
from typing import Any

import tensorflow as tf

from wordzoo.errors import UserError
from wordzoo.model import Serving
from wordzoo.pairs import BETWEEN_SOURCES
from wordzoo.translation.graphs import Outputs
from wordzoo.translation.search import Search
from wordzoo.translation.settings import SearchSettings
from wordzoo.translation.sources import Asked
from wordzoo.translation.translator import Translator, search_of


class ServedTranslator(Translator):
    """It can do what the signatures can. For any other search, import its class before loading."""

    def __init__(self, saved_model: Any, config: dict[str, Any], location: str) -> None:
        super().__init__(
            {item.name: config["settings"][item.name] for item in dataclasses.fields(SearchSettings)}
        )
        self._signature = lambda name: saved_model.signatures[name]  # keeps the model alive, untracked
        self.location, self.has_attention = location, "align" in saved_model.signatures
        self.take_languages(config["vocabularies"], config["languages"], config.get("directions", ()))
        self.built = True

    def graph(self, name: str) -> Any:
        if name == "translate":
            return self._translate
        return lambda asked, texts, translations: self._call(name, asked, texts, translation=translations)

    def _call(self, name: str, asked: Asked, texts: tf.Tensor, **further: tf.Tensor) -> Outputs:
        sources = (
            [texts]
            if self.sources == 1
            else tf.unstack(tf.strings.split(texts, BETWEEN_SOURCES).to_tensor(""), axis=1)
        )
        inputs = dict(zip(self.text_names, sources, strict=False)) | (
            asked._asdict() if self.directions else {}
        )
        return self._signature(name)(**inputs, **further)

    def _translate(
        self, asked: Asked, texts: tf.Tensor, seeds: tf.Tensor, options: Search, ranks: int
    ) -> Outputs:
        if options == search_of(self.settings):
            listed = self._call("n_best", asked, texts)
            return listed | {"count": tf.minimum(listed["count"], ranks)}
        if options.beam > 1 or options.temperature not in (0, 1):
            raise UserError(
                f"Import {self.location} before loading this model in order to change its search."
            )
        sampling = {"seed": seeds} if options.temperature else {}
        best = self._call("sample" if sampling else "greedy", asked, texts, **sampling)
        names = {"translations": "translation", "scores": "score", "truncated": "truncated"}
        return {name: best[own][:, None] for name, own in names.items()} | {
            "count": tf.ones(len(texts), tf.int32)
        }

    def serving(self) -> Serving:
        raise UserError(f"Import {self.location} before loading this model in order to export it again.")
