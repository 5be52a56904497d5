"""A translator with a network for each direction. The networks share layers."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import tensorflow as tf

from wordzoo import segments
from wordzoo.pairs import Direction
from wordzoo.settings import Settings
from wordzoo.text.subwords import Subwords
from wordzoo.translation.frame import EncoderDecoder
from wordzoo.translation.graphs import Outputs
from wordzoo.translation.sources import Asked, routes_of
from wordzoo.translation.translator import Translator, as_graph


def languages_in(directions: Sequence[Direction]) -> list[str]:
    return list(dict.fromkeys(language for direction in directions for language in direction))


class Routed(Translator):
    """A paper names the `network` and who shares its attributes. Those not named go by target language.

    `vocabularies` are a joint one, or one for each language in the order of `directions`.
    """

    network: ClassVar[type[EncoderDecoder]]
    by_source: ClassVar[tuple[str, ...]] = ()
    by_all: ClassVar[tuple[str, ...]] = ()
    has_attention = True

    def __init__(
        self,
        vocabularies: Sequence[str],
        directions: Sequence[Sequence[str]],
        length_ratios: Sequence[float],
        settings: Settings | Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(settings, **kwargs)
        self.directions = tuple((source, target) for source, target in directions)
        self.vocabularies = [Subwords(model) for model in vocabularies]
        places = {code: at % len(vocabularies) for at, code in enumerate(languages_in(self.directions))}
        self.members: list[EncoderDecoder] = []
        owners: dict[Hashable, Any] = {}
        for (source, target), ratio in zip(self.directions, length_ratios, strict=True):
            own = [self.vocabularies[places[code]] for code in (source, target)]
            member = self.network(own, ratio, (source, target), self.settings)
            keys: dict[str, Hashable] = {name: (name, target) for name in member.parts()}
            keys |= {name: (name, source) for name in self.by_source} | {name: name for name in self.by_all}
            for name, code in (("source_embedding", source), ("target_embedding", target)):
                keys[name] = places[code] if self.settings.tied else (name, code)
            for name, key in keys.items():
                member.share(name, owners.setdefault(key, getattr(member, name)))
            self.members.append(member)
        self.built = True

    def resources(self) -> list[Any]:
        return [vocabulary.resource for vocabulary in self.vocabularies]

    def _rows(self, asked: Asked) -> list[tf.Tensor]:
        """The texts of each direction."""
        routes = routes_of(asked, self.directions, range(len(self.members)))
        return tf.dynamic_partition(tf.range(tf.size(routes)), routes, len(self.members))

    def member_for(self, direction: Direction) -> EncoderDecoder:
        rows = self._rows(Asked(*(tf.constant([code]) for code in direction)))
        return next(member for member, own in zip(self.members, rows, strict=True) if len(own))

    def _routed(self, graph_of: Callable[[EncoderDecoder], Any], asked: Asked, *inputs: Any) -> Outputs:
        """Each direction's texts go through its own network, and then back in their order."""
        used = list(zip(self.members, self._rows(asked), strict=True))
        if tf.executing_eagerly():  # a network is traced only once it is asked for
            used = [(member, own) for member, own in used if len(own)] or used[:1]

        def taken(rows: tf.Tensor) -> Any:
            return tf.nest.map_structure(
                lambda given: tf.gather(given, rows) if tf.is_tensor(given) and given.shape.rank else given,
                (asked, *inputs),
            )

        parts = [graph_of(member)(*taken(own)) for member, own in used]
        rows = [own for _, own in used]
        return {name: segments.in_order(rows, _padded([part[name] for part in parts])) for name in parts[0]}

    def graph(self, name: str) -> Any:
        return partial(self._routed, lambda member: member.graph(name))

    def servable(self, name: str) -> Any:
        graphs = {id(member): member.servable(name) for member in self.members}
        return as_graph(name, partial(self._routed, lambda member: graphs[id(member)]))

    def pair_losses(self, texts: tf.Tensor, translations: tf.Tensor, asked: Asked, training: bool) -> Any:
        rows, parts = self._rows(asked), []
        for member, own in zip(self.members, rows, strict=True):
            some = tf.concat([own, [0]], 0)  # a network needs at least one pair
            taken = tf.nest.map_structure(partial(tf.gather, indices=some), (texts, translations, asked))
            parts.append([part[:-1] for part in member.pair_losses(taken[0], taken[1], taken[2], training)])
        return tuple(segments.in_order(rows, column) for column in zip(*parts, strict=True))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "vocabularies": [vocabulary.model for vocabulary in self.vocabularies],
            "directions": list(map(list, self.directions)),
            "length_ratios": [member.length_ratio for member in self.members],
        }


def _padded(parts: list[tf.Tensor]) -> list[tf.Tensor]:
    """Each as wide as the widest."""
    rank, widest = parts[0].shape.rank, tf.reduce_max([tf.shape(part) for part in parts], 0)
    blank = tf.zeros([], parts[0].dtype)
    padded = [
        tf.pad(part, tf.pad((widest - tf.shape(part))[1:, None], [[1, 0], [1, 0]]), constant_values=blank)
        for part in parts
    ]
    return [tf.ensure_shape(part, [None] * rank) for part in padded]
