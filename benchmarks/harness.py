"""Running contenders in turn, each in a fresh process, so that none inherits another's state."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

import numpy as np

from benchmarks.data import Task
from cflda.metrics.cutoffs import proportional
from cflda.metrics.f1 import micro_f1

Row = dict[str, Any]
Contender = Callable[[], Row]
Result = TypeVar("Result")

PROCESSES = multiprocessing.get_context("spawn")


def alternate(contenders: dict[str, Contender], rounds: int, **columns: Any) -> Iterator[Row]:
    """Run all contenders in each round. A noisy spell then falls on both sides of a ratio."""
    for number in range(rounds):
        for name, contender in contenders.items():
            print(f"  round {number + 1}: {name}", *columns.values(), file=sys.stderr, flush=True)
            with ProcessPoolExecutor(1, PROCESSES) as pool:
                result = pool.submit(_with_memory, contender).result()
            yield {**columns, "contender": name, "round": number, **result}


def timed(function: Callable[..., Result], *args: Any, **options: Any) -> tuple[Result, float]:
    """A call's result, and its seconds on the clock."""
    start = time.perf_counter()
    result = function(*args, **options)
    return result, time.perf_counter() - start


def timed_steadily(function: Callable[..., Result], *args: Any) -> tuple[Result, float]:
    """As `timed`, but a short call is repeated for two seconds, and gives its mean."""
    result, seconds = timed(function, *args)
    times = [seconds]
    while sum(times) < 2:
        times.append(timed(function, *args)[1])
    return result, sum(times) / len(times)


def proportional_f1(task: Task, theta: np.ndarray) -> float:
    """Micro-F1 under the study's cutoff for topic models, which needs no fitting."""
    return micro_f1(task.Y_test, proportional(theta, task.Y))


def _with_memory(contender: Contender) -> Row:
    result = contender()
    return {"peak_mb": round(_own_peak_kb() / 1024), **result}


def _own_peak_kb() -> float:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    # On Linux, getrusage starts from the peak of the process that launched this one.
    with open("/proc/self/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
