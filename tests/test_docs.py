"""The manual's commands, code and links agree with the product."""

import ast
import importlib
import re
import shlex
from itertools import takewhile
from pathlib import Path

import pytest
from absl import flags

from wordzoo import catalogue

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])


@each_page
def test_every_command_has_the_flags_and_models_that_are_written(page):
    text = page.read_text("utf-8")
    for line in re.findall(r"(?m)(?:^|`)wordzoo ([a-z]+ --[^`\n]*=[^`\n]*)", text):
        arguments = list(takewhile(lambda word: word not in "<>", shlex.split(line, comments=True)))
        values = flags.FlagValues()
        importlib.import_module(f"wordzoo.cli.{arguments[0]}_command").define(values)
        assert {word.removeprefix("--").partition("=")[0] for word in arguments[1:]} <= set(values), line
        for word in (word for word in arguments if arguments[0] == "train" and word.startswith("--model=")):
            assert ":" in word or word.removeprefix("--model=") in catalogue.PAPERS, line


@each_page
def test_every_name_that_the_code_imports_exists(page):
    for code in re.findall(r"(?s)```python\n(.*?)```", page.read_text("utf-8")):
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.ImportFrom):
                names = [alias.name for alias in node.names]
                module = __import__(node.module, fromlist=names)
                assert all(hasattr(module, name) for name in names), ast.unparse(node)


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"(?<!\")\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings], anchor
