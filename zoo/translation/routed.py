"""A translator with a network for each direction. The networks share layers."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar

import tensorflow as tf

from wordzoo.pairs import Direction
from wordzoo.settings import Settings
from wordzoo.text.subwords import Subwords
from wordzoo.translation.frame import EncoderDecoder
from wordzoo.translation.graphs import Outputs
from wordzoo.translation.sources import Asked, routes_of
from wordzoo.translation.translator import Translator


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

    def member_for(self, direction: Direction) -> EncoderDecoder:
        asked = Asked(*(tf.constant([code]) for code in direction))
        return self.members[int(routes_of(asked, self.directions, range(len(self.members)))[0])]

    def compute(self, graph: Callable[..., Outputs], asked: Asked, *inputs: Any) -> Outputs:
        """Each direction's texts go through its own network, and then back in their order."""
        routes = routes_of(asked, self.directions, range(len(self.members)))
        rows = tf.dynamic_partition(tf.range(tf.size(routes)), routes, len(self.members))
        parts = []
        for member, own in zip(self.members, rows, strict=True):
            taken = tf.nest.map_structure(
                lambda given, own=own: tf.gather(given, own) if given.shape.rank else given, (asked, *inputs)
            )
            parts.append(member.compute(graph, *taken))
        back = tf.math.invert_permutation(tf.concat(rows, 0))
        return {name: tf.gather(_stacked([part[name] for part in parts]), back) for name in parts[0]}

    def pair_losses(self, texts: tf.Tensor, translations: tf.Tensor, asked: Asked, training: bool) -> Any:
        routes = routes_of(asked, self.directions, range(len(self.members)))
        rows = tf.dynamic_partition(tf.range(tf.size(routes)), routes, len(self.members))
        parts = []
        for member, own in zip(self.members, rows, strict=True):
            some = tf.concat([own, [0]], 0)  # a network needs at least one pair
            found = member.pair_losses(tf.gather(texts, some), tf.gather(translations, some), asked, training)
            parts.append([part[:-1] for part in found])
        return tuple(tf.dynamic_stitch(rows, list(column)) for column in zip(*parts, strict=True))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "vocabularies": [vocabulary.model for vocabulary in self.vocabularies],
            "directions": list(map(list, self.directions)),
            "length_ratios": [member.length_ratio for member in self.members],
        }


def _stacked(parts: list[tf.Tensor]) -> tf.Tensor:
    """Along the batch, each padded to the widest."""
    rank, widest = parts[0].shape.rank, tf.reduce_max([tf.shape(part) for part in parts], 0)
    blank = tf.zeros([], parts[0].dtype)
    padded = [
        tf.pad(part, tf.pad((widest - tf.shape(part))[1:, None], [[1, 0], [1, 0]]), constant_values=blank)
        for part in parts
    ]
    return tf.ensure_shape(tf.concat(padded, 0), [None] * rank)
