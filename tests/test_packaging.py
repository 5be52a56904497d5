"""The installed package: its names, its files, and the direction of its imports."""

import ast
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A module may import only from its own rank or a lower one. Modules that are not named have rank 0.
RANKS = {
    "text": 1,
    "vectors": 1,
    "layers": 2,
    "signatures": 2,
    "classification": 3,
    "translation": 3,
    "embeddings": 3,
    "language": 3,
    "tagging": 3,
    "crosslingual": 3.5,  # the same task as embeddings, with languages
    "datasets": 4,
    "training": 4,
    "export": 4,
    "workflows": 5,
    "playground": 5.5,
    "cli": 6,
}
TASKS = ("classification", "translation", "embeddings", "language", "tagging")
KNOW_NO_PAPER = ("training", "export", "datasets")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    copy = tmp_path / "source"
    for name in ("zoo", "datasets", "export", "benchmarks"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


def assert_trains_from(requirement, folder, data):
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--target",
        folder / "site",
        requirement,
    )
    script = (
        "import sys, wordzoo; model = wordzoo.train('nbsvm', sys.argv[1], 'run');"
        "wordzoo.evaluate(model, sys.argv[1], 'page.html'); print(wordzoo.export.__file__)"
    )
    location = run(
        sys.executable, "-c", script, data, cwd=folder, env=os.environ | {"PYTHONPATH": str(folder / "site")}
    )
    assert Path(location.strip()) == folder / "site/wordzoo/export/__init__.py"


def test_the_wheel_holds_only_wordzoo_and_runs_outside_the_checkout(source, tmp_path, reviews_csv):
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "-w",
        tmp_path,
        source,
    )
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {"wordzoo"}
    assert {"wordzoo/datasets/builders/checksums.tsv", "wordzoo/workflows/page.html.jinja"} <= set(names)
    assert_trains_from(wheel, tmp_path, reviews_csv)


@pytest.mark.slow
def test_it_installs_from_a_git_url(source, tmp_path, reviews_csv):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "-m",
        "Test",
        cwd=source,
    )
    assert_trains_from(f"git+{source.as_uri()}", tmp_path, reviews_csv)


def test_imports_point_down():
    upward = []
    for path in (path for name in ("zoo", "datasets", "export") for path in (ROOT / name).rglob("*.py")):
        own = path.relative_to(ROOT).parts[path.is_relative_to(ROOT / "zoo")].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if (
                isinstance(node, ast.ImportFrom)
                and node.module.startswith("wordzoo.")
                and not own.startswith("__")
            ):
                used = node.module.split(".")[1]
                if RANKS.get(used, 0) > RANKS.get(own, 0) or (
                    used in TASKS and own != used and own in (*KNOW_NO_PAPER, *TASKS)
                ):
                    upward.append((path.name, node.module))
    assert upward == []
