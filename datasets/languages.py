"""Language codes, and the languages that names of files and columns stand for."""

import re
from collections.abc import Sequence
from pathlib import Path

# Each language's two-letter code, then its other codes and names. One not listed works by its exact code.
_LANGUAGES = """
    af afr afrikaans; am amh amharic; ar ara arabic; az aze azerbaijani; be bel belarusian; bg bul bulgarian;
    bn ben bengali; ca cat catalan; cs ces cze czech čeština; cy cym welsh; da dan danish dansk;
    de deu ger german deutsch allemand alemán tedesco; el ell greek;
    en eng english englisch anglais inglés inglese; eo epo esperanto;
    es spa spanish español spanisch espagnol; et est estonian; eu eus basque; fa fas pes persian farsi;
    fi fin finnish suomi; fr fra fre french français francais französisch francés francese; ga gle irish;
    gl glg galician; gu guj gujarati; ha hau hausa; he heb hebrew; hi hin hindi; hr hrv croatian;
    hu hun hungarian magyar; hy hye armenian; id ind indonesian; is isl icelandic;
    it ita italian italiano italienisch italien; ja jpn japanese 日本語; ka kat georgian; kk kaz kazakh;
    km khm khmer; kn kan kannada; ko kor korean 한국어; la lat latin; lt lit lithuanian; lv lav latvian;
    mk mkd macedonian; ml mal malayalam; mr mar marathi; ms msa malay; mt mlt maltese; nb nob;
    ne nep nepali; nl nld dut dutch nederlands; no nor norwegian norsk; pa pan punjabi; pl pol polish polski;
    pt por portuguese português; ro ron romanian; ru rus russian русский; si sin sinhala; sk slk slovak;
    sl slv slovenian slovene; sq sqi albanian; sr srp serbian; sv swe swedish svenska; sw swa swahili;
    ta tam tamil; te tel telugu; th tha thai; tl tgl tagalog; tr tur turkish türkçe;
    uk ukr ukrainian українська; ur urd urdu; vi vie vietnamese; yo yor yoruba;
    zh zho chi cmn chinese 中文; zu zul zulu
"""
_CODES = {name: names.split()[0] for names in _LANGUAGES.split(";") for name in names.split()}
_REGION_OR_SCRIPT = re.compile(r"[a-z]{2}|\d{3}|latn|cyrl|hans|hant|arab|deva|jpan|hang")


def tag_of(language: str) -> str:
    """One spelling for `EN_us`, `eng-US` and `en-us`."""
    first, *rest = re.split(r"[-_]", language.strip().casefold())
    return "-".join([_CODES.get(first, first), *rest])


def code_of(tag: str) -> str:
    """A tag without its region or script."""
    return tag.partition("-")[0]


def known_tag(name: str) -> str:
    """The tag of a name that can only be a language, and otherwise ""."""
    code, *rest = tag_of(name).split("-")
    return tag_of(name) if code in _CODES and all(map(_REGION_OR_SCRIPT.fullmatch, rest)) else ""


def matching(language: str, tags: Sequence[str]) -> list[int]:
    """The positions of a language among tags. Failing an exact match, `en` and `en-us` match each other."""
    wanted = tag_of(language)
    exact = [at for at, tag in enumerate(tags) if tag == wanted]
    return exact or [
        at for at, tag in enumerate(tags) if tag.startswith(f"{wanted}-") or wanted.startswith(f"{tag}-")
    ]


def tag_of_file(path: Path) -> str:
    """The language of `train.en`, `train.en.txt.gz` or `train_en.txt`, and otherwise ""."""
    ending = path.name.lower().removesuffix(".gz").removesuffix(".txt").rpartition(".")[2]
    return known_tag(ending) or known_tag(ending.rpartition("_")[2])
