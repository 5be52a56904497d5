"""Each paper's published figure beside ours, and how ours was measured."""

from typing import NamedTuple

_UNKNOWN = ""  # no figure of that paper was at hand


class Row(NamedTuple):
    published: str
    ours: str
    recipe: str  # flags for `wordzoo train`, whose data is then tested; or a script in `benchmarks`


def _caption(published: str, bleu: float, *settings: str) -> Row:
    return Row(
        published, f"{bleu} BLEU, Multi30k en-de", " ".join(["--data=multi30k/en-de --minutes=10", *settings])
    )


def _review(published: str, accuracy: float, *flags: str) -> Row:
    return Row(published, f"{accuracy}%, IMDB", " ".join(["--data=imdb", *flags]))


def _transfer(name: str, published: float | None, accuracy: float) -> Row:
    theirs = f"{published}%, RCV en to de" if published else _UNKNOWN
    return Row(theirs, f"{accuracy}%, CLS-10 en to fr", f"crosslingual.py {name}")


def _words(ours: str) -> Row:
    return Row(_UNKNOWN, ours, "vector_variants.py")


ROWS = {
    "auto": _review("92.6%, IMDB, the best ensemble of 2015", 93.2, "--minutes=13 --unlabelled=imdb"),
    "kim_cnn": Row("76.1%, MR", "77.3%, MR", "sentences.py mr"),
    "nbsvm": _review("91.2%, IMDB", 91.8),
    "dan": Row(_UNKNOWN, "79.1%, CLS-10 en to fr", "crosslingual.py french"),
    "han": _review("71.0%, Yelp 2015", 91.3),
    "mhan": Row(_UNKNOWN, "+4.9 F1, German news, 100 labels", "news_languages.py"),
    "conv_grnn": _review("66.0%, Yelp 2015", 89.9),
    "lstm_grnn": _review("67.6%, Yelp 2015", 90.2),
    "denil_cnn": _review("89.4%, IMDB", 89.7),
    "weighted_mil": Row(
        "MSE 0.0078, beer reviews",
        "MSE 0.555 in stars, TripAdvisor",
        "--data=tripadvisor/aspects --set=encoder=gru",
    ),
    "rnn_encdec": _caption("33.9 BLEU, WMT en-fr, rescoring", 29.2),
    "seq2seq": _caption("30.6 BLEU, WMT en-fr", 24.5),
    "rnnsearch": _caption("28.5 BLEU, WMT en-fr", 36.6),
    "luong": _caption(_UNKNOWN, 35.9),
    "gnmt": _caption("24.6 BLEU, WMT en-de", 34.8),
    "multi_source": Row(
        "+4.8 BLEU, WMT fr+de to en", "+3.3 BLEU, Multi30k fr+de to en", "many_directions.py sources"
    ),
    "multi_target": Row(
        "+1.1 BLEU, WMT en-fr, partial data",
        "+1.3 BLEU, Multi30k en-cs, 15% of the pairs",
        "many_directions.py targets",
    ),
    "multiway": Row(
        "+3.1 BLEU, WMT de-en, 210,000 pairs",
        "+2.7 BLEU, Multi30k de-en, 3,000 pairs",
        "many_directions.py multiway",
    ),
    "word2vec": _words("25.8% of analogies, from IMDB"),
    "ppmi_svd": _words("23.9% of analogies, from IMDB"),
    "dependency_vectors": _words("+3.1 on SCWS, from UD English"),
    "retrofit": _words("+13.0 on SimLex"),
    "multisense": _words("+0.6 on SCWS"),
    "grounded_vectors": _words("+0.1 on SimLex"),
    "paragraph_vectors": _review("88.7%, IMDB, as reproduced in 2015", 91.4, "--unlabelled=imdb"),
    "bae_cr": _transfer("bae_cr", 91.8, 61.2),
    "bae_tr": _transfer("bae_tr", 81.8, 63.4),
    "bicvm": _transfer("bicvm", 83.7, 70.4),
    "bilbowa": _transfer("bilbowa", 86.5, 65.0),
    "klementiev": _transfer("klementiev", 77.6, 68.7),
    "guo_projection": _transfer("guo_projection", None, 71.7),
    "inverted_index": _transfer("inverted_index", None, 67.2),
    "cca": _transfer("cca", None, 72.0),
    "multicca": _transfer("multicca", None, 73.0),
    "multicluster": _transfer("multicluster", None, 65.3),
    "linear_map": _transfer("linear_map", None, 69.7),
    "concept_matching": Row(_UNKNOWN, "Sentiment MSE 0.087, MVSO", "crosslingual.py concepts"),
    "birnn_tagger": Row(_UNKNOWN, "95.1%, UD English parts of speech", "--data=ud/en"),
    "rnn_lm": Row("Perplexity 82.1, PTB, Zaremba's medium", "Perplexity 88.0, PTB", "--data=ptb"),
    "ngram_lm": Row(_UNKNOWN, "Perplexity 141.2, PTB", "--data=ptb"),
    "docnade": Row("0.82× LDA's perplexity, 20 Newsgroups", "0.90× LDA's, 20 Newsgroups", "topics.py"),
    "nade_lm": Row("Perplexity 113.8, AP News", "Perplexity 128.6, PTB", "--data=ptb"),
}
