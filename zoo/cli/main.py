"""Picks the command, parses its absl flags, and turns a user's mistake into one sentence."""

import importlib
import logging
import os
import sys
from pathlib import Path

from absl import flags

from wordzoo import startup
from wordzoo.errors import UserError

COMMANDS = {
    "list": "Show the papers, data sets and pretrained models, or one model's settings",
    "train": "Train a model and export it",
    "evaluate": "Score a model on labelled texts, translations, plain text or word tests",
    "predict": "Label texts",
    "explain": "Show which sentences and words decided a label",
    "translate": "Translate texts",
    "score": "Give the log-probability of given translations, or of texts",
    "sample": "Write text with a language model",
    "embed": "Give each text's vector, or save a model's word vectors",
    "neighbors": "Show the words nearest to a word, or solve an analogy",
    "tag": "Tag each word of texts",
    "transfer": "Test cross-lingual vectors by the papers' protocol, beside its baselines",
    "concepts": "Match, cluster and score concepts across languages",
    "topics": "Show the words of a topic model's topics",
    "align": "Show which source words each word of a translation attends to",
    "export": "Publish a model as the next version of a TF Serving folder",
    "serve": "Configure and start TF Serving, or write a Dockerfile",
    "playground": "Try models out in the browser",
    "reproduce": "Run a paper's row of the README again, or rebuild a pretrained model",
}

_HELP = {"-h", "--help", "-help", "--helpfull", "--helpshort", "help"}


def _overview() -> str:
    lines = [f"  {name:11}{summary}" for name, summary in COMMANDS.items()]
    return "\n".join(
        [
            "usage: wordzoo COMMAND [--flag=value ...]",
            "",
            *lines,
            "",
            "wordzoo COMMAND --help shows its flags.",
        ]
    )


def dispatch(arguments: list[str]) -> None:
    if not arguments or arguments[0] in _HELP:
        print(_overview())
        return
    name = arguments[0]
    if name not in COMMANDS:
        raise UserError(f"There is no command '{name}'; the commands are {', '.join(COMMANDS)}.")
    command = importlib.import_module(f"wordzoo.cli.{name}_command")
    values = flags.FlagValues()
    command.define(values)
    if _HELP & set(arguments[1:2]) or (_HELP - {"help"}) & set(arguments):
        listing = [
            str(values.module_help(module)).split(":\n", 1)[1] for module in values.flags_by_module_dict()
        ]
        print(
            f"wordzoo {name}: {COMMANDS[name]}.\n",
            *listing,
            "  --flagfile: Read flags from a file, one a line.",
            sep="\n",
        )
        return
    try:
        rest = values(arguments)
    except flags.Error as error:
        raise UserError(f"{str(error).rstrip('.')}.") from None
    if rest[1:] and hasattr(command, "POSITIONAL"):
        values[command.POSITIONAL].value = rest.pop(1)
    if rest[1:]:
        raise UserError(f"'{rest[1]}' is not a flag; write flags as --name=value.")
    if name in ("train", "list") and ":" in (
        values.model or ""
    ):  # a user's class may lie in the current folder
        sys.path.append(str(Path.cwd()))
    command.run(values)
    sys.stdout.flush()


def _show_messages() -> None:
    log = logging.getLogger("wordzoo")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    logging.getLogger("absl").setLevel(logging.ERROR)


def main() -> int:
    startup.own_the_process()
    _show_messages()
    try:
        dispatch(sys.argv[1:])
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UserError, OSError) as error:
        print(f"wordzoo: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("wordzoo: There is not enough memory for this job.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("wordzoo: Interrupted.", file=sys.stderr)
        return 130
    return 0
