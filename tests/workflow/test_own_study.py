"""A researcher's own study, from the page that teaches it."""

import os
import pty
import re
import runpy
import shlex
import shutil
import subprocess
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import yaml
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from support.command import PROGRAM, TICKETS, read_sample, write_jsonl
from support.workflow import environment, launch, read_rows, replace_in, scheduled, write_yaml

from cflda.study.plan.config import overlaid, read_config
from cflda.study.project import ROOT
from cflda.study.steps.store import Data

GUIDE = (ROOT / "config" / "README.md").read_text("utf-8").partition("\n## The config")[0]
PIPELINE = """
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

pipeline = make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(3, 4)), LinearSVC())
"""


def run(folder, *arguments, succeeds=True, **variables):
    options = {"cwd": folder, "env": environment(folder, **variables), "text": True}
    done = subprocess.run(
        [*PROGRAM, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def block(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """The folder after the page's steps, with a fixed split beside its random ones."""
    folder = tmp_path_factory.mktemp("own")
    init, start = dict.fromkeys(
        line for text in block("sh") for line in text.splitlines() if line.startswith("cflda")
    )
    run(folder, *shlex.split(init, comments=True)[1:])
    study = folder / "my-study"
    with (study / "mine.py").open("a") as file:
        file.write("\n\n" + block("python")[0] + "\n\nimport helper\n")
    (study / "lib").mkdir()
    (study / "lib/helper.py").write_text("FLOOR = 0.01\n")
    config = yaml.safe_load((study / "study.yaml").read_text())
    for key, entries in yaml.safe_load(block("yaml")[0]).items():
        config[key] |= entries
    rows = [{"body": text, "kinds": labels} for text, labels in zip(*read_sample(), strict=True)]
    write_jsonl(study / "a.jsonl", rows[:80]), write_jsonl(study / "b.jsonl", rows[80:])
    config["datasets"]["fixed"] = {"data": "a.jsonl", "test": "b.jsonl", "label_columns": "kinds"}
    config["comparisons"]["baseline"] = {"better": "logistic", "than": "svm", "datasets": ["fixed"]}
    write_yaml(study / "study.yaml", config | {"code_folders": ["lib"]})
    (study / "output.txt").write_text(run(folder, *shlex.split(start, comments=True)[1:]))
    return study


@pytest.fixture
def study(taught, tmp_path):
    return shutil.copytree(taught, tmp_path / "copy")


def test_each_comparison_gets_a_verdict(taught):
    verdicts = {
        row["claim"]: row for row in read_rows(taught / "results/report/tables/verdicts.csv")
    }
    assert {name: row["cells"] for name, row in verdicts.items()} == {
        "entropy-helps": "4",
        "rarity-helps": "4",
        "baseline": "2",
    }
    cells = read_rows(taught / "results/report/tables/comparison-rarity-helps.csv")
    assert {(row["dataset"], row["splits"]) for row in cells} == {("tickets", "5"), ("fixed", "1")}
    assert all(float(row["low"]) <= float(row["difference"]) <= float(row["high"]) for row in cells)
    assert re.search(
        rf"rarity-helps +rarity-lda beats L-LDA +{verdicts['rarity-helps']['verdict']}",
        (taught / "output.txt").read_text(),
    )


def test_only_what_is_named_runs_and_the_report_is_about_that(taught):
    report = taught / "results/report"
    cutoffs = {
        row["method"]: row["cutoff"]
        for row in read_rows(report / "scores.csv")
        if row["headline"] == "1"
    }
    assert cutoffs == {"logistic": "native", "svm": "native"} | dict.fromkeys(
        ("entropy-lda", "rarity-lda", "l-lda"), "proportional"
    )
    text = (report / "README.md").read_text()
    assert "It leaves out the variation of training" in text
    assert not re.search("not run|Zou|Table [2-7]", text)
    assert not [*report.glob("article*"), *report.glob("tables/table-*")]


def test_a_fixed_split_has_the_training_parts_words_alone(taught):
    sizes = {row["dataset"]: row for row in read_rows(taught / "results/report/datasets.csv")}
    words = set(re.findall(r"[a-z0-9]+", " ".join(read_sample()[0][:80]).lower()))
    assert (sizes["fixed"]["documents"], sizes["fixed"]["words"]) == ("120", str(len(words)))


def test_an_edit_to_their_module_reruns_its_jobs_and_no_others(study):
    replace_in(study / "mine.py", "Your own classifier", "My classifier")
    assert "Nothing to be done" in run(study, "study", "run", "study.yaml", "-n")
    replace_in(study / "mine.py", "1.01 -", "1.02 -")
    rules, runs = scheduled(run(study, "study", "run", "study.yaml", "-n"))
    assert {name for name, _ in runs} == {"entropy-lda"}
    assert not rules & {"prepare", "split"}


def test_an_edit_to_a_module_in_another_code_folder_reruns_them_too(study):
    replace_in(study / "lib/helper.py", "FLOOR = 0.01", "FLOOR = 0.02")
    _, runs = scheduled(run(study, "study", "run", "study.yaml", "-n"))
    assert {name for name, _ in runs} == {"logistic", "entropy-lda", "rarity-lda"}


def test_the_page_goes_on_to_a_results_section(study):
    if not (mirror := os.environ.get("CFLDA_DATA_MIRROR")):
        pytest.skip("CFLDA_DATA_MIRROR names no folder with medical.")
    with (study / "mine.py").open("a") as file:
        file.write("\n\n" + block("python")[1])
    config = overlaid(read_config(study / "study.yaml"), yaml.safe_load(block("yaml")[1]))
    del config["comparisons"]["baseline"]
    write_yaml(study / "study.yaml", config)
    output = run(study, "study", "run", "study.yaml", CFLDA_DATA_MIRROR=mirror)
    assert {("tuned", "medical"), ("tagger", "fixed")} < scheduled(output)[1]
    assert re.search(r"tuning-helps .*different cutoffs: top-k against proportional", output)

    tables = study / "results/report/tables"
    cells = read_rows(tables / "comparison-tuning-helps.csv")
    assert {(row["metric"], row["dataset"], row["splits"]) for row in cells} == {
        (metric, *dataset)
        for metric in ("average_precision", "precision_at_3", "jaccard")
        for dataset in (("tickets", "5"), ("medical", "5"), ("fixed", "1"))
    }
    chosen = [row for row in read_rows(tables / "chosen.csv") if row["dataset"] == "medical"]
    assert sum(int(row["splits"]) for row in chosen) == 5
    tagger = next(r for r in read_rows(tables / "across-jaccard.csv") if r["method"] == "tagger")
    assert float(tagger["tickets"]) > 0.5
    assert not tagger["medical"]
    assert "too few data sets" in (study / "results/report/README.md").read_text()

    config["measures"]["hamming_loss"] = None
    write_yaml(study / "study.yaml", config)
    rules, runs = scheduled(run(study, "study", "run", "study.yaml", "-n"))
    assert "evaluate" in rules
    assert not runs


def test_a_mistake_stops_the_study_before_any_training(study):
    replace_in(study / "mine.py", "1.01 -", "-1 -")
    output = run(study, "study", "run", "study.yaml", succeeds=False)
    assert "Error in mine:entropy_weight: A word's weight must be from 0" in output
    assert "Training" not in output


def test_the_same_keys_work_over_the_papers_config_in_a_clone(taught, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    shutil.copy(taught / "mine.py", tmp_path / "elsewhere")
    shutil.copy(TICKETS, tmp_path)
    shutil.copytree(taught / "lib", tmp_path / "lib")
    config = yaml.safe_load((taught / "study.yaml").read_text())
    config |= {"datasets": {"tickets": {"data": "tickets.csv"}}, "only_datasets": "tickets"}
    config["comparisons"] = {"entropy-helps": config["comparisons"]["entropy-helps"]}
    write_yaml(tmp_path / "elsewhere/mine.yaml", config)
    picks = ["only_methods=entropy-lda,l-lda", "main_only=true"]
    launch(tmp_path, "--configfile", "elsewhere/mine.yaml", "--config", *picks)
    here, there = (
        [
            row
            for row in read_rows(folder / "results/report/scores.csv")
            if row["method"] in ("entropy-lda", "l-lda") and row["dataset"] == "tickets"
        ]
        for folder in (tmp_path, taught)
    )
    assert sorted(map(str, here)) == sorted(map(str, there))
    assert read_rows(tmp_path / "results/report/tables/verdicts.csv")[0]["cells"] == "2"


def test_a_terminal_gets_one_progress_display_and_a_log(study):
    shutil.rmtree(study / "results/evaluations")
    shutil.rmtree(study / "results/report")
    ours, theirs = pty.openpty()
    variables = environment(study, TERM="xterm", COLUMNS="150")
    command = [*PROGRAM, "study", "run", "study.yaml"]
    with subprocess.Popen(
        command, cwd=study, env=variables, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    assert re.search(r"\d+ of \d+ jobs, about 0:\d\d:\d\d left", shown.decode())
    assert "rarity-helps" in shown.decode()
    assert b"Finished jobid" not in shown
    assert "Finished jobid" in (study / "results/logs/run.log").read_text()


def test_the_wheel_has_the_rules_and_needs_no_clone(tmp_path):
    hatchling = pytest.importorskip("hatchling.builders.wheel")
    [wheel] = hatchling.WheelBuilder(str(ROOT)).build(
        directory=str(tmp_path), versions=["standard"]
    )
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    run(tmp_path, "study", "init", "new", PYTHONPATH=str(site))
    (tmp_path / "new/tickets.csv").write_text((ROOT / "examples/tickets.csv").read_text() + "\n")
    assert "exists already" in run(
        tmp_path, "study", "init", "new", succeeds=False, PYTHONPATH=str(site)
    )
    output = run(tmp_path, "study", "run", "new/study.yaml", "-n", "-p", PYTHONPATH=str(site))
    assert str(site / "cflda/study/packed") in output
    assert str(ROOT / "config") not in output
    assert {name for name, _ in scheduled(output)[1]} == {"logistic", "entropy-lda", "l-lda"}

    # Runs of characters can't be had from word counts.
    study = tmp_path / "new"
    (study / "letters.py").write_text(PIPELINE)
    config = read_config(study / "study.yaml") | {"splits": 2}
    config["methods"] = {"letters": {"model": "letters:pipeline", "input": "text"}}
    config["comparisons"] = {"letters-help": {"better": "letters", "than": "wd-lda"}}
    write_yaml(study / "study.yaml", config)
    run(tmp_path, "study", "run", "new/study.yaml", PYTHONPATH=str(site))
    [verdict] = read_rows(study / "results/report/tables/verdicts.csv")
    assert (verdict["claim"], verdict["cells"]) == ("letters-help", "2")

    data = Data.read(study / "results/corpora/tickets.npz", study / "results/splits/tickets.npz")
    texts, Y = np.array(data.corpus.texts, object), data.corpus.Y.toarray()
    train, test = data.splits[0]
    by_hand = OneVsRestClassifier(runpy.run_path(str(study / "letters.py"))["pipeline"])
    given = by_hand.fit(texts[train], Y[train]).predict(texts[test])
    rows = read_rows(study / "results/report/scores.csv")
    scores = {r["method"]: r["micro_f1"] for r in rows if (r["split"], r["headline"]) == ("0", "1")}
    assert set(scores) == {"letters", "wd-lda"}
    assert scores["letters"] == f"{f1_score(Y[test], given, average='micro'):.6f}"
