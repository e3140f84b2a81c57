"""Two threads against one, beside what two independent processes get on the same machine."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np

import cflda
from benchmarks.data import SPEED_SETS, study_split
from benchmarks.harness import PROCESSES, Contender, Row, alternate, timed, timed_steadily
from benchmarks.topics import warm

JOBS = {"l-lda": "l-lda inference", "dep-lda": "dep-lda inference", "rakel": "rakel fit"}


def measure(rounds: int) -> Iterator[Row]:
    """Seconds for one job. Two processes each do the job, so theirs is half the slower one's."""
    for dataset in SPEED_SETS:
        for name, job in JOBS.items():
            contenders: dict[str, Contender] = {
                "one thread": partial(run, dataset, name, 1),
                "two threads": partial(run, dataset, name, 2),
                "two processes": partial(run_in_two_processes, dataset, name),
            }
            yield from alternate(contenders, rounds, dataset=dataset, job=job)


def run(dataset: str, name: str, n_jobs: int, wait: Callable[[], Any] = lambda: None) -> Row:
    """Time the job, and hash its result."""
    task = study_split(dataset)
    if name == "rakel":
        model = cflda.make_model(name, random_state=0, n_jobs=n_jobs).fit(task.X[:20], task.Y[:20])
        wait()
        _, seconds = timed(model.fit, task.X, task.Y)
        scores = model.label_scores(task.X_test)
    else:
        model = warm(name, task, n_jobs=n_jobs, n_sweeps=2).fit(task.X, task.Y)
        wait()
        scores, seconds = timed_steadily(model.transform, task.X_test)
    digest = hashlib.sha256(np.ascontiguousarray(scores)).hexdigest()
    return {"seconds": seconds, "result": f"sha256:{digest[:12]}"}


def run_in_two_processes(dataset: str, name: str) -> Row:
    """Both start the timed part together."""
    with PROCESSES.Manager() as manager, ProcessPoolExecutor(1, PROCESSES) as pool:
        barrier = manager.Barrier(2, timeout=600)
        other = pool.submit(run, dataset, name, 1, barrier.wait)
        row = run(dataset, name, 1, barrier.wait)
        return row | {"seconds": max(row["seconds"], other.result()["seconds"]) / 2}
