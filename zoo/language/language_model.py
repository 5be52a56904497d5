"""What every language model shares: raw text in; log-probabilities, perplexity and samples out."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import tensorflow as tf

from wordzoo import segments
from wordzoo.errors import UserError
from wordzoo.layers import execution
from wordzoo.model import LARGEST_EXPONENT, TEXT, Serving, ZooModel
from wordzoo.parts import by_size, in_parts
from wordzoo.settings import Settings
from wordzoo.signatures import signature
from wordzoo.text.counting import count_words, frequent
from wordzoo.text.inputs import strings_of
from wordzoo.text.tokenizer import SPLITTERS, UNKNOWN_WORD, as_tensor, chunks, split_at
from wordzoo.text.vocabulary import UNKNOWN, Vocabulary

END, END_WORD = 1, "</s>"  # ends every line, and stands before the first
MOST_SAMPLED_WORDS = 1000

_SAMPLED_AT_ONCE = 64  # texts
_SCORED_AT_ONCE = 512  # tokens


class Tokens(NamedTuple):
    """The ids of a batch of texts, flat."""

    ids: Any  # int32 [tokens]
    lengths: Any  # int32 [texts]


TOKENS = Tokens(*[tf.TensorSpec([None], tf.int32)] * 2)


@dataclass(frozen=True)
class LanguageSettings(Settings):
    tokens: Literal["words", "spaces"] = "words"  # spaces: the text is tokenised already; letter case stays
    min_count: int = 2  # occurrences that a word needs; the rest teach the model how likely <unk> is
    max_words: int = 20000  # the commonest that are kept


def previous_ids(tokens: Tokens) -> tf.Tensor:
    opens = tf.equal(segments.steps(tokens.lengths, segments.ids(tokens.lengths)), 0)
    return tf.where(opens, END, tf.roll(tokens.ids, 1, 0))


class LanguageModel(ZooModel):
    """p(text) = Π p(word | the words before). A subclass gives `contexts`, `log_probs` and `distribution`."""

    task = "model language"
    settings_class: ClassVar[type[Settings]] = LanguageSettings
    reads_lines: ClassVar[bool] = True  # whether consecutive lines of a file are one text
    part_bytes: ClassVar[int] = 1 << 15

    def __init__(
        self, words: Sequence[str], settings: Settings | Mapping[str, Any] | None = None, **kwargs: Any
    ) -> None:
        super().__init__(settings, **kwargs)
        self.vocabulary = Vocabulary(words)

    @classmethod
    def words_of(cls, texts: list[str], settings: Any) -> list[str]:
        counts = count_words(texts, SPLITTERS[settings.tokens])
        del counts[UNKNOWN_WORD], counts[END_WORD]
        return [END_WORD, *frequent(counts, settings.min_count, settings.max_words)]

    @classmethod
    def start(cls, words: list[str], settings: Any, tokens: Tokens) -> "LanguageModel":
        """The model before its first step; or the finished one, if it `is_solved`."""
        raise NotImplementedError

    def job(self, tokens: Tokens, valid: list[str]) -> Any:
        """For the runner."""
        raise NotImplementedError

    def contexts(self, tokens: Tokens) -> tf.Tensor:
        """[tokens, ...]: all that the model keeps of what comes before each token."""
        raise NotImplementedError

    def log_probs(self, contexts: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        raise NotImplementedError

    def distribution(self, contexts: tf.Tensor) -> tf.Tensor:
        """log p [contexts, vocabulary]."""
        raise NotImplementedError

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "words": list(self.vocabulary.words)}

    def description(self) -> dict[str, Any]:
        return {"words": len(self.vocabulary)}

    # Graphs

    @classmethod
    def tokens_of(cls, texts: tf.Tensor, vocabulary: Vocabulary, settings: Any) -> Tokens:
        """Each line with words ends in `END`. A text with none is `END` alone."""
        lines = split_at(texts, "\n")
        words, text = SPLITTERS[settings.tokens](lines.tokens), segments.ids(lines.lengths)
        ends = tf.sign(words.lengths)
        lengths = segments.total(words.lengths + ends, text, tf.size(texts))
        empty = 1 - tf.sign(lengths)
        added = tf.cumsum(ends, exclusive=True) + tf.gather(tf.cumsum(empty, exclusive=True), text)
        places = tf.range(tf.size(words.tokens)) + tf.gather(added, segments.ids(words.lengths))
        ids = vocabulary.table.lookup(words.tokens) - END
        return Tokens(
            tf.math.unsorted_segment_sum(ids, places, tf.reduce_sum(lengths + empty)) + END, lengths + empty
        )

    def _in_parts(self, contexts: tf.Tensor, ids: tf.Tensor) -> tf.Tensor:
        """`log_probs`, whose memory would otherwise be the vocabulary's size times a text's."""
        whole, rest = tf.size(ids) // _SCORED_AT_ONCE, tf.size(ids) % _SCORED_AT_ONCE
        sizes = tf.concat([tf.fill([whole], _SCORED_AT_ONCE), [rest]], 0)
        (found,) = in_parts(sizes, lambda rows: [self.log_probs(contexts[rows], ids[rows])], [tf.float32])
        return tf.ensure_shape(found, [None])

    def token_log_probs(self, tokens: Tokens) -> tf.Tensor:
        """A model with wide contexts overrides this, so as not to hold all those of a long text."""
        return self._in_parts(self.contexts(tokens), tokens.ids)

    def _scored(self, texts: tf.Tensor) -> list[tf.Tensor]:
        tokens = self.tokens_of(texts, self.vocabulary, self.settings)
        columns = (self.token_log_probs(tokens), tf.cast(tf.equal(tokens.ids, UNKNOWN), tf.int32))
        text = segments.ids(tokens.lengths)
        return [*(segments.total(column, text, tf.size(texts)) for column in columns), tokens.lengths]

    def call(self, texts: tf.Tensor) -> tf.Tensor:
        """The natural logarithm of each text's probability."""
        return self._scored(tf.reshape(texts, [-1]))[0]

    def compute_output_shape(self, input_shape: tuple[Any, ...]) -> tuple[Any, ...]:
        return (input_shape[0],)

    def _outputs(self, text: tf.Tensor) -> dict[str, tf.Tensor]:
        kinds = {"log_prob": tf.float32, "unknown": tf.int32, "tokens": tf.int32}
        columns = by_size(text, self.part_bytes, lambda rows: self._scored(text[rows]), list(kinds.values()))
        return {name: tf.ensure_shape(column, [None]) for name, column in zip(kinds, columns, strict=True)}

    def serving(self) -> Serving:
        return Serving({"serving_default": signature(self, self._outputs)}, [self.vocabulary.table])

    # Python

    def predict(self, texts: Any, **keras_options: Any) -> list[dict[str, Any]]:
        """A dictionary a text: `log_prob`, its `tokens`, and how many of those are `unknown`."""
        graph, records = self._once("score", lambda: execution.traced(self._outputs, TEXT)), []
        for batch in chunks(strings_of(texts)):
            outputs = {name: column.numpy().tolist() for name, column in graph(as_tensor(batch)).items()}
            records += [dict(zip(outputs, row, strict=True)) for row in zip(*outputs.values(), strict=True)]
        return records

    def log_prob(self, texts: Any) -> np.ndarray:
        return np.array([record["log_prob"] for record in self.predict(texts)])

    def score(self, texts: Iterable[str]) -> dict[str, Any]:
        """Perplexities compare only between models with the same vocabulary: <unk> counts as one word."""
        totals = np.zeros(3)
        for batch in chunks(strings_of(texts)):
            totals += np.sum(
                [[row["log_prob"], row["tokens"], row["unknown"]] for row in self.predict(batch)], 0
            )
        log_prob, tokens, unknown = totals.tolist()
        if not tokens:
            raise UserError("The model knows none of the words of these texts.")
        return {
            "perplexity": math.exp(min(-log_prob / tokens, LARGEST_EXPONENT)),
            "unknown_share": unknown / tokens,
            "tokens": int(tokens),
        }

    def perplexity(self, texts: Any) -> float:
        return self.score(texts)["perplexity"]

    def following(self, history: np.ndarray, state: Any) -> tuple[np.ndarray, Any]:
        """log p [samples, vocabulary] after `history` [samples, words], and a state for the next call."""

        def last(ids: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
            return self.distribution(tf.gather(self.contexts(Tokens(ids, lengths)), tf.cumsum(lengths) - 1))

        graph, ids = (
            self._once("last", lambda: execution.traced(last, *TOKENS)),
            np.pad(history, [(0, 0), (0, 1)]),
        )
        return graph(ids.ravel(), np.full(len(ids), ids.shape[1], np.int32)).numpy(), None

    def sample(
        self, prompt: str = "", count: int = 1, max_words: int = 50, temperature: float = 1.0, seed: int = 0
    ) -> list[str]:
        """The rest of the prompt's last line, `count` times, as tokens with spaces between."""
        if count < 1 or not 1 <= max_words <= MOST_SAMPLED_WORDS or not 0 <= temperature < math.inf:
            raise UserError(
                f"Sampling takes a count from 1, 1 to {MOST_SAMPLED_WORDS} words, and a temperature from 0."
            )
        given = self.tokens_of(as_tensor([prompt]), self.vocabulary, self.settings).ids.numpy()
        if self.reads_lines and not (prompt.strip() and prompt.endswith("\n")):
            given = given[:-1]
        spellings, samples = [UNKNOWN_WORD, *self.vocabulary.words], []
        for first in range(0, count, _SAMPLED_AT_ONCE):
            history = np.tile(given, (min(count - first, _SAMPLED_AT_ONCE), 1))
            for ids in self._continued(history, max_words, temperature, np.random.default_rng([seed, first])):
                samples.append(" ".join(spellings[number] for number in ids))
        return samples

    def _continued(
        self, history: np.ndarray, words: int, temperature: float, random: np.random.Generator
    ) -> list[np.ndarray]:
        given, state, lengths = history.shape[1], None, np.full(len(history), words)
        for step in range(words):
            log_probs, state = self.following(history, state)
            chosen = np.argmax(log_probs + temperature * random.gumbel(size=log_probs.shape), 1)
            history = np.column_stack([history, chosen.astype(np.int32)])
            if self.reads_lines:
                lengths[(chosen == END) & (lengths == words)] = step
            if (lengths < words).all():
                break
        return [row[given : given + length] for row, length in zip(history, lengths, strict=True)]


def tokens_of_all(kind: Any, texts: Iterable[str], words: list[str], settings: Any) -> Tokens:
    """As arrays."""
    vocabulary = Vocabulary(words)
    graph = execution.traced(lambda batch: kind.tokens_of(batch, vocabulary, settings), TEXT)
    parts = [graph(as_tensor(batch)) for batch in chunks(texts)]
    return Tokens(*(np.concatenate(column) for column in zip(*parts, strict=True)))
