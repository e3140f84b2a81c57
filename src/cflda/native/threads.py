"""Running kernels on several threads. They release the GIL, so plain threads are enough."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

from cflda.errors import input_error

Item = TypeVar("Item")
Result = TypeVar("Result")

# Several blocks a thread even out their unequal costs.
BLOCKS_PER_THREAD = 16


def effective_n_jobs(n_jobs: int | None) -> int:
    """The threads that `n_jobs` asks for. joblib is slow to import, and a count doesn't need it."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    import joblib

    return joblib.effective_n_jobs(n_jobs)


def map_threads(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int | None,
    costs: np.ndarray | None = None,
) -> list[Result]:
    """Apply `function` to each item and keep their order. `n_jobs` is as in scikit-learn.

    Items with higher `costs` start first, so that no thread is left alone with one at the end.
    """
    items = list(items)
    n_threads = min(effective_n_jobs(n_jobs), len(items)) if items[1:] else 1
    if n_threads <= 1:
        return [function(item) for item in items]
    order = range(len(items)) if costs is None else np.argsort(costs)[::-1].tolist()
    with ThreadPoolExecutor(n_threads) as pool:
        try:
            started = pool.map(function, [items[i] for i in order])
        except RuntimeError as error:
            pool.shutdown(cancel_futures=True)
            raise input_error(
                RuntimeError,
                f"The system can't start {n_threads} threads. Give --jobs 1 (in Python, n_jobs=1), "
                "or raise its limit on memory (ulimit -v) or on processes (ulimit -u).",
            ) from error
        results = dict(zip(order, started, strict=True))
    return [results[i] for i in range(len(items))]


def for_row_blocks(
    function: Callable[[int, int], object], work_before: np.ndarray, n_jobs: int | None
) -> None:
    """Call `function(start, stop)` on blocks of rows that hold about equal work."""
    n_blocks = min(effective_n_jobs(n_jobs) * BLOCKS_PER_THREAD, len(work_before) - 1)
    edges = block_edges(work_before, n_blocks)
    costs = np.diff(work_before[edges])
    map_threads(lambda block: function(*block), pairwise(edges), n_jobs, costs)


def block_edges(work_before: np.ndarray, n_blocks: int) -> list[int]:
    """`work_before` is a running total from 0, as a CSR matrix's `indptr` is of its non-zeros."""
    cuts = np.searchsorted(work_before, np.linspace(0, work_before[-1], n_blocks + 1)[1:-1])
    return sorted({0, *cuts.tolist(), len(work_before) - 1})
