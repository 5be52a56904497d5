import unicodedata
from functools import cache

import made_up
import pytest
import tensorflow as tf
from hypothesis import example, given
from hypothesis import strategies as st

from wordzoo.text.paragraphs import sentences_of
from wordzoo.text.subwords import Subwords


@cache
def vocabulary(unit):
    return Subwords.learn(made_up.phrases(100).sources, unit, 400)


@pytest.mark.parametrize("unit", ["subword", "word", "character"])
@given(st.lists(st.text(st.characters(categories=("L", "N", "P", "Sc", "Sm")), min_size=1), max_size=4))
@example(["Zoë", "½", "²", "<unk>", "</s>", "<0x0A>", "😀", "北京", "ﬁ", "dogma"])
def test_unseen_names_and_symbols_come_back_as_written(unit, words):
    own, text = vocabulary(unit), unicodedata.normalize("NFC", " ".join(words))
    pieces = own.encode(tf.constant([text]))
    assert own.decode(pieces).numpy()[0].decode() == text
    assert not own.unwritable()[pieces.ids.numpy()].any()


@pytest.mark.parametrize(("unit", "pieces"), [("word", "▁dog ▁ r u n ."), ("character", "▁ d o g ▁ r u n .")])
def test_word_and_character_vocabularies(unit, pieces):
    own = vocabulary(unit)
    assert [own.pieces[piece] for piece in own.encode_all(["dog run."]).ids] == pieces.split()


def test_a_script_with_more_characters_than_pieces_gets_them_all():
    texts = ["".join(chr(0x4E00 + 20 * line + place) for place in range(20)) for line in range(40)]
    assert Subwords.learn(texts, "subword", 300).encode_all(texts).lengths.max() <= 21


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee paid 3.5 euros. ", '"Stop!" he said. ', "Why?"],
        ["Er kam am 3. Mai. ", "No. 5 won."],
        ["all lower case. ", "still cut."],
        ["这很好。", "真的！"],
    ],
)
def test_sentences_keep_their_spelling(sentences):
    found, lines = sentences_of(tf.constant(["", "".join(sentences), "Next"]))
    assert [sentence.decode() for sentence in found.numpy()] == [*sentences, "Next"]
    assert lines.numpy().tolist() == [1] * len(sentences) + [2]


@given(st.lists(st.text('aB1.!? "。…', max_size=12), min_size=1, max_size=3))
def test_cutting_loses_no_character(lines):
    found, owners = (part.numpy().tolist() for part in sentences_of(tf.constant(lines)))
    joined = [
        b"".join(part for part, owner in zip(found, owners, strict=True) if owner == row)
        for row in range(len(lines))
    ]
    assert [line.decode().strip() for line in joined] == [line.strip() for line in lines]
