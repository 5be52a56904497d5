"""Several translators in one search, with their probabilities averaged at every step."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow as tf

from wordzoo import catalogue
from wordzoo.errors import UserError
from wordzoo.settings import Settings
from wordzoo.text.subwords import Pieces
from wordzoo.translation.routed import Routed
from wordzoo.translation.search import Decoder
from wordzoo.translation.translator import Translator


class Ensemble(Translator):
    """`members` are translators, or the configs of the zoo's own. They need the same vocabularies."""

    def __init__(
        self, members: Sequence[Any], settings: Settings | Mapping[str, Any] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(settings, **kwargs)
        self.members = [member if isinstance(member, Translator) else _rebuilt(member) for member in members]
        if any(isinstance(member, Routed) for member in self.members):
            raise UserError("A model with a network for each direction cannot join an ensemble.")
        first = self.members[0]
        self.source_vocabulary, self.target_vocabulary = first.source_vocabulary, first.target_vocabulary
        self.languages, self.directions = first.languages, first.directions
        self.has_attention = any(member.has_attention for member in self.members)
        readings = {
            (tuple(own.source_vocabulary.pieces), tuple(own.target_vocabulary.pieces), own.sources)
            for own in self.members
        }
        if len(readings) > 1:
            raise UserError(
                "The models of an ensemble need one vocabulary: train them on the same data, "
                "with the same vocabulary settings and --split_seed."
            )
        self.built = True

    def begin(self, source: Pieces) -> tuple[Any, Any]:
        memories, states = zip(*(member.begin(source) for member in self.members), strict=True)
        return memories, states

    def decoder(self) -> Decoder:
        decoders = [member.decoder() for member in self.members]

        def advance(previous: tf.Tensor, state: Any, memory: Any, step: tf.Tensor) -> tuple[Any, Any, Any]:
            members = zip(decoders, state, memory, strict=True)
            results = (decoder(previous, own, read, step) for decoder, own, read in members)
            log_probs, states, attention = zip(*results, strict=True)
            return _log_mean(log_probs), states, _mean(attention)

        return advance

    def forced(self, source: Pieces, target: Pieces) -> tuple[tf.Tensor, tf.Tensor | None]:
        log_probs, attention = zip(*(member.forced(source, target) for member in self.members), strict=True)
        return _log_mean(log_probs), _mean(attention)

    def length_limits(self, lengths: tf.Tensor) -> tf.Tensor:
        return self.members[0].length_limits(lengths)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"members": list(map(catalogue.described, self.members))}


def _rebuilt(member: Mapping[str, Any]) -> Translator:
    kind = catalogue.imported_class(member["model"])
    if kind is None:
        raise UserError(f"Import {member['model']} before loading this ensemble.")
    return kind.from_config(member["config"])


def _log_mean(log_probs: Sequence[tf.Tensor]) -> tf.Tensor:
    return tf.reduce_logsumexp(tf.stack(log_probs), 0) - math.log(len(log_probs))


def _mean(attention: Sequence[tf.Tensor | None]) -> tf.Tensor | None:
    present = [weights for weights in attention if weights is not None]
    return tf.add_n(present) / len(present) if present else None
