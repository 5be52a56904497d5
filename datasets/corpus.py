"""The entry point for reading unlabelled text."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wordzoo.annotated import Tagged
from wordzoo.datasets import conll, line_formats
from wordzoo.datasets.catalogue import TEXT_TASKS
from wordzoo.datasets.columns import text_positions
from wordzoo.datasets.file_lists import files_in, is_folder_per_label, names_paths, paths_of
from wordzoo.datasets.languages import matching, tag_of_file
from wordzoo.datasets.memory import ORIGIN, is_word_lists, table_of_object
from wordzoo.datasets.options import ReadOptions
from wordzoo.datasets.pair_reading import pair_table_of
from wordzoo.datasets.paths import FORMAT_SUFFIXES, OPENING_LINES, is_json, read_path
from wordzoo.datasets.sources import check_task, entry_of, is_named_set, is_parallel
from wordzoo.datasets.table import Table
from wordzoo.datasets.text_file import TextFile
from wordzoo.datasets.tmx import TMX_SUFFIX
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.files import format_suffix
from wordzoo.pairs import Pairs


@dataclass(frozen=True)
class Corpus:
    """Texts, for any number of passes."""

    origin: str  # names the source in messages
    one_pass: Callable[[], Iterable[str]]
    running: bool = False  # the texts are consecutive lines, and "" parts documents

    def __iter__(self) -> Iterator[str]:
        return iter(self.one_pass())


def read_corpus(source: Any, options: ReadOptions | None = None, split: str = "train") -> Corpus:
    """The texts of any source. Plain text is streamed; only named sets have splits."""
    if isinstance(source, Corpus):
        return source
    options = options or ReadOptions()
    if is_named_set(source):
        corpus = _of_named_set(source, options, split)
    elif names_paths(source):
        paths = _in_language(paths_of(source), options.language)
        parts = [part for path in paths for part in _of_path(path, options)]
        corpus = _joined(",".join(map(str, paths)), parts)
    else:
        corpus = _of_object(source, options)
    if not any(map(str.strip, corpus)):
        raise UserError(f"There is no text in {corpus.origin}.")
    return corpus


def has_records(file: TextFile) -> bool:
    """Whether a file with no table's suffix is JSON or in Tang's format."""
    opening = file.opening[:OPENING_LINES]
    return is_json(file.path, "\n".join(opening)) or any(map(line_formats.is_tang, opening))


def _held(origin: str, texts: list[str], running: bool = False) -> Corpus:
    return Corpus(origin, lambda: texts, running)


def _texts_of(table: Table, options: ReadOptions) -> list[str]:
    return table.texts(text_positions(table, options)) if len(table) else []


def _of_object(source: Any, options: ReadOptions) -> Corpus:
    if isinstance(source, Pairs):
        return _held(ORIGIN, [source.sources, source.targets][_side(ORIGIN, source.languages, options)])
    if isinstance(source, Examples | Tagged):
        return _held(ORIGIN, source.texts)
    source = list(source) if isinstance(source, Iterator) else source
    if is_word_lists(source):
        return _held(ORIGIN, [" ".join(words) for words in source])
    return _held(ORIGIN, _texts_of(table_of_object(source), options))


def _of_named_set(name: str, options: ReadOptions, split: str) -> Corpus:
    check_task(name, TEXT_TASKS)
    if is_parallel(name):
        return _of_translations(name, options, split)
    from wordzoo.datasets.prepared import read_split

    entry = entry_of(name)
    splits = (split, *(entry.unlabelled_splits if entry and split == "train" else ()))
    texts = [text for own in splits for text in _texts_of(read_split(name, options, own), options)]
    return _held(name, texts, running=entry is not None and entry.task in ("text", "treebank"))


def _of_translations(source: Any, options: ReadOptions, split: str) -> Corpus:
    entry = entry_of(source)
    if entry and not entry.direction and options.language and not options.target_language:
        directions = list(entry.directions)
        chosen = directions[_side(source, [own for own, _ in directions], options)]
        return _of_translations(f"{source}/{'-'.join(chosen)}", options, split)
    table, positions = pair_table_of(source, options, split)
    side = _side(source, entry.direction, options) if entry and entry.direction else 0
    return _held(table.origin, table.texts([positions[side]]))


def _side(origin: str, languages: Iterable[str], options: ReadOptions) -> int:
    tags = list(languages)
    if not options.language or not any(tags):
        return 0
    if found := matching(options.language, tags):
        return found[0]
    raise UserError(f"{origin} has {', '.join(dict.fromkeys(tags))}, but not --language={options.language}.")


def _in_language(paths: list[Path], language: str | None) -> list[Path]:
    """Of files that are named for different languages, those in the one asked for."""
    tags = [tag_of_file(path) for path in paths]
    if not language or not all(tags) or len(set(tags)) < 2:
        return paths
    if found := matching(language, tags):
        return [paths[at] for at in found]
    raise UserError(f"The files are named for {', '.join(dict.fromkeys(tags))}, not --language={language}.")


def _of_path(path: Path, options: ReadOptions) -> list[Corpus]:
    if is_folder_per_label(path):
        return [_of_table(path, options)]
    return [_of_file(file, options) for file in files_in(path)]


def _of_table(path: Path, options: ReadOptions) -> Corpus:
    if options.language and not options.preferred_text:
        options = replace(options, preferred_text=(options.language,))
    return _held(str(path), _texts_of(read_path(path, options), options))


def _of_file(path: Path, options: ReadOptions) -> Corpus:
    if format_suffix(path) == TMX_SUFFIX:
        return _of_translations(path, options, "train")
    if format_suffix(path) in FORMAT_SUFFIXES or options.text_column or options.label_column:
        return _of_table(path, options)
    file = TextFile(path, options.encoding)
    if has_records(file):
        return _of_table(path, options)
    if any(map(line_formats.is_fasttext, file.opening[:OPENING_LINES])):
        return Corpus(str(path), lambda: map(line_formats.without_labels, filter(str.strip, file.lines())))
    if conll.is_numbered(file.opening):
        return Corpus(str(path), lambda: _sentences(file), running=True)
    return Corpus(str(path), lambda: map(str.strip, file.lines()), running=True)


def _sentences(file: TextFile) -> Iterator[str]:
    return (" ".join(conll.column_of(sentence, conll.FORM)) for sentence in conll.sentences_of(file))


def _joined(origin: str, parts: list[Corpus]) -> Corpus:
    if len(parts) == 1:
        return replace(parts[0], origin=origin)

    def one_pass() -> Iterator[str]:
        for at, part in enumerate(parts):
            if at and (part.running or parts[at - 1].running):
                yield ""
            yield from part

    return Corpus(origin, one_pass, all(part.running for part in parts))
