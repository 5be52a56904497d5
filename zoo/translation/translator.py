"""What every translator shares: the Python methods and the serving signatures."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, repeat
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from wordzoo.errors import UserError
from wordzoo.layers import execution
from wordzoo.model import LARGEST_EXPONENT, TEXT, Serving, ZooModel
from wordzoo.pairs import Direction, Pairs, joined_sources
from wordzoo.refusals import refusing
from wordzoo.settings import Settings
from wordzoo.text.inputs import strings_of
from wordzoo.text.languages import Languages, one_each
from wordzoo.text.subwords import END, Pieces, Subwords
from wordzoo.text.tokenizer import as_tensor, chunks
from wordzoo.translation import graphs, metrics, signatures
from wordzoo.translation.graphs import Outputs
from wordzoo.translation.search import Decoder, Search
from wordzoo.translation.settings import SearchSettings
from wordzoo.translation.sources import Asked, Source, pieces_of, routes_of, tag_of

CHUNK_CHARACTERS = 1 << 16

_INTEGER, _NUMBER = tf.TensorSpec([], tf.int32), tf.TensorSpec([], tf.float32)
_STRINGS = tf.TensorSpec([None], tf.string)
_GRAPHS: dict[str, tuple[Callable[..., Outputs], list[Any]]] = {
    "translate": (graphs.translate, [TEXT, _STRINGS, Search(_INTEGER, _NUMBER, _NUMBER, _NUMBER), _INTEGER]),
    "score": (graphs.score, [TEXT, _STRINGS]),
    "align": (graphs.align, [TEXT, _STRINGS]),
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
    languages: Direction = ("", "")
    directions: tuple[Direction, ...] = ()  # of a model that is told which one each text takes
    reads_several_sources: ClassVar[bool] = False

    def take_languages(
        self, vocabularies: Sequence[Any], languages: Sequence[str], directions: Sequence[Sequence[str]] = ()
    ) -> None:
        """`vocabularies` are SentencePiece models: a joint one, or the source's and the target's."""
        own = [model if isinstance(model, Subwords) else Subwords(model) for model in vocabularies]
        self.source_vocabulary, self.target_vocabulary = own[0], own[-1]
        self.languages = languages[0], languages[1]
        self.directions = tuple((source, target) for source, target in directions)

    @property
    def sources(self) -> int:
        """The texts that one translation is made from."""
        return self.languages[0].count("+") + 1

    @property
    def text_names(self) -> list[str]:
        return ["text", *(f"text_{number}" for number in range(2, self.sources + 1))]

    def resources(self) -> list[Any]:
        return [self.source_vocabulary.resource, self.target_vocabulary.resource]

    def member_for(self, direction: Direction) -> Any:
        """The network that translates that way."""
        return self

    def ends_for(self, asked: Asked) -> tf.Tensor:
        """The piece that closes each text's sentences."""
        if not self.directions:
            return tf.fill(tf.shape(asked.language), END)
        tags = [self.source_vocabulary.pieces.index(tag_of(target)) for _, target in self.directions]
        return routes_of(asked, self.directions, tags)

    def source_of(self, texts: tf.Tensor, asked: Asked) -> Source:
        ids, lengths = pieces_of(self.source_vocabulary, texts, self.sources)
        return Source(ids, lengths, self.ends_for(asked))

    def encoded(self, pairs: Pairs) -> dict[Direction, tuple[Source, Pieces]]:
        """As arrays."""
        found = {}
        for direction, rows in pairs.rows_by_direction().items():
            own, network = pairs.take(rows), self.member_for(direction)
            encode = partial(pieces_of, network.source_vocabulary, sources=self.sources)
            ends = network.ends_for(Asked(*(as_tensor([code]) for code in direction))).numpy()
            ids, lengths = network.source_vocabulary.encode_all(own.sources, encode)
            target = network.target_vocabulary.encode_all(own.targets)
            found[direction] = Source(ids, lengths, ends.repeat(len(own))), target
        return found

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

    def pair_losses(self, texts: tf.Tensor, translations: tf.Tensor, asked: Asked, training: bool) -> Any:
        """Each pair's summed loss, and its count of pieces."""
        raise UserError("This translator cannot be trained.")

    def description(self) -> dict[str, Any]:
        if self.directions:
            return {"directions": ["-".join(direction) for direction in self.directions]}
        names = ("source language", "target language")
        return {
            name: code.strip("+") or "not known" for name, code in zip(names, self.languages, strict=True)
        }

    def call(self, inputs: Any, training: bool = False) -> tf.Tensor:
        """Translations of texts. For (texts, translations), each pair's loss, which `fit` then minimises.

        A dictionary gives them as `text` and `translation`, with any `language` and `target_language`.
        """
        if not isinstance(inputs, dict):
            inputs = dict(zip(("text", "translation"), tf.nest.flatten(inputs), strict=False))
        given = {name: tf.reshape(tensor, [-1]) for name, tensor in inputs.items()}
        texts = given["text"]
        asked = Asked(*(given.get(name, tf.zeros_like(texts)) for name in Asked._fields))
        if "translation" not in given:
            return self._run("translate", asked, texts, texts, search_of(self.settings), 1)["translations"][
                :, 0
            ]
        losses, pieces = self.pair_losses(texts, given["translation"], asked, training)
        self.add_loss(tf.reduce_sum(losses) / tf.cast(tf.reduce_sum(pieces), tf.float32))
        return losses

    # Graphs

    def traced(self, name: str) -> Any:
        return as_graph(name, partial(_GRAPHS[name][0], self))

    def graph(self, name: str) -> Any:
        return self._once(name, lambda: self.traced(name))

    def servable(self, name: str) -> Any:
        """A graph traced for cuDNN would not run on a CPU."""
        if not execution.on_gpu():
            return self.graph(name)
        with execution.tracing(gpu=False):
            return self.traced(name)

    def _run(self, name: str, *inputs: Any) -> Outputs:
        with refusing():
            return self.graph(name)(*inputs)

    def serving(self) -> Serving:
        return signatures.serving(self, search_of(self.settings))

    # Python

    def searching(self, **changes: Any) -> Any:
        """The settings with another `beam`, `length_penalty` or `coverage_penalty`; None changes nothing."""
        given = {name: value for name, value in changes.items() if value is not None}
        SearchSettings().changed(given)  # refuses any other setting
        settings = self.settings.changed(given)
        if settings.coverage_penalty and not self.has_attention:
            raise UserError("This model has no attention, so it takes no coverage penalty.")
        return settings

    def asked_by(self, pairs: Pairs) -> dict[str, Any]:
        return pairs.asked if self.directions else {}

    def _texts(self, texts: Any) -> Iterator[str]:
        if self.sources == 1 or not isinstance(texts, list | tuple):
            return strings_of(texts)
        return (
            joined_sources(strings_of(own)) if isinstance(own, list | tuple) else next(strings_of([own]))
            for own in texts
        )

    def _requests(
        self, texts: Any, aligning: bool, language: Languages = None, target_language: Languages = None
    ) -> Iterator[tuple[Asked, tf.Tensor]]:
        given, each = (language, target_language), self._texts(texts)
        sides: list[Iterator[Any]] = [repeat(own or "") for own in given if not own or isinstance(own, str)]
        if len(sides) < 2:
            each = iter(listed := list(each))
            sides = [iter(one_each(own, len(listed))) for own in given]
        for chunk in chunks(each, _ALIGNED_AT_ONCE if aligning else CHUNK_CHARACTERS, padded=aligning):
            asked = Asked(*(as_tensor(islice(side, len(chunk))) for side in sides))
            if not self.directions and any(given) and all(self.languages) and self.sources == 1:
                routes_of(asked, [self.languages], [0])  # refuses any other direction
            yield asked, as_tensor(chunk)

    def _hypotheses(
        self, texts: Any, options: Search, ranks: int, seeds: Iterator[str], languages: Iterable[Languages]
    ) -> Iterator[list[dict]]:
        for asked, chunk in self._requests(texts, False, *languages):
            inputs = asked, chunk, as_tensor(islice(seeds, len(chunk)))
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
        self,
        texts: Any,
        batch_size: Any = None,
        verbose: Any = None,
        language: Languages = None,
        target_language: Languages = None,
        **search: Any,
    ) -> list[dict[str, Any]]:
        """A dictionary a text: `translation`, `score` (its log-probability) and `truncated`.

        Each language is one for all texts, or one for each. Several sources of a text come as a tuple.
        """
        options, languages = search_of(self.searching(**search)), (language, target_language)
        return [best for (best,) in self._hypotheses(texts, options, 1, repeat(""), languages)]

    def translate(self, texts: Any, **options: Any) -> list[str]:
        """A translation a text, sentence by sentence. `options` are as for `predict` and `searching`."""
        records = self.predict(texts, **options)
        if cut := sum(record["truncated"] for record in records):
            _log.warning("%d of the translations reached the length limit; `predict` shows which.", cut)
        return [record["translation"] for record in records]

    def n_best(
        self,
        texts: Any,
        count: int | None = None,
        language: Languages = None,
        target_language: Languages = None,
        **search: Any,
    ) -> list[list[dict[str, Any]]]:
        """Up to `count` distinct translations a text, the best first. The beam widens to hold them."""
        options = search_of(self.searching(**search))
        wanted = self.searching(beam=options.beam if count is None else count).beam
        options = options._replace(beam=max(options.beam, wanted))
        return [
            found[:wanted]
            for found in self._hypotheses(
                texts, options, options.beam, repeat(""), (language, target_language)
            )
        ]

    def sample(
        self,
        texts: Any,
        seed: int = 0,
        temperature: float = 1.0,
        first_row: int = 0,
        language: Languages = None,
        target_language: Languages = None,
    ) -> list[dict[str, Any]]:
        """Like `predict`, but drawn from the model. Text number i has the seed `SEED/i`."""
        if not 0 < temperature < math.inf:
            raise UserError("The temperature must be above 0.")
        seeds = (f"{seed}/{row}" for row in range(first_row, 1 << 62))
        return [
            drawn
            for (drawn,) in self._hypotheses(
                texts, Search(1, 0.0, 0.0, float(temperature)), 1, seeds, (language, target_language)
            )
        ]

    def _on_pairs(
        self, name: str, texts: Any, translations: Any, languages: dict[str, Languages]
    ) -> Iterator[dict[str, Any]]:
        texts, translations = list(self._texts(texts)), list(strings_of(translations))
        if len(texts) != len(translations):
            raise UserError(f"There are {len(texts):,} texts but {len(translations):,} translations.")
        remaining = iter(translations)
        for asked, chunk in self._requests(texts, name == "align", **languages):
            outputs = self._run(name, asked, chunk, as_tensor(islice(remaining, len(chunk))))
            arrays = {name: tensor.numpy() for name, tensor in outputs.items()}
            yield from ({name: array[row] for name, array in arrays.items()} for row in range(len(chunk)))

    def score_pairs(self, texts: Any, translations: Any, **languages: Languages) -> list[dict[str, Any]]:
        """`score`, log p(translation | text), and `length`, the pieces that it is summed over."""
        rows = self._on_pairs("score", texts, translations, languages)
        return [{"score": float(row["score"]), "length": int(row["length"])} for row in rows]

    def align(self, texts: Any, translations: Any = None, **languages: Languages) -> list[dict[str, Any]]:
        """Both sides' words, `alignment` [target][source], and `links`: each target word's likeliest."""
        if not self.has_attention:
            raise UserError(
                "This model has no attention, so it cannot align; train rnnsearch, luong or gnmt."
            )
        texts, records = list(self._texts(texts)), []
        translations = self.translate(texts, **languages) if translations is None else translations
        for row in self._on_pairs("align", texts, translations, languages):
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
        parts = zip(pairs.rows_by_direction().values(), self.encoded(pairs).values(), strict=True)
        fitting = (
            rows[np.maximum(*(side.lengths for side in sides)) <= graphs.MAX_PIECES] for rows, sides in parts
        )
        short = pairs.take(np.concatenate(list(fitting)))
        if len(short) < len(pairs):
            _log.warning(
                "The perplexity leaves out %d pairs that are too long to score.", len(pairs) - len(short)
            )
        rows = self.score_pairs(short.sources, short.targets, **self.asked_by(short)) if len(short) else []
        loss = -sum(row["score"] for row in rows) / max(sum(row["length"] for row in rows), 1)
        return math.exp(min(loss, LARGEST_EXPONENT))

    def score(self, pairs: Pairs, **search: Any) -> dict[str, Any]:
        """BLEU and chrF with their signatures, beside those of copying the source, and the perplexity.

        Of several directions: their means, and each one's own under `by`.
        """
        if len(directions := pairs.rows_by_direction()) > 1:
            found = {
                "-".join(own): self.score(pairs.take(rows), **search) for own, rows in directions.items()
            }
            return metrics.over_directions(found, map(len, directions.values()))
        records = self.predict(pairs.sources, **self.asked_by(pairs), **search)
        return metrics.scores([record["translation"] for record in records], pairs) | {
            "perplexity": self.perplexity(pairs),
            "truncated": sum(record["truncated"] for record in records),
        }


def as_graph(name: str, function: Callable[..., Outputs]) -> Any:
    inputs = [Asked(_STRINGS, _STRINGS), *_GRAPHS[name][1]]
    graph = tf.function(lambda *given: function(*given), inputs, autograph=False)
    graph.get_concrete_function()
    return graph


def search_of(settings: SearchSettings) -> Search:
    return Search(settings.beam, settings.length_penalty, settings.coverage_penalty, 0.0)
