"""The Deutsche Welle news of Pappas and Popescu-Belis 2017, from a user's copy, which holds only word ids."""

import json
import pickletools
from pathlib import Path
from typing import Any, ClassVar

from wordzoo.datasets.builders.base import Files, Record, Splits, configs
from wordzoo.datasets.builders.multilingual import InLanguage
from wordzoo.datasets.builders.offline import tfds
from wordzoo.datasets.catalogue import DEUTSCHE_WELLE_LANGUAGES
from wordzoo.datasets.table import SENTENCE_BREAK
from wordzoo.errors import UserError
from wordzoo.files import decode, read_bytes, split_lines

FOLDER, PAGE = "deutsche_welle", "https://github.com/idiap/mhan"
_SPLIT_FOLDERS = {"train": "train", "validation": "dev", "test": "test"}
_STRUCTURE = {"PROTO", "FRAME", "MARK", "EMPTY_LIST", "LIST", "APPEND", "APPENDS", "TUPLE"}


class WordzooDeutscheWelle(InLanguage):
    """The title and each sentence, a blank line apart."""

    BUILDER_CONFIGS: ClassVar[list[Any]] = configs(*DEUTSCHE_WELLE_LANGUAGES)

    def features(self) -> dict[str, Any]:
        return {**super().features(), "label": tfds.features.Sequence(tfds.features.Text())}

    def splits(self, files: Files) -> Splits:
        name = DEUTSCHE_WELLE_LANGUAGES[self.language]
        word_list = files.local_folder(FOLDER, PAGE) / "word_vectors" / f"{name}.txt"
        if word_list.is_file():
            words = split_lines(decode(read_bytes(word_list), str(word_list)))
        else:
            words = pickled_words(files.path(f"{FOLDER}/word_vectors/{name}.pkl"))
        by_id = dict(enumerate(words))  # a list would take -1 for its last word
        return {
            split: self._articles(files.path(f"{FOLDER}/{folder}/{name}.json"), by_id)
            for split, folder in _SPLIT_FOLDERS.items()
        }

    def _articles(self, path: Path, words: dict[int, str]) -> list[Record]:
        def spelled(ids: list[Any]) -> str:
            try:
                return " ".join([words[int(at)] for at in ids])
            except KeyError as error:
                raise UserError(
                    f"{path} uses word {error.args[0]}, but its vocabulary has only {len(words)} words."
                ) from error

        try:
            release = json.loads(read_bytes(path))
            names = dict(enumerate(spelled(label.split("_")) for label in release["label_ids"]))
            return [
                {
                    "text": SENTENCE_BREAK.join(map(spelled, filter(None, sentences))),
                    # The authors' crawler stores a label's word ids where their release has its position.
                    "label": [spelled(own) if isinstance(own, list) else names[own] for own in labels],
                    "language": self.language,
                }
                for sentences, labels in zip(release["X_ids"], release["Y_ids"], strict=True)
            ]
        except UserError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise UserError(f"{path} is not a JSON object of matching X_ids, Y_ids and label_ids.") from error


def pickled_words(path: Path) -> list[str]:
    """The strings that open a pickle of (words, vectors). Its opcodes are only listed, never run."""
    words: list[str] = []
    remembered: dict[int, str | None] = {}
    latest: str | None = None
    try:
        for opcode, argument, _ in pickletools.genops(read_bytes(path)):
            if opcode.name == "MEMOIZE" or opcode.name.endswith("PUT"):
                remembered[len(remembered) if argument is None else argument] = latest
                continue
            latest = None
            if opcode.name.endswith("GET"):
                latest = remembered.get(argument or 0)
            elif opcode.name.endswith("UNICODE"):
                latest = str(argument)
            elif opcode.name.endswith("STRING"):  # Python 2's bytes, which are listed as Latin-1
                latest = str(argument).encode("latin-1").decode()
            if latest is not None:
                words.append(latest)
            elif opcode.name not in _STRUCTURE:
                if opcode.name == "STACK_GLOBAL":  # the last two strings named the vectors' class
                    del words[-2:]
                break
    except ValueError:
        words = []
    if not words:
        raise UserError(f"{path} does not start with a list of words: put them, one a line, in a .txt file.")
    return words
