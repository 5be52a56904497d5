"""Texts in several languages. A text travels with its language as a mark in front; a word as in `fr:chat`."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import tensorflow as tf

from wordzoo import segments
from wordzoo.errors import UserError
from wordzoo.refusals import checked
from wordzoo.text.tokenizer import Words
from wordzoo.text.vocabulary import Vocabulary

LANGUAGE = tf.TensorSpec([None], tf.string, "language")
Languages = (
    str | Sequence[str | None] | None
)  # one for all texts, or one each; where none is given, it is guessed

_MARK = "\x1e\x1f"
_UNKNOWN_RANK = 1e7


def one_each(languages: Languages, count: int) -> list[str]:
    """Blank where none is given."""
    each = [languages] * count if languages is None or isinstance(languages, str) else list(languages)
    if len(each) != count:
        raise UserError(f"There are {len(each)} languages for {count} texts; give one, or one for each.")
    return [str(language or "") for language in each]


def repeats(sizes: Iterable[int], power: float) -> list[int]:
    """How often an epoch reads each language's data, so that its share is about as size ** power."""
    sizes = list(sizes)
    return [max(round((max(sizes) / max(size, 1)) ** (1 - power)), 1) for size in sizes]


def marked(texts: Sequence[str], languages: Languages, known: Sequence[str]) -> list[str]:
    """The texts as a model that knows those languages takes them. With none, they stay as they are."""
    if not known:
        return list(texts)
    each = one_each(languages, len(texts))
    codes = {given: known_code(given, known) if given else "" for given in set(each)}
    return [f"{codes[language]}{_MARK}{text}" for language, text in zip(each, texts, strict=True)]


def known_code(language: str, known: Sequence[str]) -> str:
    """`FR` and `fr-CA` are `fr`."""
    tag = str(language).strip().lower().replace("_", "-")
    for code in (code for code in (tag, tag.partition("-")[0]) if code in known):
        return code
    raise UserError(f"The model has no language '{language}'; it has {', '.join(known) or 'none by name'}.")


def mark_of(text: str) -> tuple[str, str]:
    """The language and the text."""
    language, mark, rest = text.partition(_MARK)
    return (language, rest) if mark else ("", text)


def with_marks(texts: tf.Tensor, languages: tf.Tensor) -> tf.Tensor:
    return tf.strings.join([languages, texts], _MARK)


def without_marks(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The texts and their languages; "" where there is no mark."""
    pieces = tf.raw_ops.StringSplitV2(input=texts, sep=_MARK, maxsplit=1)
    counts = segments.counts(tf.cast(pieces.indices[:, 0], tf.int32), tf.size(texts))
    ends = tf.cumsum(counts)
    return tf.gather(pieces.values, ends - 1), tf.where(
        counts > 1, tf.gather(pieces.values, ends - counts), ""
    )


class LanguageVocabulary(Vocabulary):
    """Its words stand together by language, the commonest first."""

    def __init__(self, words: Sequence[str], folds: bool = False) -> None:
        super().__init__(words, folds)
        runs = [
            (language, len(list(run))) for language, run in groupby(word.partition(":")[0] for word in words)
        ]
        self.languages, self._sizes = tuple(language for language, _ in runs), [size for _, size in runs]

    def ids_in(self, language: str) -> range:
        first = 1 + sum(self._sizes[: self.languages.index(language)])
        return range(first, first + self._sizes[self.languages.index(language)])

    def resolve(self, words: Words) -> tuple[tf.Tensor, tf.Tensor]:
        """The ids, and each text's language by number. A word that it lacks is taken from another."""
        count, text, names = tf.size(words.lengths), segments.ids(words.lengths), tf.constant(self.languages)
        ids = tf.stack([self.table.lookup(f"{language}:" + words.tokens) for language in self.languages], 1)
        ranks = tf.cast(ids - [self.ids_in(language).start - 1 for language in self.languages], tf.float32)
        surprise = segments.total(
            tf.math.log(tf.where(ids > 0, ranks, _UNKNOWN_RANK)), text, count
        )  # Zipf's law
        given = tf.fill([count], "") if words.languages is None else tf.strings.lower(words.languages)
        named = tf.equal(given[:, None], names)
        message = f"Unknown language; the model has {', '.join(self.languages)}."
        named = checked(named, tf.reduce_any(named, 1) | tf.equal(given, ""), message)
        language = tf.argmin(tf.where(named, -1.0, surprise), 1, tf.int32)
        own = tf.gather(ids, tf.gather(language, text), batch_dims=1)
        return tf.where(own > 0, own, tf.reduce_max(ids, 1)), language

    def lookup(self, words: Words) -> tf.Tensor:
        return self.resolve(words)[0]
