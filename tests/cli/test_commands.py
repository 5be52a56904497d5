import csv
import dataclasses
import json
import subprocess
import sys
from html.parser import HTMLParser

import commands
import made_up
import pytest
from commands import call

import wordzoo
from wordzoo import catalogue
from wordzoo.cli.main import COMMANDS

GOOD, BAD = "The film was very good and.", "The film was not good and."


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_help_and_list_import_no_tensorflow():
    calls = [
        ["--help"],
        ["list"],
        ["list", "--json"],
        ["list", "--model=han"],
        *([name, "--help"] for name in COMMANDS),
    ]
    script = f"""
import sys
from wordzoo.cli.main import main
for sys.argv[1:] in {calls}:
    assert main() == 0
assert not {{"tensorflow", "keras"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert all(word in done.stdout for word in ("kim_cnn", "imdb", "--split_seed", "--top_k", "HN-ATT"))


@pytest.mark.parametrize("name", catalogue.PAPERS)
def test_listed_settings_are_the_real_ones_and_all_have_help(name):
    listed, real = (
        json.loads(call("list", f"--model={name}", "--json")[1])["settings"],
        catalogue.model_class(name).settings_class(),
    )
    assert {key: row["default"] for key, row in listed.items()} == json.loads(
        json.dumps(dataclasses.asdict(real))
    )
    assert {key: row["paper"] for key, row in listed.items() if "paper" in row} == real.PAPER
    assert all(row["help"] and not row["help"].endswith(": ") for row in listed.values())


def test_the_whole_path_with_a_flagfile_keeps_the_streams_clean(reviews_csv, tmp_path):
    (tmp_path / "job.flags").write_text(f"--model=nbsvm\n--data={reviews_csv}\n--out={tmp_path / 'run'}\n")
    training = commands.spawn("train", f"--flagfile={tmp_path / 'job.flags'}", "--json")
    output, messages = training.communicate()
    assert messages.splitlines() == [
        "Training on 270 texts, validating on 30.",
        f"Exported to {tmp_path / 'run/export/1'}.",
    ]
    assert json.loads(output)["scored_on"] == "validation"
    output, messages = commands.spawn("predict", f"--model={tmp_path / 'run'}").communicate(
        f"{GOOD}\n\n{BAD}"
    )
    assert [record["label"] for record in json_lines(output)][::2] == [
        "positive",
        "negative",
    ] and messages == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["trian"], "no command 'trian'"),
        (["train", "--data=x.csv", "--epoch=3"], "Did you mean: epochs"),
        (["train", "--data=x.csv"], "Give --out"),
        (["train", "--data=absent.csv", "--out=unused"], "absent.csv"),
        (["train", "--data=x.csv", "--out=unused", "--set=units"], "key=value"),
        (["predict"], "--model"),
        (["predict", "--model=absent"], "no run or SavedModel in absent"),
        (["predict", "--model=m", "--input=a.csv", "--output=./a.csv"], "is the input"),
    ],
)
def test_a_mistake_is_one_line(arguments, cause):
    code, output, message = call(*arguments)
    assert (code, output, message.count("\n")) == (1, "", 1) and cause in message


def test_evaluate_prints_tables_or_json(kim_run, reviews_csv):
    arguments = ["evaluate", f"--model={kim_run}", f"--data={reviews_csv}"]
    scores = json.loads(call(*arguments, "--json")[1])
    assert scores == wordzoo.evaluate(kim_run, reviews_csv) and scores["seen_in_training"] == 300
    assert all(
        word in call(*arguments)[1]
        for word in ("majority", "recall", "coverage", f"{scores['accuracy']:.4f}")
    )


def test_predict_gives_a_row_for_each_row_with_the_kept_columns(kim_run, tmp_path):
    (tmp_path / "new.csv").write_text(f"id;label;Text\n007;NA;{GOOD}\n008;x;\n009;y;{BAD}\n", "utf-16")
    arguments = ["predict", f"--model={kim_run}", f"--input={tmp_path / 'new.csv'}", "--keep=id,label"]
    assert call(*arguments, f"--output={tmp_path / 'out.csv'}")[:2] == (0, "")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == ["id", "input_label", "label", "confidence", "p(negative)", "p(positive)"]
    assert [(row["id"], row["input_label"]) for row in rows] == [("007", "NA"), ("008", "x"), ("009", "y")]
    records = json_lines(call(*arguments, "--top_k=1", "--threshold=0.8")[1])
    assert [record["label"] for record in records] == ["positive", None, "negative"]
    assert list(records[2]["probabilities"]) == ["negative"]


def test_labels_come_back_as_written(tmp_path):
    examples = made_up.reviews(100)
    examples.labels[:] = [("007" if label == "positive" else "NA",) for (label,) in examples.labels]
    call(
        "train",
        "--model=nbsvm",
        "--epochs=1",
        "--minutes=0.0001",
        f"--data={made_up.write_csv(tmp_path / 'data.csv', examples)}",
        f"--out={tmp_path / 'run'}",
    )
    assert (
        call("export", f"--model={tmp_path / 'run'}", f"--to={tmp_path / 'run/export'}")[1]
        == f"{tmp_path / 'run/export/2'}\n"
    )
    output = call("predict", f"--model={tmp_path / 'run/export'}", stdin=f"{GOOD}\r\n{BAD}\r\n".encode())[1]
    assert [record["label"] for record in json_lines(output)] == ["007", "NA"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_pages_show_users_markup_as_text(kim_run, tmp_path):
    markup = "<script>alert(1)</script><img src=x> &amp; very good"
    (tmp_path / "test.csv").write_text(f"text,label\n{markup},<iframe>\n{BAD},negative\n")
    arguments = [f"--model={kim_run}", f"--html={tmp_path / 'page.html'}"]
    output = call("explain", *arguments, "--summary_count=1", stdin=f"{markup}\nA film. {BAD}\n".encode())[1]
    assert json_lines(output)[1]["summary"] == BAD
    explanation = Page(tmp_path / "page.html")
    assert call("evaluate", *arguments, f"--data={tmp_path / 'test.csv'}")[0] == 0
    evaluation = Page(tmp_path / "page.html")
    for page in (explanation, evaluation):
        assert (
            markup in page.text
            and "mark" in page.tags
            and not page.tags & {"script", "img", "iframe", "link"}
        )
    assert (
        "Confusion" in evaluation.text
        and "true label: <iframe>" in evaluation.text
        and BAD not in evaluation.text
    )


def test_predicting_imports_nothing_that_only_training_needs(kim_run):
    process = commands.spawn("predict", f"--model={kim_run}", PYTHONPROFILEIMPORTTIME="1")
    output, imports = process.communicate("good\n")
    assert "label" in output and "wordzoo.workflows.loading" in imports and "sklearn" not in imports
