"""The demo through a real Slurm. `.ci/slurm` starts one on loopback and runs this."""

import os
import subprocess

import pytest
from support.workflow import launch, read_rows

pytestmark = pytest.mark.skipif(
    not os.environ.get("CFLDA_TEST_SLURM"), reason="runs on request: see .ci/slurm"
)

# Snakemake waits for ever on a job whose status it can't read.
TIME_LIMIT = 1800


def test_the_demo_gives_the_same_scores_through_slurm(tmp_path):
    output = launch(
        tmp_path,
        *("demo", "--workflow-profile", "slurm", "--slurm-no-account"),
        *("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2"),
        *("--seconds-between-status-checks", "2"),
        # One corpus takes every rule and method through Slurm, in a third of the jobs.
        *("--config", "only_datasets=demo-many"),
        timeout=TIME_LIMIT,
    )
    assert "The report is results/demo/report/index.html" in output
    states = subprocess.check_output(["squeue", "--states=all", "--noheader", "-o%T"], text=True)
    assert states.split().count("COMPLETED") > output.count("Training ") > 0

    picks = ["only_datasets=demo-many", "only_methods=wd-lda", "results=local"]
    launch(tmp_path, "demo", "scores", "--config", *picks)
    local = read_rows(tmp_path / "local/report/scores.csv")
    on_slurm = read_rows(tmp_path / "results/demo/report/scores.csv")
    assert local == [row for row in on_slurm if row["method"] == "wd-lda"]
