"""A model's settings, read from its source: importing it would start TensorFlow, and lose the comments."""

import ast
import importlib.machinery
import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wordzoo.errors import UserError


def _source(module: str) -> str | None:
    """Finds the file without running the packages above it."""
    top, *rest = module.split(".")
    spec = importlib.util.find_spec(top)
    for name in rest:
        spec = spec and importlib.machinery.PathFinder.find_spec(
            name, list(spec.submodule_search_locations or [])
        )
    return (
        Path(spec.origin).read_text("utf-8") if spec and spec.origin and spec.origin.endswith(".py") else None
    )


def _lineage(module: str, name: str) -> Iterator[tuple[str, ast.ClassDef, list[str]]]:
    """The class and its bases, the furthest first, each with its module and that module's lines."""
    source = _source(module) or ""
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom) and node.module and name in (alias.name for alias in node.names):
            yield from _lineage(node.module, name)
        elif isinstance(node, ast.ClassDef) and node.name == name:
            for base in reversed(node.bases):
                yield from _lineage(module, ast.unparse(base))
            yield module, node, source.split("\n")


def _assignments(definition: ast.ClassDef) -> Iterator[tuple[str, Any]]:
    for node in definition.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value is not None:
            yield ast.unparse(node.target if isinstance(node, ast.AnnAssign) else node.targets[0]), node


def _comment(node: Any, lines: list[str]) -> str:
    """The one that ends the field's line, or that stands on the line above."""
    above = lines[node.lineno - 2].strip()
    return above[2:] if above.startswith("# ") else lines[node.end_lineno - 1].partition("  # ")[2]


def settings_of(location: str) -> dict[str, dict[str, Any]]:
    """For each setting of the model `module:Class`: `default`, `help`, and `paper` where that differs."""
    named = [
        (module, ast.unparse(node.value))
        for module, definition, _ in _lineage(*location.split(":", 1))
        for name, node in _assignments(definition)
        if name == "settings_class"
    ]
    if not named:
        raise UserError(f"The settings of {location} cannot be found in its source.")
    settings: dict[str, dict[str, Any]] = {}
    paper = {}
    lineage = {
        (module, own.name): (own, lines) for module, own, lines in _lineage(*named[-1])
    }  # each base once
    for definition, lines in lineage.values():
        for name, node in _assignments(definition):
            if name == "PAPER":
                paper = ast.literal_eval(node.value)
            elif not name.isupper():
                entry = settings.setdefault(name, {"help": ""})
                comment = _comment(node, lines)
                if ast.unparse(node.annotation).startswith("Literal"):
                    entry["choices"] = ast.literal_eval(node.annotation.slice)
                    comment = f"{' | '.join(entry['choices'])}: {comment}"
                entry |= {"default": ast.literal_eval(node.value), "help": comment or entry["help"]}
    return {
        name: entry | ({"paper": paper[name]} if name in paper else {}) for name, entry in settings.items()
    }
