"""What every tagger shares: raw text in; tokens, tags, scores and a serving signature out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.annotated import Tagged
from wordzoo.layers import WordEmbedding, execution
from wordzoo.model import TEXT, Serving, ZooModel
from wordzoo.parts import by_size, in_windows
from wordzoo.settings import GradientSettings, Settings
from wordzoo.signatures import signature
from wordzoo.tagging import metrics
from wordzoo.text.inputs import strings_of
from wordzoo.text.languages import Languages, LanguageVocabulary, marked, without_marks
from wordzoo.text.limits import paddable
from wordzoo.text.tokenizer import Words, as_tensor, chunks, folded, split_at_spaces, tokenize_with_offsets
from wordzoo.text.vocabulary import Vocabulary

SUFFIXES = 4096  # buckets for a word's last letters
_SHAPES = (r"^\p{Lu}", r"^\p{Lu}{2,}$", r"\pN", r"^[\pP\pS]+$", r"\pL-\pL", r"^\p{Ll}+$")
SHAPES = len(_SHAPES)
_PART_BYTES = 1 << 16  # of text computed together
_WINDOW, _MARGIN = 256, 32  # words: a longer text is read in windows, which see so many more on either side


class Features(NamedTuple):
    """Of a batch of sentences, flat."""

    ids: Any  # int32 [words]
    suffixes: Any  # int32 [words, 3]
    shapes: Any  # float32 [words, SHAPES]
    lengths: Any  # int32 [sentences]


@dataclass(frozen=True)
class TaggerSettings(GradientSettings):
    dimensions: int = 100  # of a word vector; --vectors sets it
    max_words: int = 50000  # the most frequent words that get a vector
    min_count: int = 1  # rarer training words are unknown, unless --vectors has them
    extra_words: int = 50000  # the first words of --vectors, kept even if training lacks them
    suffixes: bool = True  # also read a word's last letters; over vectors of several languages it does not
    word_dropout: float = 0.1  # share of words replaced by the unknown word
    dropout: float = 0.3  # on each layer's input
    batch_size: int = 32
    learning_rate: float = 0.004
    clip_norm: float = 5.0


class Tagger(ZooModel):
    """A paper gives `build_layers` and `logits`."""

    task = "tag"
    settings_class: ClassVar[type[Settings]] = TaggerSettings

    def __init__(
        self,
        words: Sequence[str],
        tags: Sequence[str],
        settings: Settings | Mapping[str, Any] | None = None,
        languages: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(settings, **kwargs)
        self.tags, self.languages = tuple(tags), tuple(languages)
        self.vocabulary = (LanguageVocabulary if languages else Vocabulary)(words)
        self.embedding = WordEmbedding(
            len(self.vocabulary), self.settings.dimensions, trainable=not languages
        )
        # The baseline: each word's commonest tag in training, or the commonest of all.
        self.usual_tags = self.add_weight((len(self.vocabulary),), "zeros", "int64", trainable=False)
        self.build_layers()
        self(tf.constant(["Builds every layer."]))

    def build_layers(self) -> None:
        raise NotImplementedError

    def logits(self, features: Features, training: bool = False) -> tf.Tensor:
        """[words, tags]"""
        raise NotImplementedError

    @classmethod
    def with_vectors(cls, settings: Any, dimensions: int) -> Any:
        return settings.changed({"dimensions": dimensions})

    def start_from_vectors(self, vectors: Any) -> None:
        self.embedding.vectors.assign(vectors)

    def get_config(self) -> dict[str, Any]:
        own = {"words": self.vocabulary.words, "tags": self.tags, "languages": self.languages}
        return super().get_config() | {name: list(values) for name, values in own.items()}

    def description(self) -> dict[str, Any]:
        return {"tags": list(self.tags)} | ({"languages": list(self.languages)} if self.languages else {})

    def features(self, words: Words) -> Features:
        """From tokens as they are written."""
        tokens, index = tf.unique(words.tokens)  # string ops cost more than the network does
        plain = folded(tokens)
        sizes = tf.strings.length(plain, unit="UTF8_CHAR")
        endings = [
            tf.strings.substr(plain, tf.maximum(sizes - size, 0), tf.fill(tf.shape(sizes), size), "UTF8_CHAR")
            for size in (1, 2, 3)
        ]
        shapes = [tf.not_equal(tf.strings.regex_replace(tokens, shape, ""), tokens) for shape in _SHAPES]
        return Features(
            self.vocabulary.lookup(words._replace(tokens=tf.gather(plain, index))),
            tf.gather(
                tf.cast(tf.strings.to_hash_bucket_fast(tf.stack(endings, 1), SUFFIXES), tf.int32), index
            ),
            tf.gather(tf.cast(tf.stack(shapes, 1), tf.float32), index),
            words.lengths,
        )

    def words_of(self, texts: tf.Tensor, spaced: bool = False) -> Words:
        """The tokenizer's tokens in their own spelling; or, if `spaced`, whatever stands between spaces."""
        texts, languages = without_marks(texts) if self.languages else (texts, None)
        texts = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8")  # tokens go back to the caller
        if spaced:
            return split_at_spaces(texts)._replace(languages=languages)
        words, starts, ends = tokenize_with_offsets(texts)
        characters, text = tf.strings.unicode_decode(texts, "UTF-8"), segments.ids(words.lengths)
        first = tf.gather(tf.cast(characters.row_starts(), tf.int32), text) + starts
        values = tf.gather(characters.values, segments.positions(first, ends - starts))
        tokens = tf.raw_ops.UnicodeEncode(
            input_values=values,
            input_splits=tf.pad(tf.cumsum(ends - starts), [[1, 0]]),
            output_encoding="UTF-8",
        )
        return Words(tokens, words.lengths, languages)

    def call(self, texts: tf.Tensor, training: bool = False) -> tf.Tensor:
        """Probabilities [texts, words, tags], padded with zeros."""
        words = self.words_of(tf.reshape(texts, [-1]))
        return _padded(tf.nn.softmax(self.logits(self.features(words), training)), words)

    def _tags_of(self, features: Features) -> tf.Tensor:
        def tags(positions: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
            ids, suffixes, shapes = (tf.gather(column, positions) for column in features[:-1])
            return tf.argmax(self.logits(Features(ids, suffixes, shapes, lengths)), 1)

        return in_windows(features.lengths, _WINDOW, _MARGIN, tags, tf.int64)

    def _flat(self, texts: tf.Tensor, spaced: bool) -> list[tf.Tensor]:
        """All tokens, their tags by number, and each text's count."""

        def part(rows: slice) -> list[tf.Tensor]:
            words = self.words_of(texts[rows], spaced)
            return [words.tokens, self._tags_of(self.features(words)), words.lengths]

        columns = by_size(texts, _PART_BYTES, part, [tf.string, tf.int64, tf.int32])
        return [tf.ensure_shape(column, [None]) for column in columns]

    def _outputs(self, texts: tf.Tensor, spaced: bool = False) -> dict[str, tf.Tensor]:
        tokens, tags, lengths = self._flat(texts, spaced)
        words, names = Words(tokens, paddable(lengths)), tf.gather(tf.constant(self.tags), tags)
        return {"tokens": _padded(tokens, words), "tags": _padded(names, words), "length": lengths}

    def serving(self) -> Serving:
        signatures = {
            "serving_default": signature(self, self._outputs),
            "tokenized": signature(self, lambda text: self._outputs(text, True)),
        }
        return Serving(signatures, [self.vocabulary.table])

    def tag(
        self, texts: Any, language: Languages = None, tokenized: bool = False
    ) -> list[dict[str, list[str]]]:
        """`tokens` and `tags` for each text. If `tokenized`, texts are split at spaces only."""
        graph = self._once(
            f"tag {tokenized}", lambda: execution.traced(lambda text: self._flat(text, tokenized), TEXT)
        )
        records = []
        for batch in chunks(marked(list(strings_of(texts)), language, self.languages)):
            tokens, tags, lengths = (column.numpy() for column in graph(as_tensor(batch)))
            for own in zip(
                *(np.split(column, np.cumsum(lengths)[:-1]) for column in (tokens, tags)), strict=True
            ):
                records.append(
                    {
                        "tokens": [token.decode() for token in own[0]],
                        "tags": [self.tags[tag] for tag in own[1]],
                    }
                )
        return records

    def predict(
        self, texts: Any, language: Languages = None, **keras_options: Any
    ) -> list[dict[str, list[str]]]:
        return self.tag(texts, language)

    def features_of(self, sentences: Tagged, language: Languages = None) -> Features:
        """As arrays."""
        texts = marked(spaced(sentences), language, self.languages)
        parts = [self.features(self.words_of(as_tensor(batch), True)) for batch in chunks(texts)]
        return Features(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def score(self, sentences: Tagged, language: Languages = None) -> dict[str, Any]:
        """On the given words, beside the most frequent tag."""
        found = [record["tags"] for record in self.tag(spaced(sentences), language, tokenized=True)]
        features = self.features_of(sentences, language)
        usual = np.split(
            np.array(self.tags)[self.usual_tags.numpy()[features.ids]], np.cumsum(features.lengths)[:-1]
        )
        baseline = metrics.scores(sentences.tags, [tags.tolist() for tags in usual])
        return {
            **metrics.scores(sentences.tags, found),
            "baseline": {"name": "most frequent tag", **baseline},
        }


def spaced(sentences: Tagged) -> list[str]:
    """A space inside a word, as in `10 000`, becomes `_`."""
    return [" ".join("_".join(word.split()) or "_" for word in words) for words in sentences.words]


def _padded(values: tf.Tensor, words: Words) -> tf.Tensor:
    dense = tf.RaggedTensor.from_row_lengths(values, words.lengths, validate=False).to_tensor()
    return tf.ensure_shape(dense, [None, None, *values.shape[1:]])
