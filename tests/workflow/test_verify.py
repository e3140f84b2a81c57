"""Publishing a study, and catching a report that didn't come from the code."""

import json
import re
import shutil

import joblib
import numpy as np
import pytest
import yaml
from support.report_folder import MAIN_RUNS, add_readings, write_csv, write_study
from support.workflow import launch, read_rows, replace_in, scheduled, write_yaml

from cflda.errors import CfldaError
from cflda.study.plan.config import DEFAULT_CONFIG, ROOT, read_config
from cflda.study.release.parts import merge_parts, published_datasets, read_provenance
from cflda.study.release.publish import publish
from cflda.study.release.retrain import Retrained
from cflda.study.release.verify import (
    PUBLISHED,
    check_checksums,
    check_rendering,
    check_training,
    verify,
)
from cflda.study.report.render import render, typeset
from cflda.study.steps.collect import evidence_checksums, sha256

pytestmark = pytest.mark.xdist_group("finished-study")


@pytest.fixture
def reports(study):
    return shutil.copytree(study / "results/report", study / "reports")


@pytest.fixture
def check(study, reports, monkeypatch, capsys):
    """Verify in this process, where a test can change the code. Returns the verdict and text."""
    monkeypatch.chdir(study)
    monkeypatch.setenv("CFLDA_DATA_MIRROR", str(study / "no-mirror"))

    def run(**options):
        with joblib.parallel_config("sequential"):
            passed = verify(reports, read_config(DEFAULT_CONFIG, study / "mine.yaml"), **options)
        return passed, capsys.readouterr().out

    return run


def edit_score(reports, change):
    row = next(row for row in read_rows(reports / "scores.csv") if row["method"] == "svm")
    edited = row | {"micro_f1": f"{float(row['micro_f1']) - change:.6f}"}
    replace_in(reports / "scores.csv", ",".join(row.values()), ",".join(edited.values()))


def edit_provenance(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_published_study_verifies(study):
    (study / "reports/benchmarks").mkdir(parents=True)
    (study / "reports/benchmarks/speed.csv").write_text("kept")
    (study / "reports/stale.csv").write_text("dropped")
    launch(study, "publish")

    def names(folder):
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}

    built = {name for name in names(study / "results/report") if ".snakemake" not in name}
    assert names(study / "reports") == built | {"benchmarks", "benchmarks/speed.csv"}
    shutil.rmtree(study / "results")
    output = launch(study, "verify", "--configfile", "mine.yaml", CI="true")
    assert "Rendering the report again: passed" in output
    assert "its figures must be equal" in output
    tables = {path.relative_to(study / "reports") for path in study.glob("reports/evidence/*.csv")}
    assert len(tables) == 5
    assert all(f"figures of {name} compared" in output for name in tables)
    # Four methods and a further η, and then three variants and three methods that have none.
    assert "240 figures of scores.csv compared. Largest difference 0.0000" in output
    assert "288 figures of readings.csv compared. Largest difference 0.0000" in output


def test_an_edited_table_fails(reports, check):
    table = next(path for path in sorted(reports.glob("tables/*.csv")) if "0." in path.read_text())
    replace_in(table, "0.", "1.")
    (reports / "tables/extra.csv").write_text("1\n")
    passed, output = check()
    assert not passed
    assert f"tables/{table.name} differs" in output
    assert "tables/extra.csv is not a file that the code renders" in output
    assert "Training again: passed" in output


def test_a_score_edited_in_its_last_digit_fails(reports, check):
    edit_score(reports, 0.000001)
    passed, output = check()
    assert not passed
    assert "scores.csv is not the file that the study wrote" in output


def test_an_edited_score_fails_even_with_a_report_to_match(reports, check):
    edit_score(reports, 0.05)
    edit_provenance(reports / "provenance.json", scores_sha256=sha256(reports / "scores.csv"))
    render(reports, PUBLISHED, reports, figures=True)
    passed, output = check()
    assert not passed
    assert "Rendering the report again: passed" in output
    assert "svm on mine, split 0, native: micro_f1 is" in output


def test_an_edited_reading_fails_even_with_a_report_to_match(reports, check):
    rows = read_rows(reports / "readings.csv")
    row = next(row for row in rows if (row["samples"], row["split"]) == ("4", "1"))
    edited = row | {"macro_f1": f"{float(row['macro_f1']) - 0.05:.6f}"}
    replace_in(reports / "readings.csv", ",".join(row.values()), ",".join(edited.values()))
    provenance = read_provenance(reports)
    assert "readings.csv is not the file" in check_checksums(reports, provenance)[0]
    edit_provenance(reports / "provenance.json", readings_sha256=sha256(reports / "readings.csv"))
    render(reports, PUBLISHED, reports, figures=True)
    passed, output = check()
    assert not passed
    assert "Rendering the report again: passed" in output
    assert "(samples 4, base e, min_documents 1) on mine, split 1, proportional: macro_f1" in output


def test_on_the_same_processor_a_last_digit_fails_even_with_a_checksum_to_match(reports, check):
    edit_score(reports, 0.000001)
    edit_provenance(reports / "provenance.json", scores_sha256=sha256(reports / "scores.csv"))
    assert "svm on mine, split 0, native: micro_f1 is" in check()[1]
    edit_provenance(reports / "provenance.json", arithmetic=["another"])
    assert "Training again: passed" in check()[1]


def test_another_eta_fails_on_any_processor(monkeypatch):
    """On the published results, and with nothing trained."""
    reports, config = ROOT / "reports", read_config(DEFAULT_CONFIG)
    monkeypatch.setattr("cflda.study.release.verify.retrain", lambda *_: Retrained({}, {}))

    def problems():
        return set(check_training(reports, read_provenance(reports), config, ["enron"]))

    before = problems()
    assert config["methods"]["wd-lda"]["params"]["weight_scale"] == 3
    config["methods"]["wd-lda"]["params"]["weight_scale"] = 2
    [problem] = problems() - before
    assert "wd-lda now has η = 2, but its published scores on enron are not" in problem
    assert not any("η" in each for each in before)


@pytest.mark.parametrize(
    ("table", "column", "change"), [("word-weights", "weight", 0.00001), ("traces", "mean", 0.05)]
)
def test_edited_evidence_fails_even_with_a_checksum_to_match_and_from_another_processor(
    reports, check, table, column, change
):
    path = reports / f"evidence/{table}.csv"
    first, *rest = read_rows(path)
    write_csv(path, [first | {column: f"{float(first[column]) + change:.6f}"}, *rest])
    provenance = read_provenance(reports)
    [problem] = check_checksums(reports, provenance)
    assert f"evidence/{table}.csv is not the file" in problem
    forged = {"evidence_sha256": evidence_checksums(reports), "arithmetic": ["another"]}
    edit_provenance(reports / "provenance.json", **forged)
    render(reports, PUBLISHED, reports, figures=True)
    passed, output = check()
    assert not passed
    assert "Rendering the report again: passed" in output
    assert re.search(rf"evidence/{table}.csv, row mine, .*: {column} is", output)


@pytest.fixture(scope="module")
def reconstructed(finished, tmp_path_factory):
    """The finished study, published, with `./run reconstruct` on a generated set added to it."""
    folder = shutil.copytree(finished, tmp_path_factory.mktemp("reconstructed") / "study")
    shutil.copytree(folder / "results/report", folder / "reports")
    config = yaml.safe_load((folder / "mine.yaml").read_text())
    # A real set's name and published figures, on the generated file.
    config["datasets"]["medical"] = {"data": "data/mine.arff", "xml": "data/mine.xml"}
    config["reconstruction"] = {"smoothing": {"beta": [0.01, 1]}, "search_splits": 1}
    config["reconstruction"]["protocols"] = {"training": ["random-66", "first-50"], "beta": [1]}
    config["verify"] |= {"every_method": {"mine": [], "medical": []}, "readings": {"mine": []}}
    config["verify"]["readings"]["medical"] = []
    del config["only_methods"], config["only_datasets"]
    write_yaml(folder / "mine.yaml", config)
    options = ["--configfile", "mine.yaml", "--config", "only_datasets=medical"]
    rules, runs = scheduled(launch(folder, "reconstruct", *options))
    assert not runs
    assert not rules & {"train_readings", "evaluate", "weight_evidence", "article"}
    launch(folder, "publish")
    return folder


@pytest.mark.parametrize(
    ("table", "stage", "place"),
    [
        ("smoothing", None, "wd-lda (β 0.01) on medical, split 0"),
        ("protocols", "search", "dep-lda (search: random-66, β 1, β′ each) on medical, split 0"),
        ("protocols", "own-set", "rakel (own-set: "),
    ],
)
def test_an_edit_to_the_search_for_the_papers_figures_fails(
    reconstructed, tmp_path, monkeypatch, table, stage, place
):
    reports = shutil.copytree(reconstructed / "reports", tmp_path / "reports")
    monkeypatch.chdir(reconstructed)
    config, path = (
        read_config(DEFAULT_CONFIG, reconstructed / "mine.yaml"),
        reports / f"{table}.csv",
    )
    wanted = (place.split()[0], stage)
    row = next(row for row in read_rows(path) if (row["method"], row.get("stage")) == wanted)
    edited = row | {"micro_f1": f"{float(row['micro_f1']) - 0.05:.6f}"}
    replace_in(path, ",".join(row.values()), ",".join(edited.values()))
    provenance = read_provenance(reports)
    assert f"{table}.csv is not the file" in check_checksums(reports, provenance)[0]
    with joblib.parallel_config("sequential"):
        problem, in_the_mean = check_training(reports, provenance, config, ["medical"])
    assert place in problem
    assert f"The figures of {table}.csv differ" in in_the_mean


def test_the_search_is_published_beside_the_scores_and_rendered_from_its_tables(
    reconstructed, finished
):
    reports = reconstructed / "reports"
    assert read_rows(reports / "scores.csv") == read_rows(finished / "results/report/scores.csv")
    assert read_provenance(reports)["parts"][1]["added"] == ["smoothing", "protocols"]
    assert "## The published figures" in (reports / "README.md").read_text("utf-8")
    assert check_checksums(reports, read_provenance(reports)) + check_rendering(reports) == []


def test_a_method_is_added_to_a_published_data_set(study, reports, tmp_path):
    new = shutil.copytree(reports, tmp_path / "new")
    whole = read_rows(reports / "scores.csv")
    write_csv(reports / "scores.csv", [row for row in whole if row["method"] != "svm"])
    write_csv(new / "scores.csv", [row for row in whole if row["method"] in ("svm", "rakel")])
    config = read_config(DEFAULT_CONFIG, study / "mine.yaml")
    merge_parts(reports, new, config, tmp_path / "both", add=True)
    assert sorted(read_rows(tmp_path / "both/scores.csv"), key=str) == sorted(whole, key=str)


def test_an_edited_number_in_the_article_or_a_figure_fails(tmp_path):
    write_study(tmp_path, datasets=["medical"], runs=MAIN_RUNS[1:4], splits=2)
    add_readings(tmp_path)
    render(tmp_path, PUBLISHED, tmp_path, figures=True)
    source = (tmp_path / "article.typ").read_bytes()
    typeset(tmp_path, tmp_path / "article.pdf")
    assert check_rendering(tmp_path) == []

    # The PDF alone is edited, so its source gives nothing away.
    replace_in(tmp_path / "article.typ", "with\n66% of", "with\n67% of")
    typeset(tmp_path, tmp_path / "article.pdf")
    (tmp_path / "article.typ").write_bytes(source)
    figure = tmp_path / "figures/traces.svg"
    figure.write_text(re.sub(r"\nL (\d+)", r"\nL 1\1", figure.read_text("utf-8"), count=1), "utf-8")
    problems = {problem.split()[0]: problem for problem in check_rendering(tmp_path)}
    assert set(problems) == {"article.pdf", "figures/traces.svg", "index.html"}
    assert "67% of" in problems["article.pdf"]


def test_a_part_is_published_beside_the_others_only_while_they_verify(study, reports):
    config = yaml.safe_load((study / "mine.yaml").read_text())
    config["datasets"]["yours"] = config["datasets"]["mine"] | {"sample": 100}
    write_yaml(study / "mine.yaml", config | {"only_datasets": ["yours"], "only_methods": ["svm"]})
    launch(study, "--configfile", "mine.yaml")
    before = {name: read_rows(reports / name) for name in ("readings.csv", "evidence/traces.csv")}
    scores, provenance = read_rows(reports / "scores.csv"), read_provenance(reports)

    original = (reports / "scores.csv").read_bytes()
    edit_score(reports, 0.05)
    edit_provenance(reports / "provenance.json", scores_sha256=sha256(reports / "scores.csv"))
    output = launch(study, "publish", succeeds=False)
    assert "results of mine can't be kept" in output
    assert "svm on mine, split 0, native: micro_f1 is" in output
    assert published_datasets(reports) == ["mine"]

    (reports / "scores.csv").write_bytes(original)
    edit_provenance(reports / "provenance.json", **provenance | {"python": "3.99"})
    assert "beside the published mine" in launch(study, "publish")
    added = read_rows(study / "results/report/scores.csv")
    assert read_rows(reports / "scores.csv") == scores + added
    assert {name: read_rows(reports / name) for name in before} == before
    parts = read_provenance(reports)["parts"]
    assert [part["datasets"] for part in parts] == [["mine"], ["yours"]]
    assert "| Software | Python 3.99, " in (reports / "README.md").read_text(encoding="utf-8")
    assert check_checksums(reports, read_provenance(reports)) + check_rendering(reports) == []

    launch(study, "publish", "--replace")
    assert published_datasets(reports) == ["yours"]


@pytest.mark.parametrize(
    ("formula", "moves_scores"),
    [
        (lambda ratio, scale, smoothing: scale * np.log(ratio) + 2 * smoothing, False),
        (lambda ratio, scale, smoothing: scale / ratio + smoothing, True),
    ],
)
def test_a_wrong_weight_formula_fails(check, monkeypatch, formula, moves_scores):
    def wrong(frequency, n_labels, scale, smoothing):
        return np.where(frequency > 0, formula(n_labels / frequency.clip(1), scale, smoothing), 0)

    for step in ("frequency", "train"):
        monkeypatch.setattr(f"cflda.study.steps.{step}.class_frequency_weight", wrong)
    passed, output = check()
    assert not passed
    assert "The mean class-frequency weight on mine is" in output
    assert "wl-lda-g on mine" in output or not moves_scores


def test_without_the_data_it_says_so_and_fails_only_in_ci(study, check):
    config = yaml.safe_load((study / "mine.yaml").read_text())
    config["datasets"]["mine"]["data"] = {"url": "http://127.0.0.1/m.arff", "sha256": "a" * 64}
    write_yaml(study / "mine.yaml", config)
    passed, output = check()
    assert passed
    assert "Training again: NOT CHECKED" in output
    output = launch(study, "verify", "--configfile", "mine.yaml", CI="true", succeeds=False)
    assert "In CI that is a failure" in output


def test_a_stale_study_is_not_published(study, reports):
    before = (reports / "scores.csv").read_bytes()
    (study / "results/report/scores.csv").write_text("stale")
    with (study / "data/mine.arff").open("a") as file:
        file.write("{0 1,80 1}\n")
    assert "Run ./run again" in launch(study, "publish", succeeds=False)
    assert (reports / "scores.csv").read_bytes() == before


def test_a_missing_or_generated_study_is_not_published(study):
    with pytest.raises(CfldaError, match="no finished study"):
        publish(study / "elsewhere", study / "reports")
    edit_provenance(study / "results/report/provenance.json", generated=True)
    with pytest.raises(CfldaError, match="generated data"):
        publish(study / "results", study / "reports")
    assert not (study / "reports").exists()
