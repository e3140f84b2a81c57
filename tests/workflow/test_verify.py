"""Publishing a study, and catching a report that didn't come from the code."""

import json
import shutil

import joblib
import numpy as np
import pytest
import yaml
from support.workflow import launch, read_rows, replace_in, write_yaml

from cflda.errors import CfldaError
from cflda.study.config import DEFAULT_CONFIG, read_config
from cflda.study.publish import publish
from cflda.study.report.render import render
from cflda.study.steps.download import file_checksum
from cflda.study.verify import PUBLISHED, verify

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
    assert "56 scores compared. Largest difference 0.0000" in output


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
    digest = file_checksum(reports / "scores.csv").removeprefix("sha256:")
    edit_provenance(reports / "provenance.json", scores_sha256=digest)
    render(reports, PUBLISHED, reports)
    passed, output = check()
    assert not passed
    assert "Rendering the report again: passed" in output
    assert "svm on mine, split 0, native: micro_f1 is" in output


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
