from collections import Counter

import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from wordzoo.text.ngrams import character_ngrams, word_ngrams
from wordzoo.text.sentences import MAX_WORDS, split_sentences
from wordzoo.text.tokenizer import as_tensor, tokenize, tokenize_with_offsets

PIECES = [
    "Dr.",
    "e.g.",
    "3.5",
    "<br />",
    "\n",
    " ",
    "a",
    "É",
    "’s",
    "…",
    "好",
    "\u00a0",
    "\u00ad",
    "½",
    ".",
    '"',
    "\x1f",
]
TEXTS = st.lists(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join), max_size=4
)


def tokens(text):
    return [token.decode() for token in tokenize(as_tensor([text])).tokens.numpy()]


def sentences(text):
    words, starts, ends = tokenize_with_offsets(as_tensor([text]))
    lengths = split_sentences(words).lengths.numpy()
    return [
        text[starts[end - length] : ends[end - 1]]
        for length, end in zip(lengths, lengths.cumsum(), strict=True)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It DOESN’T work, Dr. Öz!", ["it", "doesn", "'t", "work", ",", "dr.", "öz", "!"]),
        ("ÉCOLE Straße ПРИВЕТ", ["école", "strasse", "привет"]),
        ("cafe\u0301 café", ["café", "café"]),
        ("1,000.50 l'homme", ["1,000.50", "l", "'", "homme"]),
        ("我爱TensorFlow。です", ["我", "爱", "tensorflow", "。", "で", "す"]),
        ("กินข้าว", ["กิ", "น", "ข้", "า", "ว"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("a\u00a0b\u3000c soft\u00adly", ["a", "b", "c", "softly"]),
        ("good😀<BR>bad\r\n\r\nend", ["good", "😀", "¶", "bad", "¶", "end"]),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Wu paid 3.5 euros, e.g. in the U.S. today.", " ", "J. K. Lee left!?", " ", "Why"],
        ["One<br /><br />", "", "Two\n\n", "", "Three\nstill three"],
        ["很好。", "", "「真的！」", "", "是吗？"],
        ['He said "go."', " ", '"Now," she said (twice.)', " ", "Wait...", "", "Fine"],
    ],
)
def test_sentences(expected):
    assert sentences("".join(expected)) == expected[::2]


def test_a_very_long_sentence_is_continued_and_not_cut():
    lengths, counts = split_sentences(tokenize(as_tensor(["word " * (2 * MAX_WORDS + 1), "", "Hi."])))
    assert (lengths.numpy().tolist(), counts.numpy().tolist()) == ([MAX_WORDS, MAX_WORDS, 1, 2], [3, 0, 1])


@given(TEXTS)
def test_offsets_give_the_same_words_in_order_and_sentences_lose_none(texts):
    words, (same, starts, ends) = tokenize(as_tensor(texts)), tokenize_with_offsets(as_tensor(texts))
    assert same.lengths.numpy().tolist() == words.lengths.numpy().tolist()
    assert same.tokens.numpy().tolist() == [token.replace(b"\x1f", b"\x1e") for token in words.tokens.numpy()]
    lengths, counts = split_sentences(words)
    by_text = tf.RaggedTensor.from_row_lengths(lengths, counts).to_list()
    assert [sum(own) for own in by_text] == words.lengths.numpy().tolist()
    assert by_text == [
        split_sentences(tokenize(as_tensor([text]))).lengths.numpy().tolist() for text in texts
    ]
    spans = tf.RaggedTensor.from_row_lengths(tf.stack([starts, ends], 1), words.lengths).to_list()
    for text, own in zip(texts, spans, strict=True):
        assert own == sorted(own) and all(0 <= start < end <= len(text) for start, end in own)


@given(st.lists(st.binary(max_size=12) | st.sampled_from(PIECES).map(str.encode), max_size=4))
def test_any_bytes_give_the_same_words_alone_and_in_a_batch(texts):
    words = tokenize(as_tensor(texts))
    alone = [tokenize(as_tensor([text])).tokens.numpy().tolist() for text in texts]
    assert tf.RaggedTensor.from_row_lengths(words.tokens, words.lengths).to_list() == alone
    assert all(token.split() == [token] for own in alone for token in own)


@given(st.text(st.characters(min_codepoint=32, max_codepoint=126, exclude_characters="<"), max_size=30))
def test_words_keep_every_visible_character_in_order(text):
    assert "".join(tokens(text)) == text.lower().replace(" ", "")


def test_ngram_keys_are_equal_just_where_the_ngrams_are():
    texts = ["a b a b c", "b a", "", "a a a"]
    grams = [
        tuple(words[start : start + size])
        for size in (1, 2, 3)
        for words in map(str.split, texts)
        for start in range(len(words) - size + 1)
    ]
    keys = word_ngrams(tokenize(as_tensor(texts)), 3).keys.numpy().tolist()
    assert len(set(zip(grams, keys, strict=True))) == len(set(grams)) == len(set(keys))
    found = character_ngrams(tokenize(as_tensor(["ab äb"])), 3)
    assert Counter(found.first.numpy().tolist()) == {0: 5, 1: 5}
    assert len(set(found.keys.numpy().tolist())) == 9  # they share only "b "
