"""The encoder-decoder frame. A paper gives an encoder, and one step that training and search share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.layers import Packed, WordEmbedding
from wordzoo.layers.softmax import smoothed_losses
from wordzoo.layers.stepwise import RecurrentStep, StepDropout
from wordzoo.settings import Settings
from wordzoo.text.subwords import END, START, Pieces, Subwords
from wordzoo.translation.search import GROUP, Decoder, any_rows
from wordzoo.translation.settings import TranslationSettings
from wordzoo.translation.sources import Asked, pieces_of
from wordzoo.translation.translator import Translator

_SPARE_PIECES = 10  # that any translation may have beyond its share
_UNWRITABLE = -1e9


class Moment(NamedTuple):
    """What a decoder step knows besides its input and its state."""

    memory: Any  # from `encode`
    step: tf.Tensor  # the place in the target
    dropout: StepDropout


class Stepped(NamedTuple):
    features: tf.Tensor  # [rows, features], for `read_out`
    state: Any
    attention: tf.Tensor | None = None  # [rows, positions]


class EncoderDecoder(Translator):
    """A paper gives `build_layers`, which sets `bottom`, then `encode` and `step`.

    `length_ratio` bounds a translation's pieces for each piece of the source. With `directions`, a tag
    closes each source, and names the language to write.
    """

    settings_class: ClassVar[type[Settings]] = TranslationSettings
    has_attention = True
    bottom: RecurrentStep  # the decoder's cell that takes the previous piece

    def __init__(
        self,
        vocabularies: Sequence[str | Subwords],
        length_ratio: float = 2.0,
        languages: Sequence[str] = ("", ""),
        settings: Settings | Mapping[str, Any] | None = None,
        directions: Sequence[Sequence[str]] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(settings, **kwargs)
        self.take_languages(vocabularies, languages, directions)
        self.length_ratio = length_ratio
        self.searching()  # refuses a search that this model cannot do
        self.target_embedding = self._embedding(self.target_vocabulary)
        shared = self.settings.tied and len(vocabularies) == 1
        self.source_embedding = self.target_embedding if shared else self._embedding(self.source_vocabulary)
        self.dropout = keras.layers.Dropout(self.settings.dropout, dtype="float32")
        self.seeds = keras.random.SeedGenerator()
        self.build_layers()
        empty = Pieces(tf.zeros([0], tf.int32), tf.zeros([1], tf.int32))
        nothing = pieces_of(self.source_vocabulary, tf.constant([""]), self.sources)
        width = self._unrolled(nothing, empty, False)[0].shape[1]  # builds every layer
        pieces = len(self.target_vocabulary)
        if not self.settings.tied:
            self.output_vectors = self.add_weight((pieces, width), "glorot_uniform", name="output_vectors")
        self.output_bias = self.add_weight((pieces,), "zeros", name="output_bias")
        self.built = True

    def _embedding(self, vocabulary: Subwords) -> WordEmbedding:
        dimensions = self.settings.dimensions
        return WordEmbedding(
            len(vocabulary), dimensions, (3 / dimensions) ** 0.5, self.settings.vector_dropout
        )

    @property
    def output_width(self) -> int:
        """What `read_out` must give, if the output layer is tied; otherwise a suggestion."""
        return self.settings.dimensions if self.settings.tied else self.settings.units

    def build_layers(self) -> None:
        """Create the layers as attributes."""
        raise NotImplementedError

    def encode(self, source: Packed, training: bool) -> tuple[Any, Any]:
        """The memory and the decoder's first state, from the source's vectors, which end with END's."""
        raise NotImplementedError

    def step(self, projected: tf.Tensor, state: Any, moment: Moment) -> Stepped:
        """`projected` is `bottom.project` of the previous piece's vector."""
        raise NotImplementedError

    def read_out(self, features: tf.Tensor, previous: tf.Tensor, training: bool) -> tf.Tensor:
        """The output layer's input, from the steps' features and the previous pieces' vectors."""
        return features

    def parts(self) -> list[str]:
        """The attributes that hold a layer or a weight."""
        held = (keras.layers.Layer, keras.Variable)
        return [name for name, part in vars(self).items() if isinstance(part, held)]

    def share(self, name: str, part: Any) -> None:
        """Use another network's layer or weight, and forget one's own."""
        if getattr(self, name) is not part:
            self._tracker.untrack(getattr(self, name))
            setattr(self, name, part)

    def start_from_counts(self, ids: np.ndarray, lengths: np.ndarray) -> None:
        """Otherwise the first steps drive the hidden units to saturation, just to stand in for the bias."""
        counts = np.bincount(ids, minlength=len(self.target_vocabulary)) + 0.1
        counts[END] += len(lengths)
        self.output_bias.assign(np.log(counts / counts.sum()))

    def _embedded(self, embedding: WordEmbedding, pieces: Pieces, training: bool) -> Packed:
        """Vectors of length 1 suit the output layer; a cell wants larger entries."""
        words = embedding.packed(*pieces, training)
        return Packed(words.rows * (self.settings.dimensions**0.5 / 2), pieces.lengths, words.index)

    def _output_weights(self) -> tuple[tf.Variable, tf.Variable]:
        vectors = self.target_embedding.vectors if self.settings.tied else self.output_vectors
        return vectors.value, self.output_bias.value

    def _softmax(self) -> Callable[[tf.Tensor], tf.Tensor]:
        """Log-probabilities in whole groups of `GROUP`. A product of few rows is far quicker untransposed."""
        (vectors, bias), spare = self._output_weights(), -len(self.target_vocabulary) % GROUP
        kernel = tf.transpose(tf.pad(vectors, [[0, spare], [0, 0]]))
        unwritable = np.pad(self.target_vocabulary.unwritable(), (0, spare), constant_values=True)
        bias = tf.where(unwritable, _UNWRITABLE, tf.pad(bias, [[0, spare]]))
        return lambda outputs: tf.nn.log_softmax(tf.nn.bias_add(outputs @ kernel, bias))

    def _unrolled(self, source: Pieces, target: Pieces, training: bool) -> tuple[tf.Tensor, tf.Tensor | None]:
        """The output layer's input before each target piece and END, flat, and any attention."""
        memory, state = self.begin(source, training)
        count, steps = tf.size(target.lengths), tf.reduce_max(target.lengths) + 1
        previous = tf.concat([tf.fill([1, count], START), tf.transpose(target.padded(steps - 1))], 0)
        words = self._embedded(
            self.target_embedding, Pieces(tf.reshape(previous, [-1]), target.lengths), training
        )
        table = self.bottom.project(words.rows)
        projected = tf.reshape(tf.gather(table, words.index), [steps, count, table.shape[1]])
        inputs = tf.TensorArray(tf.float32, steps, element_shape=[None, table.shape[1]]).unstack(projected)
        seed, widths = self.seeds.next() if training else None, []

        def advance(step: tf.Tensor, state: Any, histories: list[tf.TensorArray]) -> Any:
            moment = Moment(memory, step, StepDropout(self.settings.dropout, seed, step))
            features, after, attention = self.step(inputs.read(step), state, moment)
            widths.append(features.shape[1])
            written = [
                past.write(step, new) for past, new in zip(histories, (features, attention), strict=False)
            ]
            return step + 1, tf.nest.pack_sequence_as(state, tf.nest.flatten(after)), written

        histories = [
            tf.TensorArray(tf.float32, steps) for _ in range(1 + (self.has_attention and not training))
        ]
        _, _, (features, *attention) = tf.while_loop(
            lambda step, *_: step < steps,
            advance,
            (0, state, histories),
            shape_invariants=(tf.TensorShape([]), any_rows(state), [None] * len(histories)),
        )
        pair = segments.ids(target.lengths + 1)
        real = segments.steps(target.lengths + 1, pair) * count + pair
        features = tf.gather(tf.reshape(features.stack(), [-1, widths[0]]), real)
        outputs = self.read_out(features, tf.gather(words.rows, tf.gather(words.index, real)), training)
        return outputs, tf.transpose(attention[0].stack(), [1, 0, 2]) if attention else None

    def piece_losses(self, source: Any, target: Pieces, weights: tf.Tensor, training: bool) -> tf.Tensor:
        """For each target piece and END. `weights` [pairs, 2] are as in `smoothed_losses`."""
        outputs, _ = self._unrolled(source, target, training)
        weights = tf.gather(weights, segments.ids(target.lengths + 1))
        return smoothed_losses(outputs, *self._output_weights(), target.ended().ids, weights)

    # Translator

    def begin(self, source: Pieces, training: bool = False) -> tuple[Any, Any]:
        return self.encode(self._embedded(self.source_embedding, source.ended(), training), training)

    def decoder(self) -> Decoder:
        softmax = self._softmax()

        def advance(previous: tf.Tensor, state: Any, memory: Any, step: tf.Tensor) -> tuple[Any, Any, Any]:
            words = self._embedded(self.target_embedding, Pieces(previous, tf.shape(previous)), False)
            projected = tf.gather(self.bottom.project(words.rows), words.index)
            features, after, attention = self.step(
                projected, state, Moment(memory, step, StepDropout(0, None, step))
            )
            after = tf.nest.pack_sequence_as(state, tf.nest.flatten(after))
            return softmax(self.read_out(features, words.values, False)), after, attention

        return advance

    def forced(self, source: Pieces, target: Pieces) -> tuple[tf.Tensor, tf.Tensor | None]:
        outputs, attention = self._unrolled(source, target, False)
        return tf.gather(self._softmax()(outputs), target.ended().ids, batch_dims=1), attention

    def length_limits(self, lengths: tf.Tensor) -> tf.Tensor:
        share = self.length_ratio / self.sources
        return tf.cast(share * tf.cast(lengths, tf.float32), tf.int32) + _SPARE_PIECES

    def pair_losses(self, texts: tf.Tensor, translations: tf.Tensor, asked: Asked, training: bool) -> Any:
        source, target = self.source_of(texts, asked), self.target_vocabulary.encode(translations)
        smoothing = self.settings.label_smoothing if training else 0.0
        weights = tf.tile([[1 - smoothing, smoothing]], [tf.size(target.lengths), 1])
        losses = self.piece_losses(source, target, weights, training)
        return tf.math.segment_sum(losses, segments.ids(target.lengths + 1)), target.lengths + 1

    # Keras

    def get_config(self) -> dict[str, Any]:
        joint = self.source_vocabulary is self.target_vocabulary
        return super().get_config() | {
            "vocabularies": [self.source_vocabulary.model, self.target_vocabulary.model][joint:],
            "length_ratio": self.length_ratio,
            "languages": list(self.languages),
            **({"directions": list(map(list, self.directions))} if self.directions else {}),
        }
