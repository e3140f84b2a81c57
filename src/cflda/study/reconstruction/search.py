"""Trying every protocol on one data set, cheaply: the plain models, by expected counts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cflda.study.jobs.job import run_job
from cflda.study.reconstruction.fits import EXPECTED, Data, Method, Row, protocol_rows
from cflda.study.reconstruction.protocols import (
    FITTED,
    PLANTED,
    PROTOCOL_COLUMNS,
    SEARCH,
    Protocol,
    combinations,
)
from cflda.study.steps.evaluate import write_csv
from cflda.study.steps.store import read_corpus


def search(
    corpus: Path,
    methods: list[Any],
    choices: dict[str, Any],
    planted: dict[str, Any],
    splits: int,
    values: str,
    seed: int,
    output: Path,
) -> None:
    """Each of `methods` is [name, model, params].

    A generated corpus has no published figures. It gets some from the `planted` protocol, as a
    paper would: from the real samplers, on splits that the search doesn't have.
    """
    data, runs = Data(corpus.stem, read_corpus(corpus), values, seed), [Method(*m) for m in methods]
    rows = list(search_rows(data, runs, choices, range(splits)))
    elsewhere = data._replace(seed=seed + splits)
    for run in runs if planted else []:
        rows += protocol_rows(elsewhere, run, [(PLANTED, Protocol(**planted))], range(splits))
    write_csv(output, PROTOCOL_COLUMNS, rows)


def search_rows(
    data: Data, methods: list[Method], choices: dict[str, Any], splits: Sequence[int]
) -> Iterator[Row]:
    stages = [(SEARCH, protocol) for protocol in combinations(choices)]
    for method in methods:
        if method.name in FITTED:
            cheap = method._replace(params=method.params | EXPECTED)
            yield from protocol_rows(data, cheap, stages, splits)


if __name__ == "__main__":
    run_job("protocols", search)
