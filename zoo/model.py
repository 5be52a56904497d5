"""What every model of the zoo is to the runner and to an export."""

import wordzoo.runtime  # noqa: F401  # isort: skip
import dataclasses
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from wordzoo.errors import UserError
from wordzoo.settings import Settings

TEXT = tf.TensorSpec([None], tf.string, "text")
LARGEST_EXPONENT = 700.0  # of a perplexity; a model that diverges would overflow a float


class Serving(NamedTuple):
    """A model's part of a SavedModel."""

    signatures: dict[str, Callable[..., dict[str, tf.Tensor]]]  # concrete functions of string [batch] inputs
    resources: list[Any]  # the tables that they read
    example: Mapping[str, str] = {}  # a valid value for each input that cannot be blank


@dataclasses.dataclass
class Provenance:
    """Where a trained model came from. It travels with the export, so it holds no row and no path."""

    data: str = "not recorded"
    credit: str = ""
    text_columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    label_separator: str | None = None
    texts: int = 0
    validation_texts: int = 0
    validation: dict[str, Any] = dataclasses.field(default_factory=dict)
    tests: list[dict[str, Any]] = dataclasses.field(default_factory=list)  # scored as it was published
    notes: list[str] = dataclasses.field(default_factory=list)  # for the card


class _Memory:
    """Traced graphs and their tables, out of sight of Keras's tracking."""

    def __init__(self) -> None:
        self.graphs: dict[str, Any] = {}
        self.tables: dict[Hashable, Any] = {}
        self.fingerprints: list[bytes] = []  # of the weights that the tables were built from


class ZooModel(keras.Model):
    """A Keras model that takes raw text and is rebuilt from its config and its named weights."""

    settings_class: ClassVar[type[Settings]] = Settings
    task: ClassVar[str]
    settings: Any
    languages: Any = ()  # of a model whose texts can be in any of several; of a translator, its direction

    def __init__(self, settings: Settings | Mapping[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(**{"dtype": "float32", **kwargs})
        self.settings = (
            settings if isinstance(settings, Settings) else self.settings_class().changed(settings or {})
        )
        self.provenance = Provenance()
        self.seen: np.ndarray | None = None  # fingerprints of the training texts, where they are known
        self._memory = _Memory()
        self.supports_jit = False  # XLA has no string ops

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        keras.saving.register_keras_serializable("wordzoo")(cls)

    @classmethod
    def is_solved(cls, settings: Any) -> bool:
        """Whether, with these settings, it is fitted in closed form and not from a loss."""
        return False

    @classmethod
    def needs_vectors(cls, settings: Any) -> bool:
        return False

    @classmethod
    def with_vectors(cls, settings: Any, dimensions: int) -> Any:
        """The settings for a start from pretrained vectors."""
        raise UserError("This model has no word vectors, so it takes no --vectors.")

    def get_config(self) -> dict[str, Any]:
        return {"settings": dataclasses.asdict(self.settings)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Any:
        return cls(**config)

    def description(self) -> dict[str, Any]:
        """The task's own facts for the model card."""
        return {}

    def serving(self) -> Serving:
        raise NotImplementedError

    def _once(self, name: str, trace: Callable[[], Any]) -> Any:
        """The graph of that name, traced at its first use."""
        if name not in self._memory.graphs:
            self._memory.graphs[name] = trace()
        return self._memory.graphs[name]

    def named_weights(self) -> dict[str, keras.Variable]:
        """Each weight once, by its path of attributes: Keras's own names differ between processes."""
        paths: dict[int, str] = {}
        for path, weight in _walk(self, "", set()):
            paths.setdefault(id(weight), path)
        return {paths[id(weight)]: weight for weight in self.weights}

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: weight.numpy() for name, weight in self.named_weights().items()}

    def assign(self, arrays: Mapping[str, np.ndarray]) -> None:
        for name, weight in self.named_weights().items():
            weight.assign(arrays[name])


def _walk(item: Any, path: str, seen: set[int]) -> Iterator[tuple[str, keras.Variable]]:
    children: Mapping[Any, Any] = {}
    if isinstance(item, keras.Variable):
        yield path, item
    elif isinstance(item, keras.layers.Layer) and id(item) not in seen:
        seen.add(id(item))
        children = {name: child for name, child in vars(item).items() if not name.startswith("_")}
        # Weights and layers that have no attribute of their own, as in a Sequential, go by position.
        children |= {"weights": item.trainable_weights + item.non_trainable_weights}
    elif isinstance(item, list | tuple):
        children = dict(enumerate(item))
    for name, child in children.items():
        yield from _walk(child, f"{path}-{name}" if path else str(name), seen)
