"""The frame of the neural classifiers: word vectors, a paper's own encoder, dropout and an output layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import keras
import tensorflow as tf

from wordzoo import segments
from wordzoo.classification.classifier import Classifier
from wordzoo.classification.explanation import Attribution
from wordzoo.classification.targets import Targets
from wordzoo.layers import Packed, WordEmbedding
from wordzoo.settings import GradientSettings, Settings
from wordzoo.text.languages import LanguageVocabulary
from wordzoo.text.sentences import split_sentences
from wordzoo.text.tokenizer import Words, tokenize
from wordzoo.text.vocabulary import Vocabulary
from wordzoo.vectors import WordVectors


@dataclass(frozen=True)
class NeuralSettings(GradientSettings):
    MAY_BE_ZERO: ClassVar[tuple[str, ...]] = ("max_norm", "extra_words", "self_training")

    dimensions: int = 200  # of a word vector; --vectors sets it
    max_words: int = 50000  # the most frequent words that get a vector
    min_count: int = 2  # rarer training words are unknown, unless --vectors has them
    # the first words of --vectors, of each language, kept even if training lacks them
    extra_words: int = 20000
    carry_over: bool = True  # over vectors of several languages, words train, and their translations follow
    self_training: int = 2  # over vectors of several languages, rounds that learn from unlabelled texts too
    start: Literal["random", "counted"] = "random"  # counted: word vectors from the training texts' PPMI
    initial_scale: float = 0.05  # random word vectors start uniform within plus or minus this
    word_dropout: float = 0.0  # share of words replaced by the unknown word
    vector_dropout: float = 0.0  # on word vectors
    dropout: float = 0.5  # before the output layer
    max_norm: float = 0.0  # largest norm of a label's output weights; 0 for none


@dataclass(frozen=True)
class DocumentSettings(NeuralSettings):
    """Defaults for long texts. Their papers, too, first learn word vectors from the training texts."""

    start: Literal["random", "counted"] = "counted"  # counted: word vectors from the training texts' PPMI
    max_words: int = 30000
    batch_size: int = 32
    epochs: int = 3
    learning_rate: float = 0.002
    word_learning_rate: float = 0.05
    word_dropout: float = 0.15
    vector_dropout: float = 0.3
    clip_norm: float = 5.0


class Batch(NamedTuple):
    """Texts as word ids. A model that ignores sentences sees each text as one."""

    ids: Any  # int32 [words]
    lengths: Any  # int32 [sentences]
    sentences: Any  # int32 [texts]
    languages: Any = ()  # int32 [texts], for a model that treats them differently


class Reading(NamedTuple):
    """An encoder's result. All but `texts` only serves explanations."""

    texts: tf.Tensor  # [texts, features]
    sentences: tf.Tensor | None = None  # [sentences, features]
    word_attention: tf.Tensor | None = None  # [words, 1]
    sentence_attention: tf.Tensor | None = None  # [sentences, 1], or one column a target


class NeuralClassifier(Classifier):
    """A paper gives `build_layers` and `read`."""

    settings_class: ClassVar[type[Settings]] = NeuralSettings
    reads_sentences: ClassVar[bool] = False
    labels_by_language: ClassVar[bool] = False  # each language has a label set of its own
    lanes: ClassVar[int] = 1  # see `training.job.Job`

    def __init__(
        self,
        words: Sequence[str],
        targets: Targets | dict[str, Any],
        settings: Settings | Mapping[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(targets, settings, **kwargs)
        self.vocabulary = (LanguageVocabulary if self.languages else Vocabulary)(words)
        self.embedding = self.make_embedding()
        self.word_dropout = keras.layers.Dropout(self.settings.word_dropout, dtype="float32")
        self.dropout = keras.layers.Dropout(self.settings.dropout, dtype="float32")
        self.head = self.make_head()
        self.build_layers()
        self.logits(tokenize(tf.constant(["Builds every layer."])))
        self.built = True

    def build_layers(self) -> None:
        """Create the encoder's layers as attributes."""
        raise NotImplementedError

    def read(self, words: Packed, sentences: tf.Tensor, training: bool) -> Reading:
        """Encode the texts: `words` has a sequence a sentence, and `sentences` counts them for each text."""
        raise NotImplementedError

    def make_embedding(self, **options: Any) -> WordEmbedding:
        settings = self.settings
        defaults = {
            "dimensions": settings.dimensions,
            "scale": settings.initial_scale,
            "dropout": settings.vector_dropout,
        }
        return WordEmbedding(len(self.vocabulary), **(defaults | options))

    def make_head(self) -> keras.layers.Layer:
        limit = keras.constraints.MaxNorm(self.settings.max_norm) if self.settings.max_norm else None
        return keras.layers.Dense(len(self.targets), kernel_constraint=limit, dtype="float32")

    def weights_by_target(self) -> list[keras.Variable]:
        """The weights whose last axis has an entry for each target."""
        return self.head.weights

    @classmethod
    def with_vectors(cls, settings: Any, dimensions: int) -> Any:
        return settings.changed({"dimensions": dimensions})

    def start_from_vectors(self, vectors: Any) -> None:
        """Take [vocabulary, dimensions] as the word vectors."""
        self.embedding.vectors.assign(vectors)

    def word_vectors(self) -> WordVectors:
        return WordVectors(list(self.vocabulary.words), self.embedding.vectors.numpy()[1:])

    def adapt(self, batch: Batch) -> None:
        """Learn whatever is counted, not trained, from all the training texts."""

    @classmethod
    def taught_by(cls, languages: Sequence[str], *parts: Any) -> dict[str, Any]:
        """Further keywords for the constructor, which depend on the labelled texts."""
        return {}

    @classmethod
    def languages_read(cls, languages: tuple[str, ...], train: Any) -> tuple[str, ...]:
        """Of the vectors' languages, those that the trained model will know."""
        return languages

    def passes(self, batch: Batch) -> Any:
        """How often an epoch reads each of the training texts."""
        return 1

    def solve_weights(self, lesson: Any) -> None:
        """Fit the model where `is_solved` holds."""
        raise NotImplementedError

    def encode(self, words: Words) -> Batch:
        ids = self.vocabulary.lookup(words)
        if self.reads_sentences:
            return Batch(ids, *split_sentences(words))
        return Batch(ids, words.lengths, tf.ones_like(words.lengths))

    def embed_words(self, batch: Batch, training: bool) -> Packed:
        ids = batch.ids
        if training and self.settings.word_dropout:
            ids *= tf.cast(self.word_dropout(tf.ones_like(ids, tf.float32), training=True) > 0, tf.int32)
        return self.embedding.packed(ids, batch.lengths, training)

    def scored(self, words: Packed, batch: Batch, training: bool) -> tuple[Reading, tf.Tensor]:
        reading = self.read(words, batch.sentences, training)
        return reading, self.head(self.dropout(reading.texts, training=training))

    def batch_logits(self, batch: Batch, training: bool) -> tf.Tensor:
        return self.scored(self.embed_words(batch, training), batch, training)[1]

    def logits(self, words: Words, training: bool = False) -> tf.Tensor:
        return self.batch_logits(self.encode(words), training)

    def attribute(self, words: Words, direction: tf.Tensor) -> Attribution:
        """Gradient times input, at the word vectors and at the sentence vectors."""
        batch = self.encode(words)
        vectors = self.embed_words(batch, False).values
        with tf.GradientTape() as tape:
            tape.watch(vectors)
            reading, logits = self.scored(Packed(vectors, batch.lengths), batch, False)
            explained = tf.reduce_sum(logits * direction)
        inputs = [vectors] if reading.sentences is None else [vectors, reading.sentences]
        evidence = [
            tf.reduce_sum(tf.convert_to_tensor(slope) * value, 1)
            for slope, value in zip(tape.gradient(explained, inputs), inputs, strict=True)
        ]
        attention = reading.sentence_attention
        if attention is not None:  # where each target has its own, take that of the targets explained
            relevant = tf.gather(tf.nn.relu(direction), segments.ids(batch.sentences))
            attention = segments.shares(tf.reduce_sum(attention * relevant, 1), segments.ids(batch.sentences))
        return Attribution(
            evidence[0],
            None if reading.sentences is None else evidence[1],
            None if reading.word_attention is None else reading.word_attention[:, 0],
            attention,
        )

    def lookup_tables(self) -> list[Any]:
        return [self.vocabulary.table]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "words": list(self.vocabulary.words)}
