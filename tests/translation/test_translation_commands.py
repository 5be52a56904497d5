import csv
import json

import made_up
import pytest
from commands import call, flags, spawn
from own_models import BagToSequence

import wordzoo


def records(output):
    return [json.loads(line) for line in output.split("\n")[:-1]]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("translator")
    data = made_up.write_parallel(folder / "train", made_up.phrases(500))
    training = spawn("train", f"--data={data}", f"--out={folder / 'run'}", *flags(made_up.tiny("rnnsearch")))
    output, messages = training.communicate()
    assert training.returncode == 0, messages
    assert all(line.startswith(("Training on", "epoch", "Exported")) for line in messages.splitlines())
    assert "validation" in output and "copying the source" in output and "tok:13a" in output
    assert 'source: "train.en,train.de"' in (folder / "run/export/1/model_card.md").read_text()
    return f"--model={folder / 'run'}"


def test_n_lines_in_give_n_lines_out(run):
    lines = "big dog.\n\nred\rcat.\r\nold\x85cat\u2028runs.\n   \nbig cat."
    assert call("translate", run, stdin=lines.encode()) == (
        0,
        "Hund groß.\n\nKatze rot.\nläuft Katze alt.\n\nKatze groß.\n",
        "",
    )


def test_n_best_and_samples_are_those_of_python(run):
    model, texts = wordzoo.load(run.partition("=")[2]), ["big dog.", "zzz", "zzz"]
    stdin = "\n".join(texts).encode()
    assert [
        own["n_best"] for own in records(call("translate", run, "--n_best=7", stdin=stdin)[1])
    ] == model.n_best(texts, 7)
    drawn = records(call("translate", run, "--temperature=3", "--seed=4", "--json", stdin=stdin)[1])
    assert drawn == model.sample(texts, 4, 3) and drawn[1] != drawn[2]


def test_a_table_keeps_its_ids(run, tmp_path):
    (tmp_path / "in.csv").write_text('id;text\n007;"big dog.\nred cat."\n008;\n')
    assert (
        call(
            "translate",
            run,
            f"--input={tmp_path / 'in.csv'}",
            "--keep=id",
            f"--output={tmp_path / 'out.csv'}",
        )[0]
        == 0
    )
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["id"], row["translation"]) for row in csv.DictReader(file)]
    assert rows == [("007", "Hund groß.\nKatze rot."), ("008", "")]


def test_evaluate_score_and_align(run, tmp_path):
    pairs = made_up.phrases(20, seed=1)
    data = f"--data={made_up.write_parallel(tmp_path / 'test', pairs)}"
    (scores,) = records(call("evaluate", run, data, "--json", "--beam=2")[1])
    assert scores["bleu"] > 95 and scores["chrf"] > 95 and scores["texts"] == 20
    scored = records(call("score", run, data)[1])
    assert [own["translation"] for own in scored] == pairs.targets and min(
        own["score"] for own in scored
    ) > -2
    (aligned,) = records(call("align", run, f"--html={tmp_path / 'map.html'}", stdin=b"big <b>dog.")[1])
    assert aligned["source"] == ["big", "<b>dog."] and len(aligned["alignment"]) == len(aligned["target"])
    assert "&lt;b&gt;dog." in (tmp_path / "map.html").read_text()


def test_the_served_beam_is_set_at_export(run, tmp_path):
    assert call("export", run, f"--to={tmp_path}", "--beam=3")[0] == 0
    signature = wordzoo.export.Export(tmp_path / "1").saved_model().signatures["n_best"]
    assert signature(text=["big dog."])["translations"].shape == (1, 3)


def test_a_model_of_the_other_task_is_named(run, kim_run):
    assert "is a translator; use it with wordzoo translate" in call("predict", run)[2]
    assert "is a classifier; use it with wordzoo predict" in call("translate", f"--model={kim_run}")[2]
    assert "Only translators" in call("translate", f"{run},{kim_run}")[2]


def test_a_users_own_class_runs_from_its_export_without_the_class(tmp_path, monkeypatch):
    model = wordzoo.train(BagToSequence, made_up.phrases(100), tmp_path, epochs=3, dimensions=8)
    monkeypatch.delattr("own_models.BagToSequence")
    served, pairs = wordzoo.load(tmp_path), made_up.phrases(3, seed=1)
    assert served.location == "own_models:BagToSequence"
    assert served.translate(pairs.sources) == model.translate(pairs.sources)
    assert served.score(pairs, beam=1)["perplexity"] == pytest.approx(model.perplexity(pairs), rel=1e-4)
