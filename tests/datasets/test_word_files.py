import openpyxl
import pytest

from wordzoo.datasets import (
    ReadOptions,
    read_concepts,
    read_cooccurrences,
    read_dictionary,
    read_lexicon,
    read_word_tests,
)
from wordzoo.errors import UserError
from wordzoo.word_tests import Analogies, Similarities

SIMILAR = Similarities("pairs", [("Café", "bar"), ("cat", "7")], [7.5, 1.0])


@pytest.mark.parametrize(
    "content",
    [
        "Café\tbar\t7.5\ncat\t7\t1\n",
        "Café  bar 7,5\r\n\r\ncat 7 1,0\r\n",
        "# Word 1\tWord 2\tHuman (mean)\nCafé\tbar\t7.5\n# more\ncat\t7\t1\n",
        "My pairs\n\nWord 1;Word 2;Score\nCafé;bar;7,5\n;;\ncat;7;1\n".encode("cp1252"),
        ',0,1,2\n0,"Café",bar,7.5\n1,cat,7,1\n',
        "word1\tword2\tPOS\tSimLex999\tconc\nCafé\tbar\tN\t7.5\t3\ncat\t7\tN\t1\t2\n",
        "Café, bar, 7.5\ncat, 7, 1\n",
    ],
)
def test_similarities(save, content):
    assert read_word_tests(save("pairs.txt", content)) == [SIMILAR]


def test_similarities_in_other_formats(save, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Title"], [None, "a", "b", "score"], [None, "Café", "bar", 7.5], [None, "cat", 7, 1]):
        book.active.append(row)
    book.save(tmp_path / "pairs.xlsx")
    save("pairs.jsonl", '{"score": 7.5, "a": "Café", "b": "bar"}\n{"score": 1, "a": "cat", "b": "7"}')
    assert read_word_tests(tmp_path) == [SIMILAR, SIMILAR]


@pytest.mark.parametrize("separator", " \t,")
def test_analogies(save, separator):
    content = ": two words\nA B C D\n\n:numbers\none 1 two 2\n".replace(" ", separator)
    questions = [("A", "B", "C", "D"), ("one", "1", "two", "2")]
    assert read_word_tests(save("q.txt", content)) == [Analogies("q", questions, ["two words", "numbers"])]
    assert read_word_tests(save("q.txt", separator.join("ABCD"))) == [Analogies("q", questions[:1], ["q"])]


def test_words_in_context(save):
    row = '1\tbank\tn\tshore\tn\t" A <b> bank </b> , then\t<b> Shore </b> birds "\t6.5\t6\t7\n'
    contexts = [(('" A', ", then"), ("", 'birds "'))]
    assert read_word_tests(save("a.txt", row)) == [Similarities("a", [("bank", "shore")], [6.5], contexts)]


@pytest.mark.parametrize(
    ("reader", "content", "message"),
    [
        (read_word_tests, "a b 1\nc d high\n", "Line 2 .* two words and a number"),
        (read_word_tests, "a b 1\nc d 2\nice cream e 3\n", "Line 3 .* 3 fields"),
        (read_word_tests, ": s\na b c d\na b c\n", "Line 3 .* four words"),
        (read_word_tests, "a,b,7,5\nc,d,3,2\n", "columns 3, 4: choose one with --label_column"),
        (read_word_tests, "", "no rows"),
        (read_word_tests, "x,y,score\na,b,n/a\nc,d,1\n", "Line 2 .* two words and a number"),
        (read_word_tests, "x,y,score\na,b,\nc,d,1\n", "Line 2 .* two words and a number"),
        (read_dictionary, 'cat,Katze\n"a\nb",c\n', "Line 2 .* unclosed"),
        (read_cooccurrences, "a;b;3\nc;d;1.200\n", "1.200 on line 2 .* thousands"),
        (read_cooccurrences, "a;b;1,234\n", "1,234 on line 1 .* thousands"),
        (read_cooccurrences, "a;b;-1\n", "negative"),
        (read_concepts, "tiny dog 0.1\nold car 0.2\n", "Cannot tell the words"),
        (read_dictionary, "cat Katze\nice cream Eis\n", "Line 2 .* two words"),
        (read_dictionary, "cat\ndog\n", "Line 1 .* a word and its translation"),
        (read_lexicon, "cat\ndog\n", "has a neighbour"),
    ],
)
def test_files_in_doubt(save, reader, content, message):
    with pytest.raises(UserError, match=message):
        reader(save("a.txt", content))


def test_lexicons(save):
    expected = {"big": ["large", "huge", "1,000"], '"': ["quote"], "lone": []}
    assert read_lexicon(save("a.txt", 'big large huge\n" quote\n\nlone\nbig huge 1,000\n')) == expected
    assert read_lexicon(expected) == expected
    phrases = {"ice cream": ["gelato", "frozen yogurt"], "cat": ["kitten"]}
    for separator in "\t,;":
        content = "Word|Synonyms\nice cream|gelato|frozen yogurt\ncat|kitten|\n".replace("|", separator)
        assert read_lexicon(save("a.csv", content)) == phrases


@pytest.mark.parametrize(
    "content",
    [
        "to zu\nhouse Haus\nhouse Gebäude\n",
        "en de\nto zu\nhouse Haus\nhouse Gebäude\n",
        "to\tzu\n\nhouse\tHaus\nhouse\tGebäude",
        "My word list\nEnglish, German\nto, zu\nhouse, Haus\nhouse, Gebäude\n",
        "target;source;note\nzu;to;x\nHaus;house\nGebäude;house\n",
    ],
)
def test_dictionaries(save, content):
    pairs = [("to", "zu"), ("house", "Haus"), ("house", "Gebäude")]
    assert read_dictionary(save("a.txt", content)) == pairs
    assert read_dictionary(pairs) == read_dictionary({"to": "zu", "house": ["Haus", "Gebäude"]}) == pairs


def test_concepts_and_their_counts(save):
    expected = {"tiny dog": 0.125, "old car": -1.0}
    for content in (
        "tiny_dog,0.125\nold_car,-1",
        "0.125,tiny_dog\n\u22121,old_car\n-0.875,Total",
        "ANP;score\ntiny dog;0,125\nold car;-1",
        "tiny_dog 0,125\nold_car -1",
    ):
        assert read_concepts(save("a.csv", content)) == expected
    path = save("a.csv", "x,y,photos,users\ntiny_dog,old car,3,2\n")
    assert read_cooccurrences(path, ReadOptions(label_column=("users",))) == [("tiny dog", "old car", 2.0)]
