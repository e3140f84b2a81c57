"""This code beside an older commit, which is taken from git: inference, and the paper's jobs."""

import json
import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.sparse import save_npz

from benchmarks.data import ROOT, SIX_SETS, SPEED_SETS, WORK, study_split
from benchmarks.harness import Row, proportional_f1, timed
from cflda.native.threads import map_threads
from cflda.study.plan.config import read_config

# Inference is set beside the first release, whose L-LDA is still the quickest with few labels.
FIRST_RELEASE, RELEASE = "f8b98f0", "b67f505"
# As on a processor without AVX-512.
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
TURNS_A_ROUND = 4
TIMED_DOCUMENTS = {"l-lda": 2000, "dep-lda": 300}
SPLITS = 2


def measure_inference(rounds: int) -> Iterator[Row]:
    """Both stay loaded and take short turns, since the machine's speed changes within seconds."""
    if not unpack_release(FIRST_RELEASE):
        return
    limits = {"": {}} | ({" with AVX2": AVX2} if platform.machine() == "x86_64" else {})
    for limit, dataset, model in product(limits, SPEED_SETS, TIMED_DOCUMENTS):
        for row in _take_turns(dataset, model, limits[limit], rounds * TURNS_A_ROUND):
            yield {"job": f"{model} transform{limit}", "dataset": dataset} | row


def measure_paper(_: int) -> Iterator[Row]:
    """`./run paper` on fewer splits. Both run at the same time, each on one core."""
    if unpack_release(RELEASE):
        yield from map_threads(_run_paper, [RELEASE, "now"], 2)


def unpack_release(commit: str) -> bool:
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
    source = str(_tree(contender) / "src")
    return os.environ | {"PYTHONPATH": source, "PYTHONDONTWRITEBYTECODE": ""}


def _tree(contender: str) -> Path:
    return ROOT if contender == "now" else WORK / contender


def _take_turns(dataset: str, model: str, limit: dict[str, str], turns: int) -> Iterator[Row]:
    task = study_split(dataset).sampled(TIMED_DOCUMENTS[model])
    commits = {"release": FIRST_RELEASE, "now": "now"}
    with TemporaryDirectory() as folder, ExitStack() as stack:
        files = [Path(folder, f"{name}.npz") for name in ("X", "Y", "X_test")]
        for path in files:
            save_npz(path, getattr(task, path.stem))
        command = [sys.executable, Path(__file__).with_name("transform_worker.py"), model, *files]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        thetas = {name: Path(folder, f"{name}.npy") for name in commits}
        workers = {
            name: stack.enter_context(
                subprocess.Popen([*command, thetas[name]], env=environment(commit) | limit, **pipes)
            )
            for name, commit in commits.items()
        }
        for worker in workers.values():
            worker.stdout.readline()
        f1 = {name: proportional_f1(task, np.load(path)) for name, path in thetas.items()}
        for turn in range(turns):
            for name, worker in workers.items():
                print(file=worker.stdin, flush=True)
                seconds = float(worker.stdout.readline())
                yield {"contender": name, "round": turn, "seconds": seconds, "micro_f1": f1[name]}


def _run_paper(commit: str) -> Row:
    """From the downloads to the report, with compiled kernels. Snakemake's time counts."""
    tree = _tree(commit)
    options = read_config(tree / "config" / "paper.yaml")
    options |= {"splits": SPLITS, "only_datasets": SIX_SETS}
    with TemporaryDirectory() as folder:
        Path(folder, "options.json").write_text(json.dumps(options))

        def make(target: str) -> None:
            snakemake = [sys.executable, "-m", "snakemake", "-s", tree / "Snakefile"]
            command = [*snakemake, target, "--cores=1", "--configfile", "options.json"]
            variables = environment(commit)
            subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)

        make("results/compiled.txt")
        _, seconds = timed(make, "all")
        scores = pd.read_csv(Path(folder, "results", "report", "scores.csv"))
    f1 = scores.query("headline == 1")["micro_f1"]
    row = {"job": f"{len(f1)} scores of the paper's tables", "dataset": "all six", "round": 0}
    contender = "now" if commit == "now" else "release"
    return row | {"contender": contender, "seconds": seconds, "micro_f1": f1.mean()}
