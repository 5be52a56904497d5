"""DocNADE (Larochelle and Lauly 2012, "A Neural Autoregressive Topic Model")."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.language.job import LanguageJob
from wordzoo.language.language_model import TOKENS, Tokens
from wordzoo.language.tree_model import TreeModel, TreeSettings
from wordzoo.layers import WordEmbedding, execution
from wordzoo.model import TEXT, Serving
from wordzoo.parts import by_size
from wordzoo.signatures import signature
from wordzoo.text.counting import frequent, tally, tokenized
from wordzoo.text.inputs import embedded
from wordzoo.text.tokenizer import SPLITTERS
from wordzoo.text.vocabulary import UNKNOWN, Vocabulary
from wordzoo.vectors.counted import count_pairs

_SALTS = 1 << 20


@dataclass(frozen=True)
class DocNadeSettings(TreeSettings):
    PAPER: ClassVar[dict[str, Any]] = {
        "units": 50,
        "activation": "sigmoid",
        "dropout": 0.0,
        "normalize": False,
    }

    max_share: float = 0.25  # words in more than this share of the documents are left out; 1 keeps all
    normalize: bool = True  # divide the sum of the words so far by the root of their number
    min_count: int = 5
    max_words: int = 10000
    units: int = 100  # topics
    dropout: float = 0.2
    epochs: int = 15
    batch_size: int = 64  # documents a step
    learning_rate: float = 0.01
    word_learning_rate: float = 0.0
    weight_decay: float = 0.1


def _shuffled(tokens: Tokens, salts: tf.Tensor) -> Tokens:
    """Each text in an order that follows from its length and its salt."""
    text = segments.ids(tokens.lengths)
    places = segments.steps(tokens.lengths, text), tf.gather(tokens.lengths + salts, text)
    hashes = tf.bitcast(tf.fingerprint(tf.stack(places, 1))[:, :4], tf.int32)
    order = tf.argsort(tf.cast(text, tf.int64) * (1 << 32) + tf.cast(hashes, tf.int64), stable=True)
    return Tokens(tf.gather(tokens.ids, order), tokens.lengths)


class DocNade(TreeModel):
    """hᵢ = g(c + Σₖ₍ᵢ W[vₖ]). A text is a bag of its known words, which it reads in a shuffled order."""

    settings_class = DocNadeSettings
    reads_lines = False

    def add_layers(self) -> None:
        self.embedding = WordEmbedding(len(self.vocabulary), self.settings.units, scale=0.01)

    @classmethod
    def words_of(cls, texts: list[str], settings: Any) -> list[str]:
        parts, documents = list(tokenized(texts, SPLITTERS[settings.tokens])), Counter[str]()
        for chunk in parts:
            text = np.repeat(np.arange(len(chunk.lengths)), chunk.lengths)
            present = count_pairs(chunk.positions, text, (len(chunk.distinct), len(chunk.lengths))).getnnz(1)
            documents.update(
                {word.decode(): count for word, count in zip(chunk.distinct, present.tolist(), strict=True)}
            )
        topical = {
            word: count
            for word, count in tally(parts).items()
            if documents[word] <= settings.max_share * len(texts) and any(map(str.isalpha, word))
        }
        return frequent(topical, settings.min_count, settings.max_words)

    @classmethod
    def tokens_of(cls, texts: tf.Tensor, vocabulary: Vocabulary, settings: Any) -> Tokens:
        words = SPLITTERS[settings.tokens](texts)
        ids, text, _ = vocabulary.known(words)
        return _shuffled(Tokens(ids, segments.counts(text, tf.size(texts))), tf.zeros_like(words.lengths))

    @classmethod
    def cooccurrences(cls, tokens: Tokens, size: int) -> Any:
        text = np.repeat(np.arange(len(tokens.lengths)), tokens.lengths)
        return count_pairs(tokens.ids, text, (size, len(tokens.lengths)))

    def job(self, tokens: Tokens, valid: list[str]) -> "DocumentJob":
        return DocumentJob(self, tokens, valid)

    def _hidden_of(self, sums: tf.Tensor, sizes: tf.Tensor, training: bool = False) -> tf.Tensor:
        if self.settings.normalize:
            sums *= tf.math.rsqrt(tf.cast(sizes + 1, tf.float32))[:, None]
        return self.hidden(sums, training)

    def contexts(self, tokens: Tokens, training: bool = False) -> tf.Tensor:
        words = self.embedding.packed(*tokens)
        sizes = segments.steps(tokens.lengths, words.segments)
        return self._hidden_of(segments.preceding(words.values, tokens.lengths), sizes, training)

    def following(self, history: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        log_probs, state = super().following(history, state)
        log_probs[:, UNKNOWN] = -np.inf
        return log_probs, state

    def _embedded(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        def encode(rows: slice) -> list[tf.Tensor]:
            words = self.embedding.packed(*self.tokens_of(text[rows], self.vocabulary, self.settings))
            return [self._hidden_of(segments.total(words.values, words.segments, words.count), words.lengths)]

        (vectors,) = by_size(text, self.part_bytes, encode, [tf.float32])
        return {"embedding": tf.ensure_shape(vectors, [None, self.settings.units])}

    def serving(self) -> Serving:
        serving = super().serving()
        return serving._replace(signatures=serving.signatures | {"embed": signature(self, self._embedded)})

    def embed(self, texts: Any) -> np.ndarray:
        """The hidden layer after all of each text's words."""
        return embedded(self._once("embed", lambda: execution.traced(self._embedded, TEXT)), texts)

    def topics(self, count: int = 10) -> list[list[str]]:
        """For each hidden unit, the words that raise it most."""
        best = np.argsort(-self.embedding.vectors.numpy()[1:].T, 1)[:, :count]
        return [[self.vocabulary.words[row] for row in rows] for rows in best]


class DocumentJob(LanguageJob):
    """A row is document × `_SALTS` + the salt of its order, which is new in every epoch."""

    def __init__(self, model: DocNade, tokens: Tokens, valid: list[str]) -> None:
        super().__init__(model, valid)
        self._ids, self._lengths = tokens.ids, tokens.lengths[tokens.lengths > 0]
        self._starts = np.cumsum(self._lengths) - self._lengths
        self.batch_spec = (TOKENS, TOKENS.lengths)

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        return [rows * _SALTS + random.integers(_SALTS) for rows in self.shuffled(len(self._lengths), random)]

    def batch(self, rows: np.ndarray) -> tuple[Tokens, np.ndarray]:
        documents, salts = np.divmod(rows, _SALTS)
        lengths = self._lengths[documents]
        return Tokens(self._ids[segments.spans(self._starts[documents], lengths)], lengths), salts.astype(
            np.int32
        )

    def units(self, rows: np.ndarray) -> int:
        return int(self._lengths[rows // _SALTS].sum())

    def loss(self, batch: tuple[Tokens, tf.Tensor]) -> tf.Tensor:
        tokens = _shuffled(*batch)
        return -tf.reduce_sum(self.model.log_probs(self.model.contexts(tokens, training=True), tokens.ids))
