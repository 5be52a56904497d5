"""What every translator shares: the Python methods and the serving signatures."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, repeat
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from wordzoo.errors import UserError
from wordzoo.layers import execution
from wordzoo.model import Serving, ZooModel
from wordzoo.pairs import Pairs
from wordzoo.settings import Settings
from wordzoo.text.inputs import strings_of
from wordzoo.text.subwords import Pieces, Subwords
from wordzoo.text.tokenizer import as_tensor, chunks
from wordzoo.translation import graphs, metrics
from wordzoo.translation.graphs import Outputs
from wordzoo.translation.search import Decoder, Search
from wordzoo.translation.settings import SearchSettings

CHUNK_CHARACTERS = 1 << 16

_TEXT, _TRANSLATION, _SEED = (
    tf.TensorSpec([None], tf.string, name) for name in ("text", "translation", "seed")
)
_INTEGER, _NUMBER = tf.TensorSpec([], tf.int32), tf.TensorSpec([], tf.float32)
_GRAPHS: dict[str, tuple[Callable[..., Outputs], list[Any]]] = {
    "translate": (graphs.translate, [_TEXT, _SEED, Search(_INTEGER, _NUMBER, _NUMBER, _NUMBER), _INTEGER]),
    "score": (graphs.score, [_TEXT, _TRANSLATION]),
    "align": (graphs.align, [_TEXT, _TRANSLATION]),
}
_ALIGNED_AT_ONCE = 1 << 12  # characters

_log = logging.getLogger("wordzoo")


class Translator(ZooModel):
    """A subclass gives `begin`, `decoder` and `forced`. The papers get them from `EncoderDecoder`."""

    task = "translate"
    settings_class: ClassVar[type[Settings]] = SearchSettings

    source_vocabulary: Subwords
    target_vocabulary: Subwords
    has_attention: bool
    languages: tuple[str, str] = ("", "")

    def take_languages(self, vocabularies: Sequence[str], languages: Sequence[str]) -> None:
        """`vocabularies` are SentencePiece models: a joint one, or the source's and the target's."""
        own = [Subwords(model) for model in vocabularies]
        self.source_vocabulary, self.target_vocabulary = own[0], own[-1]
        self.languages = languages[0], languages[1]

    def begin(self, source: Pieces) -> tuple[Any, Any]:
        """What the decoder reads at every step, and its first state: both tensors [sentences, ...]."""
        raise NotImplementedError

    def decoder(self) -> Decoder:
        """Called before the search's loop, so that whatever is the same at every step is computed once."""
        raise NotImplementedError

    def forced(self, source: Pieces, target: Pieces) -> tuple[tf.Tensor, tf.Tensor | None]:
        """log p of each target piece and END, flat; and any attention [pairs, steps, positions]."""
        raise NotImplementedError

    def length_limits(self, lengths: tf.Tensor) -> tf.Tensor:
        """The most pieces that a translation of so many may have."""
        raise NotImplementedError

    def description(self) -> dict[str, Any]:
        names = ("source language", "target language")
        return {name: language or "not known" for name, language in zip(names, self.languages, strict=True)}

    def call(self, texts: tf.Tensor, training: bool = False) -> tf.Tensor:
        """string [texts]: their translations."""
        texts = tf.reshape(texts, [-1])
        return self._run("translate", texts, texts, search_of(self.settings), 1)["translations"][:, 0]

    # Graphs

    def _traced(self, name: str) -> Any:
        function, inputs = _GRAPHS[name]
        graph = tf.function(lambda *given: function(self, *given), inputs, autograph=False)
        graph.get_concrete_function()
        return graph

    def graph(self, name: str) -> Any:
        return self._once(name, lambda: self._traced(name))

    def _run(self, name: str, *inputs: Any) -> Outputs:
        try:
            return self.graph(name)(*inputs)
        except tf.errors.InvalidArgumentError as error:
            if graphs.TOO_LONG in error.message:
                raise UserError(graphs.TOO_LONG) from None
            raise

    def serving(self) -> Serving:
        with execution.tracing(gpu=False):  # a graph traced for cuDNN would not run on a CPU
            traced = {name: self._traced(name) for name in _GRAPHS if name != "align" or self.has_attention}
        translate, beam = traced["translate"], search_of(self.settings)

        def best(text: tf.Tensor, seed: tf.Tensor, options: Search) -> Outputs:
            found = translate(text, seed, options, 1)
            names = {"translation": "translations", "score": "scores", "truncated": "truncated"}
            return {name: found[listed][:, 0] for name, listed in names.items()}

        def on_pairs(name: str, text: tf.Tensor, translation: tf.Tensor) -> Outputs:
            return traced[name](text, translation)

        signatures: dict[str, tuple[Callable[..., Outputs], list[tf.TensorSpec]]] = {
            "serving_default": (lambda text: best(text, text, beam), [_TEXT]),
            "greedy": (lambda text: best(text, text, beam._replace(beam=1)), [_TEXT]),
            "n_best": (lambda text: translate(text, text, beam, beam.beam), [_TEXT]),
            "sample": (lambda text, seed: best(text, seed, Search(1, 0.0, 0.0, 1.0)), [_TEXT, _SEED]),
        }
        for name in traced.keys() - {"translate"}:
            signatures[name] = (partial(on_pairs, name), [_TEXT, _TRANSLATION])
        return Serving(
            {
                name: tf.function(function, autograph=False).get_concrete_function(*inputs)
                for name, (function, inputs) in sorted(signatures.items())
            },
            [self.source_vocabulary.resource, self.target_vocabulary.resource],
        )

    # Python

    def searching(self, **changes: Any) -> Any:
        """The settings with another `beam`, `length_penalty` or `coverage_penalty`; None changes nothing."""
        given = {name: value for name, value in changes.items() if value is not None}
        SearchSettings().changed(given)  # refuses any other setting
        settings = self.settings.changed(given)
        if settings.coverage_penalty and not self.has_attention:
            raise UserError("This model has no attention, so it takes no coverage penalty.")
        return settings

    def _hypotheses(
        self, texts: Any, options: Search, ranks: int, seeds: Iterator[str]
    ) -> Iterator[list[dict]]:
        for chunk in chunks(strings_of(texts), CHUNK_CHARACTERS):
            inputs = as_tensor(chunk), as_tensor(next(seeds) for _ in chunk)
            found = {
                name: part.numpy().tolist()
                for name, part in self._run("translate", *inputs, options, ranks).items()
            }
            for count, *columns in zip(
                *(found[name] for name in ("count", "translations", "scores", "truncated")), strict=True
            ):
                yield [
                    {"translation": text.decode(), "score": score, "truncated": truncated}
                    for text, score, truncated in islice(zip(*columns, strict=True), count)
                ]

    def predict(
        self, texts: Any, batch_size: Any = None, verbose: Any = None, **search: Any
    ) -> list[dict[str, Any]]:
        """A dictionary a text: `translation`, `score` (its log-probability) and `truncated`."""
        return [
            best for (best,) in self._hypotheses(texts, search_of(self.searching(**search)), 1, repeat(""))
        ]

    def translate(self, texts: Any, **search: Any) -> list[str]:
        """A translation a text, sentence by sentence. `search` is as for `searching`."""
        records = self.predict(texts, **search)
        if cut := sum(record["truncated"] for record in records):
            _log.warning("%d of the translations reached the length limit; `predict` shows which.", cut)
        return [record["translation"] for record in records]

    def n_best(self, texts: Any, count: int | None = None, **search: Any) -> list[list[dict[str, Any]]]:
        """Up to `count` distinct translations a text, the best first. The beam widens to hold them."""
        options = search_of(self.searching(**search))
        wanted = self.searching(beam=options.beam if count is None else count).beam
        options = options._replace(beam=max(options.beam, wanted))
        return [found[:wanted] for found in self._hypotheses(texts, options, options.beam, repeat(""))]

    def sample(
        self, texts: Any, seed: int = 0, temperature: float = 1.0, first_row: int = 0
    ) -> list[dict[str, Any]]:
        """Like `predict`, but drawn from the model. Text number i has the seed `SEED/i`."""
        if not 0 < temperature < math.inf:
            raise UserError("The temperature must be above 0.")
        seeds = (f"{seed}/{row}" for row in range(first_row, 1 << 62))
        return [
            drawn for (drawn,) in self._hypotheses(texts, Search(1, 0.0, 0.0, float(temperature)), 1, seeds)
        ]

    def _on_pairs(
        self, name: str, texts: Any, translations: Any, characters: int
    ) -> Iterator[dict[str, Any]]:
        texts, translations = list(strings_of(texts)), list(strings_of(translations))
        if len(texts) != len(translations):
            raise UserError(f"There are {len(texts):,} texts but {len(translations):,} translations.")
        remaining = iter(translations)
        for chunk in chunks(texts, characters):
            outputs = self._run(name, as_tensor(chunk), as_tensor(next(remaining) for _ in chunk))
            arrays = {name: tensor.numpy() for name, tensor in outputs.items()}
            yield from ({name: array[row] for name, array in arrays.items()} for row in range(len(chunk)))

    def score_pairs(self, texts: Any, translations: Any) -> list[dict[str, Any]]:
        """`score`, log p(translation | text), and `length`, the pieces that it is summed over."""
        rows = self._on_pairs("score", texts, translations, CHUNK_CHARACTERS)
        return [{"score": float(row["score"]), "length": int(row["length"])} for row in rows]

    def align(self, texts: Any, translations: Any = None) -> list[dict[str, Any]]:
        """Both sides' words, `alignment` [target][source], and `links`: each target word's likeliest."""
        if not self.has_attention:
            raise UserError(
                "This model has no attention, so it cannot align; train rnnsearch, luong or gnmt."
            )
        texts, records = list(strings_of(texts)), []
        translations = self.translate(texts) if translations is None else translations
        for row in self._on_pairs("align", texts, translations, _ALIGNED_AT_ONCE):
            source, target = (
                [word.decode() for word in row[f"{side}_words"][: row[f"{side}_count"]]]
                for side in ("source", "target")
            )
            weights = row["alignment"][: len(target), : len(source)]
            links = [[int(np.argmax(own)), place] for place, own in enumerate(weights) if source]
            records.append(
                {"source": source, "target": target, "alignment": weights.tolist(), "links": links}
            )
        return records

    def perplexity(self, pairs: Pairs) -> float:
        """For each piece. Pairs that are too long to score are left out, and counted."""
        sides = [(self.source_vocabulary, pairs.sources), (self.target_vocabulary, pairs.targets)]
        lengths = np.max([vocabulary.encode_all(texts).lengths for vocabulary, texts in sides], 0)
        short = pairs.take(np.flatnonzero(lengths <= graphs.MAX_PIECES))
        if len(short) < len(pairs):
            _log.warning(
                "The perplexity leaves out %d pairs that are too long to score.", len(pairs) - len(short)
            )
        rows = self.score_pairs(short.sources, short.targets)
        return math.exp(-sum(row["score"] for row in rows) / max(sum(row["length"] for row in rows), 1))

    def score(self, pairs: Pairs, **search: Any) -> dict[str, Any]:
        """BLEU and chrF with their signatures, beside those of copying the source, and the perplexity."""
        records = self.predict(pairs.sources, **search)
        return metrics.scores([record["translation"] for record in records], pairs) | {
            "perplexity": self.perplexity(pairs),
            "truncated": sum(record["truncated"] for record in records),
        }


def search_of(settings: SearchSettings) -> Search:
    return Search(settings.beam, settings.length_penalty, settings.coverage_penalty, 0.0)
