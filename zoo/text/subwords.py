"""An open vocabulary that gives its text back: SentencePiece, with bytes for characters that it lacks."""

import base64
import hashlib
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import sentencepiece
import tensorflow as tf
import tensorflow_text

from wordzoo import segments
from wordzoo.text.tokenizer import UNSPACED_SCRIPTS, as_tensor, chunks

UNKNOWN, START, END = 0, 1, 2
SPACE = "▁"

_BYTES = 256
_LEAST_MERGES = 16
# A piece that opens a word: after a space, or in a script without spaces, whose first bytes are E3 to E9.
_OPENS_WORD = rf"(?s)(?:{SPACE}|[{UNSPACED_SCRIPTS}]|<0xE[3-9]>).*"


class Pieces(NamedTuple):
    """Sentences as flat ids."""

    ids: tf.Tensor  # int32 [pieces]
    lengths: tf.Tensor  # int32 [sentences]

    @classmethod
    def from_padded(cls, ids: tf.Tensor, lengths: tf.Tensor) -> "Pieces":
        return cls(tf.gather_nd(ids, tf.where(tf.sequence_mask(lengths, tf.shape(ids)[1]))), lengths)

    def padded(self, steps: tf.Tensor) -> tf.Tensor:
        """[sentences, steps], filled with END."""
        mask = tf.sequence_mask(self.lengths, steps)
        return tf.ensure_shape(
            tf.scatter_nd(tf.where(mask), self.ids - END, tf.shape(mask, tf.int64)) + END, [None, None]
        )

    def take(self, rows: tf.Tensor) -> "Pieces":
        lengths = tf.gather(self.lengths, rows)
        starts = tf.gather(tf.cumsum(self.lengths, exclusive=True), rows)
        return Pieces(tf.gather(self.ids, segments.positions(starts, lengths)), lengths)

    def ended(self) -> "Pieces":
        """With END after each sentence."""
        return Pieces.from_padded(self.padded(tf.reduce_max(self.lengths) + 1), self.lengths + 1)


def cleaned(texts: tf.Tensor) -> tf.Tensor:
    """Valid, composed Unicode, with a plain space for every other space and control character."""
    valid = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8")
    return tf.strings.regex_replace(
        tensorflow_text.normalize_utf8(valid, "NFC"), r"[\p{Cc}\pZ\x{feff}]+", " "
    )


class Subwords:
    """`model` is a SentencePiece model in base 64."""

    def __init__(self, model: str) -> None:
        self.model, proto = model, base64.b64decode(model)
        # `tf.saved_model.load` takes resources of one name for the same one.
        name = f"subwords_{hashlib.sha256(proto).hexdigest()[:16]}"
        self._tokenizer = tensorflow_text.SentencepieceTokenizer(proto, name=name)
        processor = sentencepiece.SentencePieceProcessor(model_proto=proto)
        self.pieces: list[str] = processor.id_to_piece(list(range(len(processor))))
        self._tags = {piece for at, piece in enumerate(self.pieces) if at > END and processor.is_control(at)}
        self.space = processor.piece_to_id(SPACE)
        self.resource = self._tokenizer._model_resource

    def __len__(self) -> int:
        return len(self.pieces)

    @classmethod
    def learn(cls, texts: Sequence[str], unit: str, size: int, tags: Iterable[str] = ()) -> "Subwords":
        """About `size` pieces: fewer if the texts have no more, and more if their characters need it.

        `tags` are further pieces, which no text is spelt with.
        """
        tags = list(tags)
        lines = [line.decode() for line in cleaned(as_tensor(texts)).numpy().tolist()]
        characters = Counter(chain.from_iterable(lines))
        fixed = END + 1 + len(tags) + _BYTES + len(characters) + 1
        size = max(size, fixed + _LEAST_MERGES)
        words: list[str] = []
        if unit == "word":  # GNMT's mixed model: whole frequent words, and the others spelt out
            counts = Counter(word for line in lines for word in re.findall(r" ?\w{2,}| \w", f" {line}"))
            words = [
                word.replace(" ", SPACE) for word, count in counts.most_common(size - fixed) if count > 1
            ]
            # The trainer does not count the characters inside those words, so it is shown them apart.
            lines = [
                f".{character} ." for character, count in characters.items() for _ in range(min(count, 2))
            ]
        sentencepiece.set_min_log_level(2)
        # `cleaned` does the normalising. With no rule, tensorflow-text would print a notice at each load.
        normalizer = sentencepiece.SentencePieceNormalizer(
            norm_map=[("\t", " ")],
            add_dummy_prefix=True,
            escape_whitespaces=True,
            remove_extra_whitespaces=True,
        )
        written = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=written,
            model_type="bpe" if unit == "subword" else "char",
            vocab_size=size,
            user_defined_symbols=words,
            control_symbols=tags,
            hard_vocab_limit=False,
            byte_fallback=True,
            character_coverage=0.9999,
            normalizer=normalizer,
            max_sentence_length=1 << 16,
        )
        return cls(base64.b64encode(written.getvalue()).decode())

    def unwritable(self) -> np.ndarray:
        """bool [pieces]: those that no cleaned text has."""
        never = {"<unk>", "<s>", *self._tags, *(f"<0x{byte:02X}>" for byte in [*range(0x21), 0x7F])}
        return np.array([piece in never for piece in self.pieces])

    def encode(self, texts: tf.Tensor) -> Pieces:
        ids = self._tokenizer.tokenize(cleaned(texts))
        return Pieces(ids.flat_values, tf.cast(ids.row_lengths(), tf.int32))

    def encode_all(self, texts: Iterable[str], encode: Callable[[tf.Tensor], Pieces] | None = None) -> Pieces:
        """`encode`, or another form of it, for at least one Python string, as arrays."""
        tensors = map(encode or self.encode, map(as_tensor, chunks(texts)))
        return Pieces(*map(np.concatenate, zip(*tensors, strict=True)))

    def decode(self, pieces: Pieces) -> tf.Tensor:
        ragged = tf.RaggedTensor.from_row_lengths(
            pieces.ids, tf.cast(pieces.lengths, tf.int64), validate=False
        )
        return tf.ensure_shape(tf.strings.strip(cleaned(self._tokenizer.detokenize(ragged))), [None])

    def word_starts(self, pieces: Pieces) -> tf.Tensor:
        """bool [pieces]: where a word opens. A lone space belongs to the piece after it."""
        opens = tf.strings.regex_full_match(self._tokenizer.id_to_string(pieces.ids), _OPENS_WORD)
        first = tf.equal(segments.steps(pieces.lengths, segments.ids(pieces.lengths)), 0)
        return first | (opens & tf.not_equal(tf.roll(pieces.ids, 1, 0), self.space))
