"""The papers by name. Nothing here imports a model until it is asked for."""

import importlib
import sys
from typing import Any, NamedTuple

from wordzoo.errors import UserError


class Paper(NamedTuple):
    location: str  # module:Class
    task: str
    summary: str


def _classifier(location: str, summary: str) -> Paper:
    return Paper(f"wordzoo.classification.{location}", "classify", summary)


def _translator(location: str, summary: str) -> Paper:
    return Paper(f"wordzoo.translation.{location}", "translate", summary)


def _embedder(location: str, summary: str) -> Paper:
    return Paper(f"wordzoo.embeddings.{location}", "embed", summary)


def _aligned(location: str, summary: str) -> Paper:
    return Paper(f"wordzoo.crosslingual.{location}", "embed across languages", summary)


def _language_model(location: str, summary: str) -> Paper:
    return Paper(f"wordzoo.language.{location}", "model language", summary)


PAPERS = {
    "auto": _classifier("blend:Blend", "Tries the classifiers below within a time budget and blends them"),
    "kim_cnn": _classifier("kim_cnn:KimCnn", "Convolution and max pooling over words (Kim 2014)"),
    "nbsvm": _classifier("nbsvm:NbSvm", "Linear SVM on Naive Bayes n-gram features (Wang and Manning 2012)"),
    "dan": _classifier("dan:Dan", "Layers on the mean word vector (Iyyer et al. 2015)"),
    "han": _classifier("han:Han", "Hierarchical attention network (Yang et al. 2016)"),
    "mhan": _classifier("mhan:Mhan", "HAN for many languages and label sets (Pappas and Popescu-Belis 2017)"),
    "conv_grnn": _classifier("grnn:ConvGrnn", "Convolved sentences, read by a gated RNN (Tang et al. 2015)"),
    "lstm_grnn": _classifier("grnn:LstmGrnn", "LSTM sentences, read by a gated RNN (Tang et al. 2015)"),
    "denil_cnn": _classifier("denil_cnn:DenilCnn", "Two levels of convolution and k-max (Denil et al. 2014)"),
    "weighted_mil": _classifier(
        "weighted_mil:WeightedMil", "Aspect ratings from weighted sentences (Pappas and Popescu-Belis 2014)"
    ),
    "rnn_encdec": _translator(
        "rnn_encdec:RnnEncdec", "GRU encoder-decoder with one summary (Cho et al. 2014)"
    ),
    "seq2seq": _translator("seq2seq:Seq2seq", "Deep LSTMs on a reversed source (Sutskever et al. 2014)"),
    "rnnsearch": _translator("rnnsearch:RnnSearch", "Learns to align and translate (Bahdanau et al. 2015)"),
    "luong": _translator("luong:Luong", "Global or local attention, with input feeding (Luong et al. 2015)"),
    "gnmt": _translator("gnmt:Gnmt", "Residual LSTM stacks with attention (Wu et al. 2016)"),
    "multi_source": _translator("multi_source:MultiSource", "Several sources at once (Zoph and Knight 2016)"),
    "multi_target": _translator(
        "multi_target:MultiTarget", "One encoder, a decoder a language (Dong et al. 2015)"
    ),
    "multiway": _translator("multiway:Multiway", "Many directions, one attention (Firat et al. 2016)"),
    "word2vec": _embedder("word2vec:Word2Vec", "Skip-gram and CBOW (Mikolov et al. 2013)"),
    "ppmi_svd": _embedder("ppmi_svd:PpmiSvd", "Factorised co-occurrence counts (Levy et al. 2015)"),
    "dependency_vectors": _embedder(
        "dependency_vectors:DependencyVectors", "Skip-gram on parse trees (Levy and Goldberg 2014)"
    ),
    "retrofit": _embedder("retrofit:Retrofit", "Vectors drawn towards a lexicon (Faruqui et al. 2015)"),
    "multisense": _embedder("multisense:Multisense", "Several senses a word (Li and Jurafsky 2015)"),
    "grounded_vectors": _embedder(
        "grounded_vectors:GroundedVectors", "Skip-gram with image features (Lazaridou et al. 2015)"
    ),
    "paragraph_vectors": _embedder(
        "paragraph_vectors:ParagraphVectors",
        "A vector a text; with labels, a classifier (Le and Mikolov 2014)",
    ),
    "bae_cr": _aligned("bae:BaeCr", "Bilingual autoencoder of binary bags of words (Chandar et al. 2014)"),
    "bae_tr": _aligned("bae:BaeTr", "Bilingual autoencoder with tree decoders (Chandar et al. 2014)"),
    "bicvm": _aligned("bicvm:Bicvm", "Translations get like sums of vectors (Hermann and Blunsom 2014)"),
    "bilbowa": _aligned("bilbowa:Bilbowa", "Skip-gram, with like means for translations (Gouws et al. 2015)"),
    "klementiev": _aligned(
        "klementiev:Klementiev", "Aligned words share their updates (Klementiev et al. 2012)"
    ),
    "guo_projection": _aligned(
        "guo_projection:GuoProjection", "Vectors carried over word links (Guo et al. 2015)"
    ),
    "inverted_index": _aligned(
        "inverted_index:InvertedIndex", "Words by their documents (Søgaard et al. 2015)"
    ),
    "cca": _aligned("cca:Cca", "Two spaces, correlated by a dictionary (Faruqui and Dyer 2014)"),
    "multicca": _aligned("cca:MultiCca", "CCA for many languages (Ammar et al. 2016)"),
    "multicluster": _aligned(
        "multicluster:Multicluster", "Translations share one vector (Ammar et al. 2016)"
    ),
    "linear_map": _aligned("linear_map:LinearMap", "One space mapped onto another (Mikolov et al. 2013)"),
    "concept_matching": _aligned(
        "concept_matching:ConceptMatching", "Adjective-noun concepts (Pappas et al. 2016)"
    ),
    "birnn_tagger": Paper(
        "wordzoo.tagging.birnn_tagger:BirnnTagger", "tag", "Deep bidirectional RNN (Irsoy and Cardie 2014)"
    ),
    "rnn_lm": _language_model("rnn_lm:RnnLm", "Recurrent language model (Mikolov et al. 2010)"),
    "ngram_lm": _language_model("ngram_lm:NgramLm", "Modified Kneser-Ney n-grams (Chen and Goodman 1998)"),
    "docnade": _language_model("docnade:DocNade", "Autoregressive topic model (Larochelle and Lauly 2012)"),
    "nade_lm": _language_model("nade_lm:NadeLm", "Neural n-grams joined to DocNADE (Lauly et al. 2017)"),
}
# Every name that an export can hold.
STORED = PAPERS | {
    "ensemble": _translator("ensemble:Ensemble", "Several translators in one search"),
    "paragraph_classifier": _classifier("probe:Probe", "Logistic regression on paragraph vectors"),
}


def location_of(name: str) -> str:
    """`module:Class` for a paper's name, or for a user's own class given that way."""
    if ":" in name:
        return name
    if name not in STORED:
        raise UserError(f"There is no model '{name}'; give module:Class or one of {', '.join(PAPERS)}.")
    return STORED[name].location


def model_class(name: str) -> Any:
    module, _, attribute = location_of(name).partition(":")
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError) as error:
        raise UserError(f"The model '{name}' cannot be imported: {error}.") from error


def imported_class(name: str) -> Any:
    """None for a user's class that is not imported yet: a stored file never decides what code runs."""
    if ":" not in name:
        return model_class(name)
    from wordzoo.model import ZooModel

    module, _, attribute = name.partition(":")
    found = getattr(sys.modules.get(module), attribute, None)
    return found if isinstance(found, type) and issubclass(found, ZooModel) else None


def name_of(model: type) -> str:
    """The inverse of `model_class`."""
    location = f"{model.__module__}:{model.__qualname__}"
    return next((name for name, paper in STORED.items() if paper.location == location), location)


def described(model: Any) -> dict[str, Any]:
    """A model as part of another's config."""
    return {"model": name_of(type(model)), "config": model.get_config()}


def rebuilt(description: dict[str, Any]) -> Any:
    """The inverse of `described`, without weights. A stored name must not import code."""
    if description["model"] not in STORED:
        raise UserError("A stored model can hold only the zoo's own models.")
    return model_class(description["model"]).from_config(description["config"])
