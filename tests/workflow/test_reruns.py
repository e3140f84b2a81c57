"""What runs again after each kind of change."""

import os
import signal
import subprocess
import time

import pytest
import yaml
from support.workflow import (
    LAUNCH,
    copy_project,
    environment,
    launch,
    read_rows,
    replace_in,
    scheduled,
    write_yaml,
)

from cflda.study.plan.config import ROOT

pytestmark = pytest.mark.xdist_group("finished-study")

AFTER_TRAINING = {"evaluate", "collect", "figures", "tables"}


@pytest.fixture
def clone(tmp_path):
    return copy_project(tmp_path / "clone")


def dry_run(folder, root=ROOT):
    return launch(folder, "--dry-run", "--configfile", "mine.yaml", root=root)


def reconfigure(folder, change):
    config = yaml.safe_load((folder / "mine.yaml").read_text())
    change(config)
    write_yaml(folder / "mine.yaml", config)


def test_a_second_run_does_nothing(study):
    assert "Nothing to be done" in launch(study, "--configfile", "mine.yaml")


def test_new_times_comments_models_and_text_readers_rerun_nothing(study, clone):
    package = clone / "src/cflda"
    replace_in(
        package / "models/topics/kernels/gibbs_training.py", '"""', '# A comment.\n\n"""Reworded. '
    )
    replace_in(
        package / "models/registry.py",
        "NAMED_MODELS = {",
        'NAMED_MODELS = {"x": NamedModel(*_SVM, {}),',
    )
    for name in ("__init__.py", "features/tokenizer.py", "models/brand_new.py"):
        with (package / name).open("a") as file:
            file.write("\nADDED = 1\n")
    (study / "data/mine.arff").touch()
    # Past this size, Snakemake would go by a file's time alone.
    options = ["--dry-run", "--max-checksum-file-size=1", "--configfile", "mine.yaml"]
    assert "Nothing to be done" in launch(study, *options, root=clone)


def test_a_parameter_reruns_its_method_and_the_reports(study):
    reconfigure(study, lambda config: config["methods"].update(svm={"params": {"cost": 2}}))
    assert scheduled(dry_run(study)) == ({"compile", "train", *AFTER_TRAINING}, {("svm", "mine")})


def test_a_kernel_reruns_what_uses_it(study, clone):
    with (clone / "src/cflda/models/trees/kernels/prune.py").open("a") as file:
        file.write("\nADDED = 1\n")
    expected = ({"compile", "train", *AFTER_TRAINING}, {("rakel", "mine")})
    assert scheduled(dry_run(study, clone)) == expected


def test_the_weight_formula_reruns_the_topic_models(study, clone):
    replace_in(clone / "src/cflda/features/weights.py", "np.log(n_labels", "np.log2(n_labels")
    rules, runs = scheduled(dry_run(study, clone))
    assert "class_frequency" in rules
    assert {run.split(".")[0] for run, _ in runs} == {"wl-lda-g", "idf-lda"}


def test_a_cutoff_or_a_reading_retrains_no_main_run(study, clone):
    with (clone / "src/cflda/metrics/ranking.py").open("a") as file:
        file.write("\nADDED = 1\n")
    evaluations = {"evaluate_readings", "gather_evidence", *AFTER_TRAINING}
    assert scheduled(dry_run(study, clone)) == (evaluations, set())
    reconfigure(study, lambda config: config["readings"].update(min_documents=[3]))
    assert scheduled(dry_run(study)) == ({"train_readings", *evaluations} - {"evaluate"}, set())


def test_the_paper_alone_says_what_it_left_out_and_the_whole_study_reuses_it(finished, tmp_path):
    (tmp_path / "data").symlink_to(finished / "data")
    config = yaml.safe_load((finished / "mine.yaml").read_text())
    config["eta_study"]["values"] = [0.5, 2, 8]
    write_yaml(tmp_path / "mine.yaml", config | {"only_methods": ["wl-lda-g", "svm"]})
    output = launch(tmp_path, "paper", "--configfile", "mine.yaml")
    assert output.index("(Rule: compile)") < output.index("Preparing ")
    rules, runs = scheduled(output)
    assert {run for run, _ in runs} == {"wl-lda-g", "wl-lda-g.eta.grid", "svm"}
    assert not rules & {"train_readings", "weight_evidence", "trace_evidence", "article"}
    assert "It leaves out the other readings" in (tmp_path / "results/report/README.md").read_text()

    rules, later = scheduled(dry_run(tmp_path))
    assert {("wl-lda-g.eta.more", "mine"), ("wl-lda-g.smoother", "mine")} <= later
    assert "train_readings" in rules
    assert not later & runs
    assert not rules & {"prepare", "split", "class_frequency"}


def test_a_figure_retrains_nothing(study, clone):
    for path in (clone / "src/cflda/study/report/figures").glob("*.py"):
        with path.open("a") as file:
            file.write("\nADDED = 1\n")
    assert scheduled(dry_run(study, clone)) == ({"figures", "tables"}, set())


def test_a_new_data_set_or_variant_trains_only_itself(study):
    def add(config):
        config["only_datasets"].append("medical")
        config["methods"]["svm"] = {"variants": {"cheap": {"params": {"cost": 1}}}}

    reconfigure(study, add)
    _, runs = scheduled(dry_run(study))
    assert {run for run, dataset in runs if dataset == "mine"} == {"svm.cheap"}
    assert ("rakel", "medical") in runs


def test_a_changed_data_file_reruns_everything_made_from_it_even_if_it_is_older(study):
    older = study / "older.arff"
    older.write_bytes((study / "data/mine.arff").read_bytes() + b"{0 1,80 1}\n")
    os.utime(older, (0, 0))
    older.replace(study / "data/mine.arff")
    rules, runs = scheduled(dry_run(study))
    assert {"prepare", "split", "class_frequency"} < rules
    assert len(runs) == 8


def test_a_fresh_clone_schedules_all_training_although_reports_is_full(finished, clone):
    (clone / "reports").symlink_to(finished / "results/report")
    rules, runs = scheduled(launch(clone, "--dry-run", root=clone))
    published = read_rows(ROOT / "config/published.csv")
    assert {"download", "prepare", "split", "class_frequency", "article", *AFTER_TRAINING} < rules
    assert ("fused", "ohsumed") in runs
    assert ("rakel", "ohsumed") not in runs
    for row in published:
        selected = ".chi-square" if row["method"].endswith("-selected") else ""
        name = row["method"] + (".eta.grid" if row["eta"] else selected)
        assert (name, row["dataset"]) in runs


def test_a_killed_run_carries_on_to_the_same_scores(finished, tmp_path):
    """It also picks fewer methods and has one core, neither of which may change a score."""
    for name in ("data", "mine.yaml"):
        (tmp_path / name).symlink_to(finished / name)
    arguments = ["scores", "--cores=1", "--configfile", "mine.yaml"]
    arguments += ["--config", "only_methods=idf-lda,svm"]
    with (tmp_path / "killed.txt").open("w") as log:
        options = {"cwd": tmp_path, "env": environment(tmp_path), "stdout": log, "stderr": log}
        process = subprocess.Popen([*LAUNCH, *arguments], start_new_session=True, **options)
    try:
        deadline = time.monotonic() + 600
        while len(list(tmp_path.glob("results/logs/train/mine/*.log"))) < 2:
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    (done,) = [path.stem for path in tmp_path.glob("results/runs/mine/[!.]*.npz")]

    _, runs = scheduled(launch(tmp_path, *arguments))
    assert {run for run, _ in runs} == {"idf-lda", "svm"} - {done}
    whole = read_rows(finished / "results/report/scores.csv")
    expected = [row for row in whole if row["method"] in ("idf-lda", "svm")]
    assert read_rows(tmp_path / "results/report/scores.csv") == expected
