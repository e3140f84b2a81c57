"""Compiling the kernels once, so that parallel training jobs find them in numba's cache."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from cflda.atomic import write_text
from cflda.errors import InputError
from cflda.models.registry import NAMED_MODELS
from cflda.study.steps.generate import generate_corpus
from cflda.study.steps.split import draw_split
from cflda.study.steps.store import Data
from cflda.study.steps.train import Fold


def warm_up(runs: list[Any], processes: int, output: Path) -> None:
    """Fit each [name, model, grid] on a tiny corpus. A bad parameter value shows here, early."""
    # Models of one family share kernels, so one process takes them all.
    families = defaultdict(list)
    for run in runs:
        families[NAMED_MODELS[run[1]].estimator in ("LinearSVM", "RAkEL")].append(run)
    with ProcessPoolExecutor(min(processes, len(families) or 1)) as pool:
        list(pool.map(_fit_all, families.values()))
    write_text(output, "".join(f"{name}\n" for name, _, _ in runs))


def _fit_all(runs: list[Any]) -> None:
    corpus = generate_corpus(documents=60, words=40, labels=5, cardinality=2, length=10, seed=0)
    fold = Fold.of(Data("tiny", corpus), 0, draw_split(60, 0.9, seed=0, index=0))
    for name, model, grid in runs:
        try:
            for params in grid:
                fold.score(model, params)
        except InputError as error:
            raise InputError(f"Error in the config, in the parameters of {name}: {error}") from None
