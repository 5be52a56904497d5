"""Peak memory of training the default translator on Multi30k, and on ten times as many pairs made from it.

usage: python benchmarks/translation_memory.py
"""

import harness

from wordzoo.datasets import read_pairs

pairs, rows = read_pairs("multi30k/en-de")[0], []
for copies in (1, 10):
    with harness.scratch() as folder:
        for language, texts in (("en", pairs.sources), ("de", pairs.targets)):
            numbered = (f"{copy} {text}\n" for copy in range(copies) for text in texts)
            (folder / f"train.{language}").write_text("".join(numbered), "utf-8")
        data = f"{folder / 'train.en'},{folder / 'train.de'}"
        rows.append(
            [f"{copies * len(pairs):,}", *harness.train("rnnsearch", data, folder / "run", ["--minutes=1"])]
        )
harness.show("rnnsearch", rows, ["pairs", "minutes", "peak GB"])
