"""Which of the published results are made again: some of every table and of every method."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from cflda.study.plan.protocols import FITTED, KEPT, METHODS, SMOOTHED, protocol_of
from cflda.study.plan.study import Cell, Study
from cflda.study.release import remeasure, retrain
from cflda.study.release.remeasure import Tables

Published = dict[str, dict[tuple[str, ...], dict[str, str]]]  # each table's rows, by their keys
Call = tuple[Callable[..., Tables], tuple[Any, ...]]

# Each way of measuring, with a table that it gives, and whether it is quick enough for every set.
_EVIDENCE = (
    (remeasure.word_counts, "word-weights", True),
    (remeasure.fault, "rcv1subset1-fault", True),
    (remeasure.probes, "weight-probes", False),
    (remeasure.chains, "traces", False),
)


def sample(study: Study, published: Published, dataset: str) -> Iterator[Call]:
    """The functions to call with the study and this set's data, and their further arguments."""
    settings = study.config["verify"]

    def splits(section: str) -> list[int]:
        return [s for s in settings.get(section, {}).get(dataset, []) if s < study.config["splits"]]

    ran = {key[1:4] for key in published["scores"] if key[0] == dataset}
    cells = [cell for cell in study.cells[dataset] if cell[:3] in ran]
    for turn, split in enumerate(splits("every_method")):
        for cell in _variants(cells) if turn else [*_one_each(cells), *_further_etas(cells)]:
            yield retrain.scores, (cell, split)
    if not settings["every_method"].get(dataset):
        each = _one_each(cells)
        named = [cell for cell in each if cell.method == settings["one_method"].get(dataset)]
        yield from ((retrain.scores, (cell, 0)) for cell in named or each[:1])

    read = {key[1] for key in published["readings"] if key[0] == dataset}
    methods = [method for method in study.readings[dataset] if method in read]
    for method in methods:
        yield from ((retrain.readings, (method, split)) for split in splits("readings"))

    kept = _kept_protocols(published["protocols"].values(), dataset)
    for split in (
        splits("reconstruction") if kept and dataset in study.reconstruction.datasets else []
    ):
        yield from ((retrain.smoothing, (method, split)) for method in SMOOTHED)
        yield from ((retrain.protocols, (method, kept, split)) for method in METHODS)
        for cell in _one_each(cells):
            key = (dataset, cell.method, cell.eta, str(split))
            if row := published["evidence/fixed-threshold"].get(key):
                yield retrain.at_threshold, (cell, split, float(row["threshold"]))

    is_measured = dataset in settings.get("evidence", [])
    if is_measured and methods:
        yield remeasure.samples_and_ties, (methods,)
    for measure, table, is_quick in _EVIDENCE:
        is_wanted = is_quick or is_measured
        if is_wanted and any(key[0] == dataset for key in published[f"evidence/{table}"]):
            yield measure, ()


def _one_each(cells: list[Cell]) -> list[Cell]:
    """Each method's main run, or else its first variant."""
    first: dict[str, Cell] = {}
    for cell in cells:
        if not cell.eta:
            first.setdefault(cell.method, cell)
    return list(first.values())


def _variants(cells: list[Cell]) -> list[Cell]:
    """Every variant, and the methods that have none."""
    varied = {cell.method for cell in cells if cell.variant}
    return [c for c in cells if c.variant or not (c.eta or c.method in varied)]


def _further_etas(cells: list[Cell]) -> list[Cell]:
    """Of each method, one of the paper's other values of η and one beyond them. They take turns."""
    runs: dict[str, list[Cell]] = {}
    for cell in cells:
        if cell.eta and cell.run.name != cell.method:
            runs.setdefault(cell.run.name, []).append(cell)
    methods = list(dict.fromkeys(own[0].method for own in runs.values()))
    return [own[methods.index(own[0].method) % len(own)] for own in runs.values()]


def _kept_protocols(rows: Collection[dict[str, str]], dataset: str) -> retrain.Kept:
    return {
        row["stage"]: protocol_of(row)
        for row in rows
        if (row["dataset"], row["method"]) == (dataset, FITTED[0]) and row["stage"] in KEPT
    }
