"""This code beside an older commit, which is taken from git: inference, and the paper's jobs."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.sparse import save_npz

from benchmarks.data import ROOT, SIX_SETS, SPEED_SETS, WORK, config, study_split
from benchmarks.harness import Row, proportional_f1, timed
from cflda.native.threads import map_threads
from cflda.study.launch import PAPER_CONFIG
from cflda.study.plan.config import read_config
from cflda.study.plan.study import PAPER_ETAS

RELEASE = "f8b98f0"
TREES = {"release": WORK / RELEASE, "now": ROOT}
TURNS_A_ROUND = 4
TIMED_DOCUMENTS = {"l-lda": 2000, "dep-lda": 300}
SPLITS = 2


def measure_inference(rounds: int) -> Iterator[Row]:
    """Both stay loaded and take short turns, since the machine's speed changes within seconds."""
    if not unpack_release():
        return
    for dataset in SPEED_SETS:
        for model, n_documents in TIMED_DOCUMENTS.items():
            for row in _take_turns(dataset, model, n_documents, rounds * TURNS_A_ROUND):
                yield {"job": f"{model} transform", "dataset": dataset} | row


def measure_paper(_: int) -> Iterator[Row]:
    """The same cells from both workflows. They run at the same time, each on one core."""
    if unpack_release():
        yield from map_threads(_run_paper, TREES, 2)


def unpack_release(commit: str = RELEASE) -> bool:
    """Put a release's files in its tree, or say why not."""
    tree = WORK / commit
    tree.mkdir(parents=True, exist_ok=True)
    if not (tree / "Snakefile").exists():
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
        if archive.returncode:
            print(f"Going on without the release: git has no commit {commit}.", file=sys.stderr)
            return False
        subprocess.run(["tar", "-x"], cwd=tree, input=archive.stdout, check=True)
    return True


def environment(contender: str) -> dict[str, str]:
    """For a process that imports the contender's cflda, with bytecode as an installed one has."""
    source = str(TREES.get(contender, WORK / contender) / "src")
    return os.environ | {"PYTHONPATH": source, "PYTHONDONTWRITEBYTECODE": ""}


def _take_turns(dataset: str, model: str, n_documents: int, turns: int) -> Iterator[Row]:
    task = study_split(dataset).sampled(n_documents)
    with TemporaryDirectory() as folder, ExitStack() as stack:
        files = [Path(folder, f"{name}.npz") for name in ("X", "Y", "X_test")]
        for path in files:
            save_npz(path, getattr(task, path.stem))
        command = [sys.executable, Path(__file__).with_name("transform_worker.py"), model, *files]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        thetas = {name: Path(folder, f"{name}.npy") for name in TREES}
        workers = {
            name: stack.enter_context(
                subprocess.Popen([*command, thetas[name]], env=environment(name), **pipes)
            )
            for name in TREES
        }
        for worker in workers.values():
            worker.stdout.readline()
        f1 = {name: proportional_f1(task, np.load(path)) for name, path in thetas.items()}
        for turn in range(turns):
            for name, worker in workers.items():
                print(file=worker.stdin, flush=True)
                seconds = float(worker.stdout.readline())
                yield {"contender": name, "round": turn, "seconds": seconds, "micro_f1": f1[name]}


def _run_paper(contender: str) -> Row:
    """From the downloads to the evaluations, with compiled kernels. Snakemake's time counts."""
    # The release has no `paper_only`, so the same cells are spelled out.
    unwanted = {"variants": {f"weights-in-{s}": {"datasets": []} for s in ("training", "testing")}}
    methods = dict.fromkeys(config()["eta_study"]["methods"], unwanted)
    if contender == "now":  # The release has neither this variant nor `l-lda-v`.
        methods["dep-lda"] = {"variants": {"uniform-topics": {"datasets": []}}}
    options = {
        "splits": SPLITS,
        "only_datasets": SIX_SETS,
        "only_methods": [m for m in read_config(PAPER_CONFIG)["only_methods"] if m != "l-lda-v"],
        "methods": methods,
        "eta_study": {"values": list(PAPER_ETAS)},
    }
    with TemporaryDirectory() as folder:
        Path(folder, "options.json").write_text(json.dumps(options))

        def make(*targets: str) -> None:
            snakemake = [sys.executable, "-m", "snakemake", "-s", TREES[contender] / "Snakefile"]
            command = [*snakemake, *targets, "--cores=1", "--configfile", "options.json"]
            variables = environment(contender)
            subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)

        evaluations = [f"results/evaluations/{dataset}.csv" for dataset in SIX_SETS]
        make("results/compiled.txt")
        _, seconds = timed(make, *evaluations)
        scores = pd.concat(pd.read_csv(Path(folder, name)) for name in evaluations)
    f1 = scores.query("headline == 1")["micro_f1"]
    row = {"job": f"{len(f1)} scores of the paper's tables", "dataset": "all six", "round": 0}
    return row | {"contender": contender, "seconds": seconds, "micro_f1": f1.mean()}
