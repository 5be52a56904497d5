import gzip
import io
import zipfile
from dataclasses import replace

import pytest

from wordzoo.annotated import Tagged, Tree
from wordzoo.datasets import (
    read_concepts,
    read_corpus,
    read_dictionary,
    read_document_ids,
    read_examples,
    read_links,
    read_pairs,
    read_tagged,
    read_texts,
    read_treebank,
    read_word_tests,
    splits_of,
)
from wordzoo.errors import UserError
from wordzoo.word_tests import Analogies, Similarities


def zip_of(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_running_text(save, local):
    for stem in ("train", "valid", "test"):
        save(f"ptb/ptb.{stem}.txt", f" {stem} <unk> \n b \n a \n")
    corpus = read_corpus("ptb", local, "validation")
    assert (list(corpus), corpus.running) == (["valid <unk>", "b", "a"], True)
    assert next(read_texts("ptb", local)).text == "test <unk>"


def test_imdb_adds_its_unlabelled_reviews(save, local):
    for name in ("train/pos/1_9", "test/neg/0_2", "train/unsup/0_0"):
        save(f"imdb/aclImdb/{name}.txt", name)
    assert list(read_corpus("imdb", local)) == ["train/pos/1_9", "train/unsup/0_0"]
    assert list(read_corpus("imdb", local, "test")) == ["test/neg/0_2"]


def test_annotated_sets(save, local):
    words = b"1\tIl\t_\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tdort\t_\tVERB\t_\t_\t0\troot\t_\t_\n"
    for stem in ("train", "dev", "test"):
        save(f"ud/UD_French-Sequoia/fr_sequoia-ud-{stem}.conllu.gz", gzip.compress(words))
    assert read_treebank("ud/fr", local) == [Tree(["Il", "dort"], [2, 0], ["nsubj", "root"])]
    assert read_tagged("ud/fr", local) == Tagged([["Il", "dort"]], [["PRON", "VERB"]])
    assert list(read_corpus("ud/fr", local)) == ["Il dort"]
    save("universal_ner/de_pud-ud-test.iob2", "# text = Ulm\n1\tUlm\tB-LOC\t-\t-\n")
    assert read_tagged("universal_ner/de", local, "test") == Tagged([["Ulm"]], [["B-LOC"]])


def test_word_tests(save, local):
    from wordzoo.datasets.builders.words import WordzooWordsim

    save("analogy/questions-words.txt", ": s\nA b c d\n")
    assert read_word_tests("analogy", local) == [Analogies("analogy", [("A", "b", "c", "d")], ["s"])]
    for path in WordzooWordsim.file_names.values():
        save(path, "a\tb\t2.714285714\r\n")
    tests = read_word_tests("wordsim", local)
    assert (len(tests), tests[0]) == (13, Similarities("EN-MC-30", [("a", "b")], [2.714285714]))
    path = save("scws/ratings.txt", "1\ta\tn\tb\tn\tx <b> a </b> y\t<b> b </b> z\t1.1\t1\n")
    assert read_word_tests("scws", local) == [replace(read_word_tests(path)[0], name="scws")]


def test_word_lists(save, local):
    for stem in ("train.freq.5k", "test.freq.2k"):
        save(f"xling_bli/yacle.{stem}.en-fr.tsv", "cat\tchat\n")
    assert read_dictionary("bli/en-fr", local) == [("cat", "chat")]
    assert read_dictionary("bli", replace(local, language="fr"), "test") == [("chat", "cat")]
    save("mvso/mvso_sentiment/german.csv", "alter_hund,-0.068\n")
    assert read_concepts("mvso/de", local) == {"alter hund": -0.068}


def test_links_follow_the_pairs(save, local):
    save("comtrans/alignment-de-en.txt", "\nlost\n\n" + "a b\nc\n1-0\n" * 3)
    assert len(read_pairs("comtrans/de-en", local)[0]) == 1
    assert (read_links("comtrans/de-en", local), read_links("comtrans/en-de", local)) == (
        [[(1, 0)]],
        [[(0, 1)]],
    )


def test_ntrex(save, local):
    save("ntrex128/newstest2019-src.eng.txt", "one\r\ntwo\r\n")
    save("ntrex128/newstest2019-ref.deu.txt", "eins\r\nzwei\r\n")
    save("ntrex128/DOCUMENT_IDS.tsv", "a.1\r\nb.2\r\n")
    assert read_pairs("ntrex/de-en", local, "test")[0].targets == ["one", "two"]
    assert read_document_ids("ntrex/de-en", local, "test") == ["a.1", "b.2"]
    assert list(read_corpus("ntrex/de-en", local, "test")) == ["eins", "zwei"]
    for name in ("ntrex", "ntrex/de-en"):
        assert list(read_corpus(name, replace(local, language="en"), "test")) == ["one", "two"]
    with pytest.raises(UserError, match="have no links"):
        read_links("ntrex/de-en", local, "test")


def test_labelled_sets_keep_their_language(save, local):
    item = "<item><rating>{}.0</rating><text>Gut &amp; neu</text><summary>Ja</summary></item>"
    reviews = f"<items>{item.format(4)}{item.format(2)}</items>"
    save("webis_cls10/a.zip", zip_of({f"all/de/dvd/{split}.review": reviews for split in ("train", "test")}))
    examples = read_examples("cls10/de-dvd", local)
    assert (examples.texts[0], examples.labels) == ("Ja\n\nGut & neu", [("positive",), ("negative",)])
    for stem in ("dev", "test"):
        save(
            f"masakhanews/fra/{stem}.tsv", 'category\theadline\ttext\turl\nsports\tBut\t"Un\ndeux"\t/sports\n'
        )
    (row,) = read_texts("masakhanews/fr", local, keep=["language", "label"])
    assert (row.text, row.kept) == ("But\n\nUn\ndeux", {"language": "fr", "label": "sports"})


def test_rcv(save, local, caplog):
    def article(number, language="de", topics=("C15", "CCAT")):
        codes = "".join(f'<code code="{topic}"/>' for topic in topics)
        return (
            f'<?xml version="1.0" encoding="iso-8859-1"?><newsitem itemid="{number}" xml:lang="{language}">'
            f"<headline>Nr {number}</headline><text><p>Börse</p><p>fällt</p></text>"
            f'<metadata><codes class="bip:topics:1.0">{codes}</codes></metadata></newsitem>'
        ).encode("latin-1")

    day = zip_of({f"{number}newsML.xml": article(number) for number in range(40)})
    save("rcv/disc.zip", zip_of({"19960820.zip": day}))
    others = [article(0), article(40), article(41, "en"), article(42, topics=("CCAT", "MCAT")), b"<cut"]
    for number, content in enumerate(others):
        save(f"rcv/loose/{number}.xml", content)
    splits = [read_examples("rcv/de", local, split) for split in splits_of("rcv/de")]
    assert sorted(text for split in splits for text in split.texts) == sorted(
        f"Nr {number}\n\nBörse\n\nfällt" for number in range(41)
    )
    assert set(splits[0].labels) == {("CCAT",)}
    assert "Skipped 1 file(s)" in caplog.text


@pytest.mark.parametrize(
    ("reader", "name", "message"),
    [
        (read_examples, "ptb", "holds running text, not labelled texts"),
        (read_examples, "bli/en-de", "holds word translations"),
        (read_examples, "cls10", "choose one, as in cls10/en-books"),
        (read_examples, "cls10/ja-books", "there are cls10/en-books"),
        (read_pairs, "ud/en", "not a translation set"),
        (read_corpus, "wordsim", "holds tests of word vectors"),
        (read_texts, "analogy", "holds tests of word vectors"),
        (read_treebank, "universal_ner/en", "holds tagged words, not dependency trees"),
        (read_treebank, "ud", "there are ud/en, ud/fr"),
        (read_tagged, "imdb", "not tagged words"),
        (read_word_tests, "ptb", "not tests of word vectors"),
        (read_dictionary, "multi30k/en-de", "not word translations"),
        (read_concepts, "mr", "not concepts"),
    ],
)
def test_a_set_for_another_job_is_named(reader, name, message):
    with pytest.raises(UserError, match=message):
        reader(name)
