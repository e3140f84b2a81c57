"""Trying every protocol on one data set, cheaply: the plain models, by expected counts.

The baselines try each training part.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cflda.study.plan.protocols import (
    BASELINE_SEARCH,
    BASELINES,
    FITTED,
    PLANTED,
    PROTOCOL_COLUMNS,
    SEARCH,
    Protocol,
    combinations,
)
from cflda.study.reconstruction.fits import EXPECTED, Method, Row, protocol_rows
from cflda.study.steps.rows import write_csv
from cflda.study.steps.store import Data


def search(
    data: Data,
    methods: list[Any],
    choices: dict[str, Any],
    planted: dict[str, Any],
    n_splits: int,
    output: Path,
) -> None:
    """Each of `methods` is [name, model, params].

    A generated corpus has no published figures. It gets some from the `planted` protocol, as a
    paper would: from the real samplers, on splits that the search doesn't have.
    """
    runs = [Method(*method) for method in methods]
    rows = list(search_rows(data, runs, choices, range(n_splits)))
    elsewhere = data._replace(seed=data.seed + n_splits)
    for run in runs if planted else []:
        rows += protocol_rows(elsewhere, run, [(PLANTED, Protocol(**planted))], range(n_splits))
    write_csv(output, PROTOCOL_COLUMNS, rows)


def search_rows(
    data: Data, methods: list[Method], choices: dict[str, Any], splits: Sequence[int]
) -> Iterator[Row]:
    stages = [(SEARCH, protocol) for protocol in combinations(choices)]
    for method in methods:
        if method.name in FITTED:
            cheap = method._replace(params=method.params | EXPECTED)
            yield from protocol_rows(data, cheap, stages, splits)
        elif method.name in BASELINES:
            trainings = [(BASELINE_SEARCH, Protocol(each)) for each in choices["training"]]
            yield from protocol_rows(data, method, trainings, splits)
