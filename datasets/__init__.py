"""Readers for users' files and named data sets. Only the named sets import TensorFlow."""

from wordzoo.datasets.alignments import GoldAlignment, read_gold_alignments, read_links
from wordzoo.datasets.catalogue import CATALOGUE, DatasetEntry
from wordzoo.datasets.concepts import read_concepts, read_cooccurrences
from wordzoo.datasets.corpus import Corpus, read_corpus
from wordzoo.datasets.dictionary import read_dictionary
from wordzoo.datasets.label_presence import has_labels
from wordzoo.datasets.lexicon import read_lexicon
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.pair_reading import read_document_ids, read_pairs
from wordzoo.datasets.reading import TextRow, read_examples, read_labelled, read_texts
from wordzoo.datasets.sources import entry_of, is_parallel, splits_of
from wordzoo.datasets.spot import SpotDocument, read_spot
from wordzoo.datasets.tagged import read_tagged
from wordzoo.datasets.treebank import read_treebank
from wordzoo.datasets.word_tests import read_word_tests
from wordzoo.datasets.writing import write_rows

__all__ = [
    "CATALOGUE",
    "Corpus",
    "DatasetEntry",
    "GoldAlignment",
    "ReadOptions",
    "SpotDocument",
    "TextRow",
    "entry_of",
    "has_labels",
    "is_parallel",
    "read_concepts",
    "read_cooccurrences",
    "read_corpus",
    "read_dictionary",
    "read_document_ids",
    "read_examples",
    "read_gold_alignments",
    "read_labelled",
    "read_lexicon",
    "read_links",
    "read_pairs",
    "read_spot",
    "read_tagged",
    "read_texts",
    "read_treebank",
    "read_word_tests",
    "splits_of",
    "write_rows",
]
