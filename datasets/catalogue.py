"""The data sets known by name. Listing them imports neither TensorFlow nor TFDS."""

from dataclasses import dataclass, replace

from wordzoo.datasets.languages import tag_of

TFDS_PREFIX = "tfds:"
ALL_SPLITS = ("train", "validation", "test")
# What the sets of each task hold.
CONTENTS = {
    "classify": "labelled texts",
    "translate": "translations",
    "text": "running text",
    "treebank": "dependency trees",
    "tag": "tagged words",
    "word_tests": "tests of word vectors",
    "dictionary": "word translations",
    "concepts": "concepts with sentiment scores",
}
TEXT_TASKS = ("text", "classify", "translate", "treebank", "tag")


@dataclass(frozen=True)
class DatasetEntry:
    """One named set."""

    builder: str  # `module:Class` under `wordzoo.datasets.builders`, then `/config` if it has several
    description: str
    credit: str  # authors and known terms, for model cards
    splits: tuple[str, ...] = ALL_SPLITS
    task: str = "classify"  # a key of CONTENTS
    pairs: tuple[str, ...] = ()  # a corpus's configs, such as "en-de"
    direction: tuple[str, ...] = ()  # source and target language, where a name gave them
    configs: tuple[str, ...] = ()  # of a family of sets; a name must give one, as in `mvso/fr`
    unlabelled_splits: tuple[str, ...] = ()  # more training text, for models that need no labels

    @property
    def directions(self) -> dict[tuple[str, ...], str]:
        """Each source and target language that can be read, and the config that holds them."""
        return {tuple(pair.split("-"))[::step]: pair for pair in self.pairs for step in (1, -1)}


def entry_named(name: str) -> DatasetEntry | None:
    """The entry of a name in the catalogue, or of a config or direction of one, as in `multi30k/de-en`."""
    if name in CATALOGUE:
        return CATALOGUE[name]
    corpus, _, languages = name.partition("/")
    entry, direction = CATALOGUE.get(corpus), tuple(languages.split("-"))
    if entry and languages in entry.configs:
        return replace(entry, builder=f"{entry.builder}/{languages}", configs=())
    if entry is None or direction not in entry.directions:
        return None
    return replace(entry, builder=f"{entry.builder}/{entry.directions[direction]}", direction=direction)


def _corpus(
    builder: str, content: str, pairs: str, credit: str, splits: tuple[str, ...] = ALL_SPLITS
) -> DatasetEntry:
    names = tuple(pairs.split())
    description = f"{content}: /{', /'.join(names)}, or reversed"
    return DatasetEntry(builder, description, credit, splits, "translate", names)


def _family(
    builder: str, content: str, names: str, credit: str, splits: tuple[str, ...], task: str = "classify"
) -> DatasetEntry:
    configs = tuple(names.split())
    return DatasetEntry(builder, f"{content}: /{', /'.join(configs)}", credit, splits, task, configs=configs)


def _word_tests(builder: str, description: str, authors: str) -> DatasetEntry:
    return DatasetEntry(f"words:{builder}", description, _unlicensed(authors), ("test",), "word_tests")


def _unlicensed(authors: str) -> str:
    return f"{authors}; no licence stated"


_TRAIN_ONLY, _TRAIN_AND_TEST = ("train",), ("train", "test")
_SOCHER, _WANG = _unlicensed("Socher et al. 2013"), _unlicensed("Wang, Lu and Zhai 2010")
_MASAKHANE, _UNER = _unlicensed("Masakhane"), "Universal NER; CC BY-SA"
MVSO_LANGUAGES = {
    tag_of(name): name
    for name in (
        *("english", "french", "german", "spanish", "italian", "dutch"),
        *("chinese", "turkish", "russian", "polish", "arabic", "persian"),
    )
}
DEUTSCHE_WELLE_LANGUAGES = {
    tag_of(name): name
    for name in ("english", "german", "spanish", "portuguese", "ukrainian", "russian", "arabic", "persian")
}

CATALOGUE: dict[str, DatasetEntry] = {
    "mr": DatasetEntry(
        "sentences:WordzooMr",
        "Movie review sentences, positive or negative",
        _unlicensed("Pang and Lee 2005"),
        _TRAIN_ONLY,
    ),
    "sst1": DatasetEntry("sst:WordzooSst1/sentences", "Stanford Sentiment Treebank, five classes", _SOCHER),
    "sst2": DatasetEntry("sst:WordzooSst2/sentences", "Stanford Sentiment Treebank, two classes", _SOCHER),
    "sst1/phrases": DatasetEntry("sst:WordzooSst1/phrases", "SST-1 with every training phrase", _SOCHER),
    "sst2/phrases": DatasetEntry("sst:WordzooSst2/phrases", "SST-2 with every training phrase", _SOCHER),
    "subj": DatasetEntry(
        "sentences:WordzooSubj",
        "Sentences about films, subjective or objective",
        _unlicensed("Pang and Lee 2004"),
        _TRAIN_ONLY,
    ),
    "trec": DatasetEntry(
        "sentences:WordzooTrec",
        "Questions, by six types of answer",
        _unlicensed("Li and Roth 2002"),
        _TRAIN_AND_TEST,
    ),
    "cr": DatasetEntry(
        "sentences:WordzooCr",
        "Product review sentences, positive or negative",
        _unlicensed("Hu and Liu 2004"),
        _TRAIN_ONLY,
    ),
    "mpqa": DatasetEntry(
        "sentences:WordzooMpqa",
        "Opinion phrases from news, positive or negative",
        _unlicensed("Wiebe et al. 2005"),
        _TRAIN_ONLY,
    ),
    "imdb": DatasetEntry(
        "imdb:WordzooImdb",
        "Full movie reviews, positive or negative",
        _unlicensed("Maas et al. 2011"),
        _TRAIN_AND_TEST,
        unlabelled_splits=("unsupervised",),
    ),
    "tripadvisor": DatasetEntry("tripadvisor:WordzooTripadvisor/stars", "Hotel reviews, 1 to 5 stars", _WANG),
    "tripadvisor/aspects": DatasetEntry(
        "tripadvisor:WordzooTripadvisor/aspects", "Hotel reviews, rated overall and on seven aspects", _WANG
    ),
    "beer": DatasetEntry(
        "beer:WordzooBeer",
        "BeerAdvocate reviews, five ratings each",
        _unlicensed("McAuley et al. 2012; Yin et al. 2017"),
    ),
    "spot": DatasetEntry(
        "spot:WordzooSpot",
        "Yelp and IMDB reviews with the polarity of each sentence",
        _unlicensed("Angelidis and Lapata 2018"),
        ("test",),
    ),
    "20newsgroups": DatasetEntry(
        "news:WordzooNewsgroups",
        "Usenet posts from 20 groups, split by date",
        _unlicensed("Lang 1995; Rennie"),
        _TRAIN_AND_TEST,
    ),
    "reuters": DatasetEntry(
        "news:WordzooReuters",
        "Reuters-21578 articles, each with one or more of 90 topics",
        "Reuters and Carnegie Group; research use only",
        _TRAIN_AND_TEST,
    ),
    "bbc_news": DatasetEntry(
        "news:WordzooBbcNews",
        "English news articles, five topics",
        _unlicensed("Greene and Cunningham"),
        _TRAIN_ONLY,
    ),
    "gnad10k": DatasetEntry(
        "news:WordzooGnad10k", "German news articles, nine topics", "Block; CC BY-NC-SA 4.0", _TRAIN_ONLY
    ),
    "deutsche_welle": _family(
        "deutsche_welle:WordzooDeutscheWelle",
        "Your copy of the Deutsche Welle news",
        " ".join(DEUTSCHE_WELLE_LANGUAGES),
        "Deutsche Welle; Pappas and Popescu-Belis 2017; on request from the authors",
        ALL_SPLITS,
    ),
    "cls10": _family(
        "multilingual:WordzooCls10",
        "Amazon reviews",
        "en-books en-dvd en-music de-books de-dvd de-music fr-books fr-dvd fr-music",
        _unlicensed("Prettenhofer and Stein 2010"),
        _TRAIN_AND_TEST,
    ),
    "masakhanews/en": DatasetEntry(
        "multilingual:WordzooMasakhanews/en", "English news, six topics", _MASAKHANE, _TRAIN_AND_TEST
    ),
    "masakhanews/fr": DatasetEntry(
        "multilingual:WordzooMasakhanews/fr", "French news, five topics", _MASAKHANE, _TRAIN_AND_TEST
    ),
    "rcv": _family(
        "multilingual:WordzooRcv",
        "Your copy of RCV1 and RCV2",
        "en de fr es it pt nl da no sv ru zh ja",
        "Reuters; licensed through NIST",
        ALL_SPLITS,
    ),
    "multi30k": _corpus(
        "translation:WordzooMulti30k",
        "Captions",
        "en-de en-fr en-cs de-fr de-cs fr-cs",
        _unlicensed("Elliott et al. 2016"),
    ),
    "newstest": _corpus("translation:WordzooNewstest", "WMT news", "en-de en-fr", _unlicensed("WMT")),
    "europarl": _corpus(
        "parliament:WordzooEuroparl",
        "European Parliament debates",
        "en-fr",
        _unlicensed("Koehn; Laali and Kosseim"),
    ),
    "comtrans": _corpus(
        "parliament:WordzooComtrans", "Europarl with word links", "de-en en-fr de-fr", _unlicensed("Rapp")
    ),
    "tatoeba": _corpus(
        "translation:WordzooTatoeba", "Everyday sentences", "en-de en-fr", "Tatoeba; CC BY 2.0"
    ),
    "hansards": _corpus(
        "parliament:WordzooHansards",
        "Debates with words linked by people",
        "en-fr",
        _unlicensed("Och and Ney"),
        ("test",),
    ),
    "ntrex": _corpus(
        "translation:WordzooNtrex",
        "News documents",
        "en-de en-fr en-es en-cs de-fr de-es de-cs fr-es fr-cs es-cs",
        "NTREX-128, Microsoft; CC BY-SA 4.0",
        ("test",),
    ),
    "bli": replace(
        _corpus(
            "crosslingual:WordzooBli",
            "Word translations",
            "en-de en-fr",
            _unlicensed("Glavaš et al. 2019"),
            _TRAIN_AND_TEST,
        ),
        task="dictionary",
    ),
    "ptb": DatasetEntry(
        "sequences:WordzooPtb",
        "Penn Treebank text with 10,000 words, for language models",
        _unlicensed("Penn Treebank, as prepared by Mikolov"),
        task="text",
    ),
    "ud/en": DatasetEntry(
        "sequences:WordzooUd/en",
        "English web text with dependencies and parts of speech",
        "Universal Dependencies, English EWT; CC BY-SA 4.0",
        task="treebank",
    ),
    "ud/fr": DatasetEntry(
        "sequences:WordzooUd/fr",
        "French text with dependencies and parts of speech",
        "Universal Dependencies, French Sequoia; LGPL-LR",
        task="treebank",
    ),
    "universal_ner/en": DatasetEntry(
        "sequences:WordzooUniversalNer/en", "English named entities", _UNER, _TRAIN_AND_TEST, "tag"
    ),
    "universal_ner/de": DatasetEntry(
        "sequences:WordzooUniversalNer/de", "German named entities", _UNER, ("test",), "tag"
    ),
    "mvso": _family(
        "crosslingual:WordzooMvso",
        "Adjective-noun pairs with sentiment",
        " ".join(MVSO_LANGUAGES),
        _unlicensed("Jou et al. 2015"),
        _TRAIN_ONLY,
        "concepts",
    ),
    "analogy": _word_tests("WordzooAnalogy/words", "Analogies between words", "Mikolov et al. 2013"),
    "analogy/phrases": _word_tests(
        "WordzooAnalogy/phrases", "Analogies between phrases", "Mikolov et al. 2013"
    ),
    "wordsim": _word_tests(
        "WordzooWordsim",
        "13 sets of word pairs, scored by people",
        "Each set's authors, collected by Faruqui",
    ),
    "scws": _word_tests("WordzooScws", "Word pairs in context, scored by people", "Huang et al. 2012"),
}
