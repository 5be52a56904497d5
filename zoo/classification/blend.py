"""The model that `auto` exports: a weighted sum of other classifiers' logits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import tensorflow as tf

from wordzoo import catalogue
from wordzoo.classification.classifier import Classifier
from wordzoo.classification.explanation import Attribution
from wordzoo.classification.targets import Targets
from wordzoo.settings import Settings
from wordzoo.text.tokenizer import Words


@dataclass(frozen=True)
class AutoSettings(Settings):
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("epochs",)

    # the models to try; to these, --unlabelled or a long budget adds paragraph_vectors
    candidates: tuple[str, ...] = ("nbsvm", "kim_cnn", "han", "weighted_mil")
    epochs: int = 0  # for each neural candidate; 0 for its own default
    max_members: int = 5  # in the exported blend; 1 keeps the best model alone
    refit: bool = True  # at the end, fit the linear members again with the validation texts added


class Blend(Classifier):
    """`wordzoo.workflows.auto` chooses the members and their `mix`."""

    settings_class = AutoSettings

    def __init__(
        self,
        members: Sequence[Classifier],
        targets: Targets | dict[str, Any],
        settings: Settings | Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(targets, settings, **kwargs)
        self.members = list(members)
        self.mix = self.add_weight((len(members),), "ones", trainable=False, name="mix")
        self.built = True

    @classmethod
    def with_vectors(cls, settings: Any, dimensions: int) -> Any:
        return settings

    def logits(self, words: Words, training: bool = False) -> tf.Tensor:
        shares = tf.unstack(self.mix.value)
        return tf.add_n(
            [
                share * member.logits(words, training)
                for share, member in zip(shares, self.members, strict=True)
            ]
        )

    def attribute(self, words: Words, direction: tf.Tensor) -> Attribution:
        parts = zip(tf.unstack(self.mix.value), self.members, strict=True)
        return Attribution(
            tf.add_n([member.attribute(words, share * direction).word_evidence for share, member in parts])
        )

    def lookup_tables(self) -> list[Any]:
        return [table for member in self.members for table in member.lookup_tables()]

    def description(self) -> dict[str, Any]:
        members = {
            f"member {number}": {
                "model": catalogue.name_of(type(member)),
                "weight": round(share, 3),
                **vars(member.settings),
            }
            for number, (share, member) in enumerate(
                zip(self.mix.numpy().tolist(), self.members, strict=True), 1
            )
        }
        return super().description() | members

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "members": list(map(catalogue.described, self.members))}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Blend":
        return cls(**{**config, "members": list(map(catalogue.rebuilt, config["members"]))})
