"""Several sources in one option: `a+b`, and by language, `en=a+fr=b`."""

import dataclasses
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wordzoo.datasets import ReadOptions, entry_of, is_parallel, read_labelled, read_pairs, splits_of
from wordzoo.datasets.dictionary import read_word_pairs
from wordzoo.datasets.languages import known_tag, tag_of, tag_of_file
from wordzoo.datasets.parallel_files import user_path
from wordzoo.datasets.several_sources import file_list
from wordzoo.errors import UserError
from wordzoo.examples import Examples
from wordzoo.pairs import Pairs
from wordzoo.text.languages import marked
from wordzoo.vectors import WordVectors
from wordzoo.workflows.loading import word_vectors_of

_NAMED = re.compile(r"([A-Za-z]{2,3}(?:[-_]\w+)?)=(.+)")
_JOINER = re.compile(r"\+|,(?=[A-Za-z]{2,3}(?:[-_]\w+)?=)")


def _is_no_path(source: Any) -> bool:
    """A name of a file or folder can hold `+` or `=` itself, also among parallel files."""
    if not isinstance(source, str) or file_list(source):
        return False
    return not os.path.exists(user_path(source))  # noqa: PTH110  (it accepts overlong names)


def several(source: Any) -> list[Any]:
    if _is_no_path(source):
        return _JOINER.split(source)
    if isinstance(source, list | tuple) and source and all(isinstance(own, Pairs) for own in source):
        return list(source)
    return [] if source is None else [source]


def named_parts(source: Any) -> list[tuple[str | None, Any]]:
    """Each part, with any name that stands before it."""
    found = [(_NAMED.fullmatch(own) if _is_no_path(own) else None, own) for own in several(source)]
    return [(named[1], named[2]) if named else (None, own) for named, own in found]


def origin_of(data: Any) -> tuple[str, str]:
    """The data's name, and its credit."""
    parts = [(own, entry_of(own)) for _, own in named_parts(data)] or [(data, None)]
    names = dict.fromkeys(own if entry else _file_names(own) for own, entry in parts)
    return "+".join(names), " ".join(dict.fromkeys(entry.credit for _, entry in parts if entry))


def _file_names(data: Any) -> str:
    """Without their folders, which are no business of whoever gets the model."""
    if not isinstance(data, str | os.PathLike):
        return "data in memory"
    paths = [data] if Path(data).exists() else str(data).split(",")
    return ",".join(Path(path).name for path in paths)


def language_of(source: Any) -> str:
    """What the name of a set or a file says, as in `mvso/fr`, `cls10/de-books` or `news.fr.txt`; or ""."""
    if not isinstance(source, str | os.PathLike):
        return ""
    return (
        known_tag(str(source).partition("/")[2].partition("-")[0])
        if entry_of(source)
        else tag_of_file(Path(source))
    )


def by_language(source: Any, flag: str, default: str | None = None) -> dict[str, list[Any]]:
    if isinstance(source, Mapping):
        return {tag_of(language): [own] for language, own in source.items()}
    found: dict[str, list[Any]] = {}
    for name, own in named_parts(source):
        language = tag_of(name) if name else language_of(own) or default
        if language is None:
            raise UserError(f"Name the language of each part of {flag}, as in {flag}=en=first+fr=second.")
        found.setdefault(language, []).append(own)
    return found


def vectors_by_language(source: Any, options: ReadOptions) -> dict[str, WordVectors]:
    """From one source that has several languages, or from one for each."""
    parts = by_language(source, "--vectors", None if len(several(source)) > 1 else "")
    if any(len(own) > 1 for own in parts.values()):
        raise UserError("--vectors names one language twice.")
    found = {language: word_vectors_of(own) for language, (own,) in parts.items()}
    if len(found) == 1 and (only := next(iter(found.values()))).languages:
        return {language: only.of_language(language) for language in only.languages}
    if "" in found and not options.language:
        raise UserError("Name the language of --vectors, as in --vectors=en=runs/en.")
    return {language or tag_of(options.language or ""): own for language, own in found.items()}


def named_pairs(source: Any, options: ReadOptions, split: str, words: bool, usual: Sequence[str]) -> Pairs:
    """Sentences, or with `words` a dictionary. Languages that nothing names are the two `usual`."""
    entry = entry_of(source)
    if (words or (entry and entry.task == "dictionary")) and not is_parallel(source):
        pairs = read_word_pairs(source, options, split)
    else:
        pairs = read_pairs(source, options, split)[0]
    asked: Any = (options.language, options.target_language)
    asked = usual if len(usual) == 2 and not any(asked) else asked
    first, second = (tag_of(own or given or "") for own, given in zip(pairs.languages, asked, strict=True))
    if not (first and second) or first == second:
        raise UserError("Name the pairs' two languages with --language and --target_language.")
    return dataclasses.replace(pairs, languages=(first, second))


def _in_languages(examples: Examples, language: str | None, known: tuple[str, ...]) -> Examples:
    """Marked for a model of the `known` languages: by a row's own language, or else by the one given."""
    each = [own or language for own in examples.languages] if examples.languages else language
    spare = examples.unlabelled and _in_languages(examples.unlabelled, None, known)
    return dataclasses.replace(examples, texts=marked(examples.texts, each, known), unlabelled=spare)


def labelled_parts(
    source: Any, options: ReadOptions, split: str, known: tuple[str, ...]
) -> tuple[Examples, ReadOptions]:
    """One labelled source or several, joined, for a model of the `known` languages."""
    is_by_language = isinstance(source, Mapping) and source and all(key in known for key in source)
    parts = list(source.items()) if is_by_language else named_parts(source)
    found = []
    for name, own in parts:
        if split == "test" and splits_of(own) and "test" not in splits_of(own):
            raise UserError(f"The set {own} has no test split; score it with wordzoo train --folds=10.")
        if name and not known:
            raise UserError(
                f"'{name}=' names a language, which needs --vectors of several, such as vectors_multi."
            )
        examples, read = read_labelled(own, options, split)
        language = name or options.language or (language_of(own) if language_of(own) in known else None)
        if len(parts) > 1 and examples.sections is None:
            examples = dataclasses.replace(examples, sections=[name or origin_of(own)[0]] * len(examples))
        found.append((_in_languages(examples, language, known) if known else examples, read))
    (first, read), *rest = found
    return first.joined(*(examples for examples, _ in rest)) if rest else first, read
