"""The entry point for reading dependency trees."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from wordzoo.annotated import Tree
from wordzoo.datasets.conll import annotated_files, sentences_of, tree_of
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.sources import is_named_set, named_columns
from wordzoo.datasets.text_file import TextFile
from wordzoo.errors import UserError


@dataclass(frozen=True)
class _StreamedTrees:
    files: list[TextFile]

    def __iter__(self) -> Iterator[Tree]:
        return (tree_of(sentence, file.path) for file in self.files for sentence in sentences_of(file))


def read_treebank(source: Any, options: ReadOptions | None = None, split: str = "train") -> Iterable[Tree]:
    """Trees, for any number of passes, from CoNLL-U or CoNLL-X files, a named set or a list of `Tree`."""
    options = options or ReadOptions()
    if is_named_set(source):
        columns = named_columns(source, options, split, ("treebank",), "words heads relations")
        return [
            Tree(list(words), list(map(int, heads)), list(relations))
            for words, heads, relations in zip(*columns, strict=True)
        ]
    if isinstance(source, _StreamedTrees) or (
        isinstance(source, list) and source and all(isinstance(item, Tree) for item in source)
    ):
        return source
    files = [TextFile(path, options.encoding) for path in annotated_files(source)]
    for file in files:  # so that a wrong file is refused before any work
        if next(iter(_StreamedTrees([file])), None) is None:
            raise UserError(f"{file.path} has no sentences.")
    return _StreamedTrees(files)
