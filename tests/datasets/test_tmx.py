import gzip

import pytest

from wordzoo.datasets import ReadOptions, is_parallel, read_examples, read_pairs, read_texts
from wordzoo.errors import UserError
from wordzoo.pairs import Pairs

DOCTYPE = '<!DOCTYPE tmx SYSTEM "tmx14.dtd">'


def tmx(*units, source="en-US", opening=DOCTYPE):
    body = "\n".join(
        "<tu><note>no text</note>"
        + "".join(f'<tuv xml:lang="{tag}">\n <seg>{text}</seg></tuv>' for tag, text in unit.items())
        + "</tu>"
        for unit in units
    )
    return f'{opening}<tmx version="1.4"><header srclang="{source}"/><body>{body}</body></tmx>'


def read(path, **options):
    return read_pairs(path, ReadOptions(**options))[0]


PLAIN = tmx({"de-DE": "Grüße", "EN-us": "Regards"}, {"en-GB": "Tea &amp; cake", "de": "Tee &#38; Kuchen"})
EXPECTED = Pairs(["Regards", "Tea & cake"], ["Grüße", "Tee & Kuchen"], ("en", "de"))


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("xml:lang", "lang"),
        PLAIN.encode("utf-16"),
        ('<?xml version="1.0" encoding="windows-1252"?>' + PLAIN).encode("cp1252"),
        gzip.compress(PLAIN.encode()),
    ],
    ids=range(5),
)
def test_direction_comes_from_the_header_and_regions_merge(save, content):
    assert read(save("memory.tmx", content)) == EXPECTED


def test_a_memory_among_the_other_readers(save):
    path = save("memory.TMX.gz", gzip.compress(PLAIN.encode()))
    assert is_parallel(path)
    options = read_pairs(path, ReadOptions(target_language="en"))[1]
    assert (options.text_column, options.label_column) == (("de",), ("en",))
    assert [row.text for row in read_texts(path)] == EXPECTED.sources
    with pytest.raises(UserError, match="holds translations"):
        read_examples(path)


def test_a_wrongly_declared_encoding_can_be_named(save):
    path = save("memory.tmx", '<?xml version="1.0" encoding="UTF-16"?>' + PLAIN)
    with pytest.raises(UserError, match="--encoding"):
        read(path)
    assert read(path, encoding="utf-8") == EXPECTED


def test_markup_codes_are_left_out(save):
    marked = (
        '<it pos="end">&lt;/i></it>Press <bpt i="1">&lt;b></bpt><hi>the <ph>{0}<sub>a tip</sub></ph>red</hi>'
        '<ept i="1">&lt;/b></ept> key<ph/>'
    )
    assert read(save("memory.tmx", tmx({"en": marked, "de": "Rot"}))).sources == ["Press the red key"]


def test_more_than_two_languages(save, caplog):
    path = save("memory.tmx", tmx({"en": "one", "de": "eins", "gsw": "äis"}, {"en": "two", "de": "zwei"}))
    with pytest.raises(UserError, match=r"target of .* languages de, gsw: choose with --target_language"):
        read(path)
    assert read(path, target_language="de").targets == ["eins", "zwei"]
    assert read(path, language="gsw", target_language="en-US") == Pairs(["äis"], ["one"], ("gsw", "en"))
    assert "Dropped 1 of 2 pairs" in caplog.text


def test_variants_in_one_unit_stay_apart(save):
    path = save("memory.tmx", tmx({"en-GB": "colour", "en-US": "color", "de": "Farbe"}))
    with pytest.raises(UserError, match="languages en-gb, en-us: choose with --language"):
        read(path, language="en", target_language="de")
    assert read(path, target_language="en_GB") == Pairs(["color"], ["colour"], ("en-us", "en-gb"))
    assert read(save("plain.tmx", PLAIN), language="en-GB", target_language="de").sources == ["Tea & cake"]


def test_alternatives_are_counted(save, caplog):
    assert read(save("memory.tmx", tmx({"en": "one", "de": "eins", "DE": "ein"}))).targets == ["eins"]
    assert "Skipped 1 text" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tmx({"en": "&a;", "de": "x"}, opening='<!DOCTYPE tmx [<!ENTITY a "aaa">]>'), "entity 'a'"),
        (
            tmx({"en": "&a;", "de": "x"}, opening='<!DOCTYPE tmx [<!ENTITY a SYSTEM "own.txt">]>'),
            "entity 'a'",
        ),
        (tmx({"en": "a&nbsp;b", "de": "x"}), "entity 'nbsp'"),
        (PLAIN[:-20], "not readable XML"),
        (gzip.compress(PLAIN.encode())[:-9], "truncated"),
        (tmx(), "no pairs"),
        (tmx({"en": "one"}), "only one language, en"),
        (tmx({"": "one"}), "no language"),
    ],
    ids=range(8),
)
def test_mistakes(save, content, message):
    with pytest.raises(UserError, match=message):
        read(save("memory.tmx", content))
