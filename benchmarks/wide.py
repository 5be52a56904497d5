"""Every model through the command line, Python and the SavedModel, at two sizes of data it was not tuned on.

usage: python benchmarks/wide.py [MODEL ...] [--peers]

Each model has a process of its own, forked after TensorFlow's import, and trains for one epoch. `--peers`
adds the ratios to the peers, which need `make benchmark-peers`.
"""

import io
import logging
import multiprocessing
import os
import resource
import subprocess
import sys
import timeit
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import harness

import wordzoo
from wordzoo import catalogue

PEER_RACES = [["speed.py"], ["word_vectors.py"], ["language_models.py", "speed"], ["autoencoder_speed.py"]]
COMMANDS = {
    "classify": "predict",
    "translate": "translate",
    "embed": "embed",
    "model language": "score",
    "tag": "tag",
}
HEADERS = ["model", "train s", "× at 10×", "export s", "start s", "one text ms", "served", "command KB/s"]
HEADERS += ["Python", "served", "× at 10×", "long text", "peak GB", "4 MB text s", "its GB"]


def seconds(work: Callable[..., Any], *arguments: Any, rounds: int = 1) -> float:
    return min(timeit.repeat(lambda: work(*arguments), "import gc; gc.enable()", number=1, repeat=rounds))


def peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def job(name: str, scale: int, folder: Path) -> dict[str, Any]:
    """Keywords for `wordzoo.train`: a tenth of the data at a `scale` of 1, and all of it at 10."""
    from wordzoo.datasets import (
        read_concepts,
        read_examples,
        read_lexicon,
        read_pairs,
        read_tagged,
        read_treebank,
    )
    from wordzoo.workflows.loading import word_vectors_of

    def part(rows: Any, size: int) -> Any:
        picked = list(range(0, len(rows), max(len(rows) // size, 1)))[: size : 10 // scale]
        return rows.take(picked) if hasattr(rows, "take") else [rows[row] for row in picked]

    kind, task = catalogue.model_class(name), catalogue.PAPERS[name].task
    if task == "translate":
        directions = {"multi_source": ["de-en", "fr-en"], "multi_target": ["en-de", "en-fr"]}
        directions["multiway"] = ["de-en", "en-de"]
        parts = [read_pairs(f"ntrex/{own}", split="test")[0] for own in directions.get(name, ["en-de"])]
        return {
            "data": [part(own, 400) for own in parts],
            "valid": [own.take(range(1, 9, 2)) for own in parts],
        }
    if task == "tag":
        return {"data": part(read_tagged("ud/fr"), 2000)}
    news, reads = (
        part(read_examples("bbc_news"), 200 if task == "model language" else 1000),
        getattr(kind, "reads", ""),
    )
    if task != "embed across languages" and reads not in ("treebank", "lexicon"):
        own: dict[str, Any] = {"data": news if task == "classify" else news.texts}
        images = (
            {"image_features": word_vectors_of("vectors_multi").of_language("en")} if "ground" in name else {}
        )
        return own | images | ({"minutes": 0.02 * scale} if name == "auto" else {})
    if reads == "treebank":
        path = folder / f"{scale}.conllu"
        rows = (
            zip(own.words, own.heads, own.relations, strict=True)
            for own in part(list(read_treebank("ud/fr")), 2000)
        )
        lines = (
            [
                f"{at}\t{word}\t_\t_\t_\t_\t{head}\t{label}\t_\t_\n"
                for at, (word, head, label) in enumerate(own, 1)
            ]
            for own in rows
        )
        path.write_text("\n".join(map("".join, lines)), "utf-8")
        return {"data": path}
    vectors = word_vectors_of("vectors_multi") if "vectors" in getattr(kind, "takes", ["vectors"]) else None
    if reads == "lexicon":
        lexicon = read_lexicon(Path(os.environ["WORDZOO_DATA"], "retrofitting/lexicons/ppdb-xl.txt"))
        return {"data": dict(part(list(lexicon.items()), 100_000)), "vectors": vectors.of_language("en")}
    if reads == "concepts":
        concepts = {
            code: dict(part(list(read_concepts(f"mvso/{code}").items()), 800)) for code in ("en", "de")
        }
        return {"data": concepts, "vectors": vectors}
    pairs = part(read_pairs("comtrans/en-fr")[0], 5000)
    if name == "multicluster":
        return {"unlabelled": {"en": pairs.sources, "fr": pairs.targets}}
    given = (
        {code: vectors.of_language(code) for code in ("en", "fr")[: 1 + (reads == "dictionary")]}
        if vectors
        else None
    )
    if reads == "dictionary":
        return {
            "vectors": {
                code: type(own)(own.words[: 2000 * scale], own.matrix[: 2000 * scale])
                for code, own in given.items()
            }
        }
    return {"data": pairs, "vectors": given}


def measured(name: str) -> list[str]:
    import tensorflow as tf

    from wordzoo.cli.main import dispatch
    from wordzoo.datasets import read_examples, read_pairs
    from wordzoo.export import publish
    from wordzoo.text.limits import TEXT_BYTES

    logging.getLogger("wordzoo").setLevel(logging.ERROR)
    with harness.scratch() as folder:
        jobs, models = [job(name, scale, folder) for scale in (1, 10)], []
        training = [
            seconds(lambda own=own: models.append(wordzoo.train(name, epochs=1, **own))) for own in jobs
        ]
        exporting, model = seconds(lambda: publish(models[1], folder / "export")), models[1]
        translates, sources = model.task == "translate", getattr(model, "sources", 1)
        texts = (
            read_pairs("tatoeba/en-de", split="test")[0].sources[::8]
            if translates
            else read_examples("20newsgroups").texts[::20]
        )
        texts = [" ".join(text.split()[:300]) for text in texts][
            : 150 if model.task == "model language" else None
        ]
        long = " ".join(texts * 20)[: 3000 // sources**2 if translates else len(texts) * 300]
        asked = (
            dict(zip(("language", "target_language"), model.directions[0], strict=True))
            if translates and model.directions
            else {}
        )

        def joined(batch: list[str]) -> list[str]:
            return ["\t".join([text] * sources) for text in batch]

        arguments = [COMMANDS[model.task], f"--model={folder / 'export'}"]
        arguments += [f"--{key}={code}" for key, code in asked.items()]

        def fresh_command(batch: list[str]) -> None:
            line = [sys.executable, "-Pm", "wordzoo", *arguments]
            subprocess.run(line, input="\n".join(joined(batch)), text=True, capture_output=True, check=True)

        def command(batch: list[str]) -> None:
            sys.stdin = io.TextIOWrapper(io.BytesIO("\n".join(joined(batch)).encode()))
            with redirect_stdout(io.TextIOWrapper(io.BytesIO())):
                dispatch(arguments)

        def python(batch: list[str]) -> None:
            model.predict(joined(batch), **asked)

        saved = tf.saved_model.load(str(folder / "export/1"))
        signature = saved.signatures["serving_default"]

        def served(batch: list[str]) -> None:
            names = signature.structured_input_signature[1]
            signature(
                **{
                    key: tf.constant(batch if key.startswith("text") else [asked.get(key, "")] * len(batch))
                    for key in names
                }
            )

        start, size = seconds(fresh_command, ["A dog runs."]), sum(map(len, texts)) / 1000
        single = [seconds(own, ["A dog runs."], rounds=6) for own in (python, served)]
        small = seconds(python, texts[::10], rounds=3)
        large = [seconds(command, texts), *(seconds(own, texts, rounds=3) for own in (python, served))]
        slowdown = seconds(python, [long], rounds=2) / (len(long) / 1000) / (large[1] / size)
        usual_peak, huge = peak(), " ".join(texts * 30).encode()[: TEXT_BYTES - 100].decode(errors="ignore")
        at_the_limit = [] if translates else [seconds(python, [huge]), peak()]  # a translator takes minutes
    figures = [training[0], training[1] / training[0], exporting, start, *(1000 * own for own in single)]
    figures += [
        *(size / own for own in large),
        10 * (large[1] / size) / (small / (sum(map(len, texts[::10])) / 1000)),
        slowdown,
        usual_peak,
        *at_the_limit,
    ]
    row = [name, *(f"{figure:,.0f}" if figure > 99 else f"{figure:.1f}" for figure in figures)]
    print(*row, sep=" | ", file=sys.stderr, flush=True)
    return row


if __name__ == "__main__":
    names = [name for name in sys.argv[1:] if not name.startswith("--")] or list(catalogue.PAPERS)
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["wordzoo.workflows.train"])
    with context.Pool(1, maxtasksperchild=1) as pool:
        jobs = [pool.apply_async(measured, [name]) for name in names]
        pool.close()
        pool.join()
    harness.show("Every model", [own.get() for own in jobs], HEADERS)
    for script, *arguments in PEER_RACES if "--peers" in sys.argv else []:
        subprocess.run([sys.executable, harness.HERE / script, *arguments], check=True)
