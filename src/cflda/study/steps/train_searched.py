"""Training a method whose parameters are chosen within each split's training part."""

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from cflda.errors import InputError
from cflda.study.plan.measures import LOSSES
from cflda.study.plan.search import Search
from cflda.study.steps.measures import Truth
from cflda.study.steps.split import stratified_folds
from cflda.study.steps.store import Data
from cflda.study.steps.train import Fold, write_splits

INNER_FOLDS = 3


def train_searched(
    data: Data, model: str, grid: list[dict[str, Any]], search: list[Any], output: Path
) -> None:
    """Write what `train` does, and what was chosen on each split."""
    [params] = grid

    def results(fold: Fold) -> Iterator[tuple[str, np.ndarray]]:
        chosen = choose(fold, model, params, Search(*search))
        yield from zip(("scores_0", "decisions_0"), fold.score(model, params | chosen), strict=True)
        yield "chosen", np.array(json.dumps(chosen))

    write_splits(results, data, output)


def choose(fold: Fold, model: str, params: dict[str, Any], search: Search) -> dict[str, Any]:
    """The combination that cross-validates best in the training part; in a tie, the first."""
    parts = stratified_folds(fold.Y, INNER_FOLDS, fold.seed)
    inner = [(fold.within_training(part), Truth.of(fold.Y, part)) for part in parts]

    def merit(candidate: dict[str, Any]) -> float:
        outcomes = (
            truth.outcome(*part.score(model, params | candidate), search.cutoff)
            for part, truth in inner
        )
        mean = fmean(outcome.value(search.measure, search.reference) for outcome in outcomes)
        if np.isnan(mean):
            raise InputError(f"{search.measure} is undefined on the training part's folds.")
        return -mean if search.measure in LOSSES else mean

    return max(search.candidates, key=merit)
