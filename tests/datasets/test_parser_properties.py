"""What is written in a format comes back, and no content gives an error other than the user's."""

import csv
import io
import json
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from wordzoo import datasets
from wordzoo.annotated import Tree
from wordzoo.datasets import paths, text_file
from wordzoo.errors import UserError
from wordzoo.vectors import read_vectors

quick = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
WORD = st.text("xyzé北'.-", max_size=5).map("q{}".format)
WORDS = st.lists(WORD, min_size=1, max_size=4)
LINE = st.text("ab é,;|'\"<&\x85\u2028", max_size=12).map("some {} words.".format)
LINES = st.lists(LINE, min_size=1, max_size=5)
PAIRS = st.lists(st.tuples(LINE, LINE), min_size=1, max_size=5)
SAVED = st.tuples(st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
PIECES = [
    *"\n\n\t\t,,; |\"'#:{}[]\r\x00é",
    "text",
    "label",
    "en",
    "de",
    "1",
    "2",
    "0.5",
    "a b",
    "__label__a",
    "_",
]
PIECES += [
    '{"text": "a"}',
    '"text":',
    "1\ta\t_\tX\t_\t_\t0\troot\n",
    "u\t\tp\t\t1\t\tx\n",
    "0-1",
    "sep=",
    "Total",
]
READERS = [
    *(datasets.read_examples, datasets.has_labels, datasets.read_pairs, datasets.read_tagged, read_vectors),
    *(datasets.read_dictionary, datasets.read_lexicon, datasets.read_concepts, datasets.read_word_tests),
    *(datasets.read_cooccurrences, datasets.read_links),
]


def saved(lines, form):
    end, encoding = form
    return "".join(line + end for line in lines).encode(encoding)


@settings(quick, max_examples=120)
@given(
    content=st.lists(st.sampled_from(PIECES), max_size=16).map("".join) | st.binary(max_size=12),
    name=st.sampled_from(["a.txt", "a.csv", "a.tsv", "a.json", "a.conllu"]),
)
@example(content="1-2 a b", name="a.conllu")
@example(content="1-" + "9" * 5000, name="a.txt")
@example(content="9" * 5000 + "\ta" * 9, name="a.conllu")
def test_any_content_is_read_or_refused(save, content, name):
    path = save(name, content)
    for read in READERS:
        with suppress(UserError):
            read(path)
    for stream in (datasets.read_texts, datasets.read_corpus, datasets.read_treebank):
        with suppress(UserError):
            list(stream(path))


@quick
@given(lines=LINES, form=SAVED, block=st.integers(1, 9))
def test_lines_do_not_depend_on_where_blocks_end(save, lines, form, block):
    path = save("a.txt", saved(lines, form))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_file, "BLOCK_BYTES", block)
        patch.setattr(paths, "PART_CHARACTERS", block)
        assert list(datasets.read_corpus(path)) == [row.text for row in datasets.read_texts(path)] == lines
    assert [row.text for row in datasets.read_texts(io.BytesIO(path.read_bytes()))] == lines


@quick
@given(texts=st.lists(st.text('a ,;"\n', max_size=6), max_size=20), wide=st.booleans())
def test_a_table_reads_the_same_in_parts(save, texts, wide):
    stream = io.StringIO()
    csv.writer(stream).writerows([text, "id"][: 1 + wide] for text in ["text", *["so good"] * 30, *texts])
    path = save("a.csv", stream.getvalue())
    whole = list(datasets.read_texts(path))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_file, "BLOCK_BYTES", 7)
        patch.setattr(paths, "PART_CHARACTERS", 40)
        patch.setattr(paths, "PART_ROWS", 3)
        assert list(datasets.read_texts(path)) == whole
    assert [row.text for row in whole[30:]] == [text.strip() for text in texts]


@quick
@given(rows=st.lists(st.tuples(LINE, WORD), min_size=1, max_size=5), form=SAVED)
def test_labelled_lines(save, rows, form):
    for name, lines in {
        "a.jsonl": [json.dumps({"text": text, "label": label}, ensure_ascii=False) for text, label in rows],
        "a.txt": [f"__label__{label} {text}" for text, label in rows],
    }.items():
        examples = datasets.read_examples(save(name, saved(lines, form)))
        assert list(zip(examples.texts, examples.labels, strict=True)) == [(a, (b,)) for a, b in rows]


@quick
@given(pairs=PAIRS, form=SAVED)
def test_pairs(save, pairs, form):
    sources, targets = map(list, zip(*pairs, strict=True))
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'
    for source in (
        (save("a.en", saved(sources, form)), save("a.de", saved(targets, form))),
        save("a.tsv", saved(map("\t".join, pairs), form)),
        save("a.tmx", saved(["<tmx>", *(unit.format(*map(escape, pair)) for pair in pairs), "</tmx>"], form)),
    ):
        found = datasets.read_pairs(source)[0]
        assert (found.sources, found.targets) == (sources, targets)


@quick
@given(sentences=st.lists(WORDS, min_size=1, max_size=3), form=SAVED)
def test_annotated_sentences(save, sentences, form):
    def file(name, line):
        rows = ([*(line.format(at + 1, word, at) for at, word in enumerate(own)), ""] for own in sentences)
        return save(name, saved((row for own in rows for row in own), form))

    treebank = file("a.conllu", "{0}\t{1}\t_\tX\t_\t_\t{2}\tdep\t_\t_")
    assert list(datasets.read_treebank(treebank)) == [
        Tree(words, list(range(len(words))), ["dep"] * len(words)) for words in sentences
    ]
    for path in (treebank, file("a.txt", "{1} NN O")):
        assert datasets.read_tagged(path).words == sentences


@quick
@given(
    rows=st.lists(st.tuples(WORD, WORD, st.floats(-10, 10)), min_size=1, max_size=5),
    separator=st.sampled_from("\t,;| "),
    form=SAVED,
)
def test_word_lists(save, rows, separator, form):
    pairs = [row[:2] for row in rows]
    (test,) = datasets.read_word_tests(
        save("a.txt", saved((separator.join(map(str, row)) for row in rows), form))
    )
    assert test.pairs == pairs
    assert test.scores == [row[2] for row in rows]
    assert datasets.read_dictionary(save("b.txt", saved(map(separator.join, pairs), form))) == pairs
