import gzip

import pytest

from wordzoo.annotated import Tagged, Tree
from wordzoo.datasets import ReadOptions, read_corpus, read_links, read_tagged, read_treebank
from wordzoo.errors import UserError

CONLLU = """# text = du 500 000
1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\tADP\tP\t_\t3\tcase\t_\t_
2\tle\tle\tDET\tD\t_\t3\tdet\t_\t_
2.1\tgone\t_\tVERB\t_\t_\t_\t_\t_\t_
3\t500 000\t_\tNUM\tN\t_\t0\troot\t_\t_

1\t#\t_\tSYM\tS\t_\t0\troot\t_\t_
"""
TREES = [Tree(["de", "le", "500 000"], [3, 3, 0], ["case", "det", "root"]), Tree(["#"], [0], ["root"])]
TAGGED = Tagged([["Zoë", "sang"], ["#", "1"]], [["B-PER", "O"], ["O", "O"]])


@pytest.mark.parametrize(
    "content",
    [
        CONLLU,
        CONLLU.replace("\n\n", "\n"),
        CONLLU.replace("\n", "\r\n\r\n"),
        gzip.compress(CONLLU.encode("utf-16")),
    ],
)
def test_trees(save, content):
    path = save("bank/a.conllu", content)
    save("bank/LICENSE.txt", "Free to use.")
    trees = read_treebank(path.parent)
    assert list(trees) == list(trees) == TREES
    assert list(read_treebank(f"{path},{path}")) == TREES * 2
    assert list(read_corpus(path)) == ["de le 500 000", "#"]
    assert read_tagged(path).tags == [["ADP", "DET", "NUM"], ["SYM"]]
    chosen = read_tagged(path, ReadOptions(text_column=("LEMMA",), label_column=("5",)))
    assert (chosen.words[0], chosen.tags[0]) == (["de", "le", "_"], ["P", "D", "N"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CONLLU.replace("\t3\t", "\t_\t"), "Line 3 .* has no head"),
        (CONLLU.replace("\t3\t", "\t9\t"), "Line 3 .* head 9"),
        (CONLLU.replace("\n2\t", "\n5\t"), "Line 4 .* word 2 is due"),
        ("Just some prose.\n", "Line 1 .* not a CoNLL word"),
        ("", "no sentences"),
    ],
)
def test_broken_treebanks(save, content, message):
    with pytest.raises(UserError, match=message):
        read_treebank(save("a.conllu", content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "-DOCSTART- -X- O\n\nZoë NNP B-PER\nsang VBD O\n\n\n# SYM O\n1 CD O"),
        ("a.tsv", "Token\tNER\n# sent_id = 1\nZoë\tB-PER\nsang\tO\n\t\n#\tO\n1\tO\n"),
        ("a.iob2", "# text = x\n1\tZoë\tB-PER\t-\tme\n2\tsang\tO\t-\t-\n\n1\t#\tO\t-\t-\n2\t1\tO\t-\t-\n"),
        ("a.txt", "Zoë;B-PER\nsang;O\n;\n#;O\n1;O\n"),
        ("a.csv", "Sentence #,Word,Tag,POS\nS1,Zoë,B-PER,N\n,sang,O,V\nS2,#,O,S\n,1,O,C\n"),
    ],
)
def test_tagged_words(save, name, content):
    tagged = read_tagged(save(name, content))
    assert tagged == TAGGED
    assert (len(tagged), tagged.take([1]).texts) == (2, ["# 1"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a O\nb\nc O\n", "Line 2 .* 1 field"),
        ("a O\n" * 1001, "no sentence ends"),
        ("one\ntwo\n", "no line with both"),
        ("1\ta\t_\t_\t_\t_\t0\troot\t_\t_\n", "Column 4 .* no tags"),
    ],
    ids=range(4),
)
def test_broken_tags(save, content, message):
    with pytest.raises(UserError, match=message):
        read_tagged(save("a.txt", content))


def test_links(save):
    assert read_links(save("a.align", "\ufeff1-0 0-2 \r\n\r\n0-0\r\n\r\n")) == [
        [(1, 0), (0, 2)],
        [],
        [(0, 0)],
        [],
    ]
    with pytest.raises(UserError, match=r"Line 2 .* '1p2'"):
        read_links(save("a.align", "0-0\n1p2\n"))
