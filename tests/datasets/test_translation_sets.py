import gzip
import zipfile

import pytest

from wordzoo.datasets import (
    CATALOGUE,
    GoldAlignment,
    ReadOptions,
    entry_of,
    is_parallel,
    read_examples,
    read_gold_alignments,
    read_pairs,
    read_texts,
    splits_of,
)
from wordzoo.datasets.builders.base import pinned_url
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.prepared import builder_of
from wordzoo.errors import UserError
from wordzoo.pairs import Pairs


def read(name, local, split="train", **options):
    return read_pairs(name, ReadOptions(manual_dir=local.manual_dir, **options), split)[0]


def zipped(path, name, content):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(name, content)


def test_names():
    entry = entry_of("multi30k/de-en")
    assert (entry.task, entry.direction, entry.credit) == (
        "translate",
        ("de", "en"),
        CATALOGUE["multi30k"].credit,
    )
    assert len(entry.directions) == 12
    assert splits_of("comtrans/fr-de") == ("train", "validation", "test")
    assert (entry_of("imdb").task, is_parallel("imdb"), is_parallel("tatoeba/fr-en")) == (
        "classify",
        False,
        True,
    )
    assert [entry_of(other) for other in ("multi30k/en-en", "imdb/en-de", "tfds:x", [1], None)] == [None] * 5


@pytest.mark.parametrize(
    ("reader", "name", "message"),
    [
        (read_examples, "multi30k/en-de", "holds translations"),
        (read_pairs, "imdb", "not a translation set"),
        (read_pairs, "tfds:imdb_reviews", "not a translation set"),
        (read_pairs, "newstest", "en-de, en-fr and their reverses: choose one"),
        (read_pairs, "newstest/de-fr", "has en-de, en-fr"),
    ],
)
def test_mistakes(local, reader, name, message):
    with pytest.raises(UserError, match=message):
        reader(name, local)


def test_multi30k_is_prepared_once_for_both_directions(save, local, caplog):
    stems, languages = ("train", "val", "test_2016_flickr"), ("en", "cs")
    files = [
        save(
            f"multi30k/{stem}.{code}.gz", gzip.compress(f"{stem}\t{code}\n{code * (code == 'en')}\n".encode())
        )
        for stem in stems
        for code in languages
    ]
    assert read("multi30k/en-cs", local) == Pairs(["train\ten"], ["train\tcs"], ("en", "cs"))
    assert "Dropped 1 of 2" in caplog.text
    for file in files:
        file.unlink()
    backwards = Pairs(["val\tcs"], ["val\ten"], ("cs", "en"))
    assert read("multi30k/cs-en", local, "validation", preferred_text=("en",)) == backwards
    assert read("multi30k", local, "validation", language="cs", target_language="en") == backwards
    assert [row.text for row in read_texts("multi30k/en-cs", local)] == ["test_2016_flickr\ten", "en"]
    with pytest.raises(UserError, match="--language says cs"):
        read("multi30k/en-cs", local, language="cs")


def test_newstest_is_split_by_year(save, local):
    for stem in ("news-test2008", *(f"newstest{year}" for year in range(2009, 2015))):
        save(f"wmt_newstest/eng-fra/{stem}.eng", f"{stem[-4:]}\n")
        last = save(f"wmt_newstest/eng-fra/{stem}.fra", "un\x85an\n")
    last.write_text("un\ndeux\n")
    with pytest.raises(UserError, match=r"2014\.eng has 1 lines and .*2014\.fra has 2"):
        read("newstest/en-fr", local)
    last.write_text("un\n")
    years = [read("newstest/en-fr", local, split).sources for split in splits_of("newstest")]
    assert years == [["2008", "2009", "2010", "2011", "2012"], ["2013"], ["2014"]]


def test_files_of_one_name_have_their_own_addresses():
    pinned = builder_of("newstest/en-de").url_infos
    for folder in ("eng-deu", "eng-fra"):
        assert f"/{folder}/" in pinned_url(pinned, f"wmt_newstest/{folder}/newstest2014.eng")


def test_europarl_is_split_by_sitting(save, local):
    chunk = "<D><S><ParallelChunk><en>{}\n  {} on</en><fr> et </fr></ParallelChunk></S></D>"
    mark = "<Alignment>\n <DiscourseConnective>and</DiscourseConnective>\n</Alignment>,"
    for day in ("01-18-001", "01-18-002-01", "12-15-001", "12-16-001"):
        save(f"europarl_en_fr/xml-files/ep-10-{day}.xml", chunk.format(day[:5], mark))
    assert read("europarl/en-fr", local).sources == ["01-18 and, on"] * 2
    assert read("europarl/fr-en", local, "test") == Pairs(["et"], ["12-16 and, on"], ("fr", "en"))


def test_comtrans_keeps_its_links(save, local):
    content = "".join(f"Tür {row}\r\n{row} door\r\n0-1 1-0 \r\n" for row in range(4)).encode("latin-1")
    zipped(save("comtrans/comtrans.zip", ""), "comtrans/alignment-de-en.txt", content)
    assert read("comtrans/en-de", local).targets == ["Tür 0", "Tür 1"]
    (example,) = builder_of("comtrans/de-en").as_dataset("test").as_numpy_iterator()
    assert example == {"de": "Tür 3".encode(), "en": b"3 door", "links": b"0-1 1-0"}
    with pytest.raises(UserError, match=r"lacks alignment-en-fr\.txt"):
        read("comtrans/en-fr", local)


def test_tatoeba_is_split_by_english_sentence(save, local):
    content = "".join(f'"Take {row}{end}\tNimm {row}\tCC-BY\n' for end in ".!" for row in range(300))
    zipped(save("tatoeba_anki/deu-eng.zip", ""), "deu.txt", content)
    splits = [read("tatoeba/en-de", local, split) for split in splits_of("tatoeba")]
    assert sum(map(len, splits)) == 600
    assert sum(len(set(split.targets)) for split in splits) == 300
    assert splits[0].sources[0] == '"Take 0.'


def test_hansards(save, local):
    save("hansards_gold_alignments/enfr.src-tgt", "thanks .   ||| merci bien .  \n")
    save("hansards_gold_alignments/enfr.gold", "2-3 1p2 1-1\n")
    sure = frozenset({(0, 0), (1, 2)})
    assert read_gold_alignments(local) == [
        GoldAlignment(("thanks", "."), ("merci", "bien", "."), sure, sure | {(0, 1)})
    ]


class MadeUpTranslations(tfds.core.GeneratorBasedBuilder):
    """The shapes of TFDS's own sets: WMT's, a nested one, and TED's."""

    VERSION = tfds.core.Version("1.0.0")
    BUILDER_CONFIGS = tuple(tfds.core.BuilderConfig(name=name) for name in ("fixed", "nested", "variable"))

    def _info(self):
        name, kinds = self.builder_config.name, tfds.features
        feature = (kinds.TranslationVariableLanguages if name == "variable" else kinds.Translation)(
            ["de", "en"]
        )
        if name == "fixed":
            return tfds.core.DatasetInfo(builder=self, features=feature, supervised_keys=("en", "de"))
        return tfds.core.DatasetInfo(
            builder=self, features=kinds.FeaturesDict({"t": feature, "talk": kinds.Text()})
        )

    def _split_generators(self, dl_manager):
        return {"train": self._generate_examples()}

    def _generate_examples(self):
        pair = {"en": "cat", "de": "Katze"}
        yield 0, pair if self.builder_config.name == "fixed" else {"t": pair, "talk": "pets"}
        if self.builder_config.name == "variable":
            yield 1, {"t": {"en": "dog"}, "talk": "pets"}


@pytest.mark.parametrize(("config", "language"), [("fixed", None), ("nested", "en"), ("variable", "en")])
def test_translation_sets_of_tfds(local, config, language):
    name = f"tfds:made_up_translations/{config}"
    assert is_parallel(name)
    assert read(name, local, language=language) == Pairs(["cat"], ["Katze"], ("en", "de"))
    assert read(name, local, target_language="en") == Pairs(["Katze"], ["cat"], ("de", "en"))
    with pytest.raises(UserError, match="holds translations"):
        read_examples(name, local)
