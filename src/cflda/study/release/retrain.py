"""Training a part of the study afresh, by the workflow's own steps but with none of its results."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, delayed

from cflda.study.plan.runs import AVERAGED, NATURAL, Fit, ReadingRun, Run
from cflda.study.plan.study import Cell, Study
from cflda.study.reconstruction.fits import Data, Method, Row, protocol_rows
from cflda.study.reconstruction.protocols import F1S, METHODS, SMOOTHED, SMOOTHING_METRICS, Protocol
from cflda.study.reconstruction.search import search_rows
from cflda.study.reconstruction.smoothing import smoothing_rows
from cflda.study.steps.collect import read_mean_weight
from cflda.study.steps.download import DownloadError, copy_checked, download
from cflda.study.steps.frequency import count_frequencies
from cflda.study.steps.measures import Truth
from cflda.study.steps.prepare import prepare
from cflda.study.steps.prepare_texts import prepare_texts
from cflda.study.steps.split import split
from cflda.study.steps.store import read_corpus, read_frequencies, read_split
from cflda.study.steps.train import Fold
from cflda.study.steps.train_readings import score_reading
from cflda.study.steps.train_searched import choose

Figures = dict[tuple[str, ...], dict[str, float]]
Wanted = dict[str, list[tuple[str, int]]]  # each data set's pairs of a method and a split
Kept = dict[str, Protocol]  # by stage
Reconstructed = dict[tuple[str, int], Kept]  # by data set and split


class Retrained(NamedTuple):
    """The mean weight of each data set, and the rows of each table of scores by their keys."""

    mean_weights: dict[str, float]
    tables: dict[str, Figures]


def retrain(
    study: Study, wanted: Wanted, readings: Wanted, reconstructed: Reconstructed, n_jobs: int = -1
) -> Retrained:
    """Train these main runs, and all readings of those. A method with only variants takes turns."""
    with tempfile.TemporaryDirectory() as scratch, Parallel(n_jobs) as parallel:
        folders = {dataset: Path(scratch, "sets", dataset) for dataset in wanted}
        files = {dataset: _fetch(study, dataset, Path(scratch)) for dataset in wanted}
        weights = parallel(
            delayed(_prepare)(study, dataset, files[dataset], folder)
            for dataset, folder in folders.items()
        )
        tasks = []
        for dataset, pairs in wanted.items():
            for method, index in pairs:
                cells = [c for c in study.cells[dataset] if c.method == method and not c.eta]
                cells = [cell for cell in cells if not cell.variant] or cells
                if cells:
                    tasks.append((dataset, cells[index % len(cells)], index))
        results = parallel(
            delayed(_train)(study.config, dataset, folders[dataset], cell, index)
            for dataset, cell, index in tasks
        )
        read = parallel(
            delayed(_read)(study.config, dataset, folders[dataset], method, job, index)
            for dataset, pairs in readings.items()
            for method, index in pairs
            if (job := study.readings[dataset].get(method))
        )
        smoothed = parallel(
            delayed(_smooth)(study, dataset, folders[dataset], method, index)
            for dataset, index in reconstructed
            for method in SMOOTHED
        )
        searched = parallel(
            delayed(_search)(study, dataset, folders[dataset], method, kept, index)
            for (dataset, index), kept in reconstructed.items()
            for method in METHODS
        )
    found = {"scores": results, "readings": read, "smoothing": smoothed, "protocols": searched}
    tables = {
        name: {key: row for part in parts for key, row in part.items()}
        for name, parts in found.items()
    }
    return Retrained(dict(zip(wanted, weights, strict=True)), tables)


def _fetch(study: Study, dataset: str, scratch: Path) -> dict[str, list[Path]]:
    """A data set's files: the study's own downloads where they are intact, or else new ones."""
    files = {role: list(map(Path, paths)) for role, paths in study.files(dataset).items()}
    for role, paths in files.items():
        if isinstance(study.datasets[dataset].get(role), dict):
            [path] = paths
            urls, checksum = study.downloads[path.name]
            paths[0] = scratch / "downloads" / path.name
            try:
                copy_checked(path, checksum, paths[0])
            except DownloadError:
                if not paths[0].exists():
                    download(urls, checksum, paths[0], path.parent)
    return files


def _prepare(study: Study, dataset: str, files: dict[str, list[Path]], folder: Path) -> float:
    config, options = study.config, study.preparation(dataset)
    corpus, splits, frequencies = _paths(folder)
    xml = next(iter(files["xml"]), None)
    if study.holds_plain_counts(dataset):
        prepare(options, config["seed"], corpus, next(iter(files["data"]), None), xml)
    else:
        prepare_texts(options, config["seed"], files["data"], files["test"], corpus, xml)
    sizes = config["splits"], config["train_share"]
    split(corpus, *sizes, config["seed"], splits, config.get("folds", 0))
    count_frequencies(corpus, splits, frequencies)
    return read_mean_weight(frequencies)


def _train(config: dict[str, Any], dataset: str, folder: Path, cell: Cell, index: int) -> Figures:
    fold, truth = _fold(config, dataset, folder, cell.run, index)
    model, params, search = cell.run.model, cell.run.grid[0], cell.run.search
    chosen = choose(fold, model, params, search) if search else {}
    scores, decisions = fold.score(model, params | chosen)
    key = (dataset, cell.method, cell.variant, cell.eta, str(index))
    native = decisions if cell.headline == "native" else None
    return {(*key, cutoff): row for cutoff, row in truth.measure(scores, native)}


def _read(
    config: dict[str, Any], dataset: str, folder: Path, method: str, job: ReadingRun, index: int
) -> Figures:
    fold, truth = _fold(config, dataset, folder, job.run, index)
    published = [AVERAGED, *map(str, config["readings"]["samples"])]
    figures: Figures = {}
    for fit in [Fit(NATURAL, 1, [AVERAGED]), *job.fits]:
        results = score_reading(fold, job.run.model, job.run.grid[0], *fit)
        for samples, scores in zip(fit.samples, results, strict=True):
            if samples in published:
                key = (dataset, method, samples, fit.log_base, str(fit.min_documents))
                figures |= {
                    (*key, cutoff, str(index)): row for cutoff, row in truth.measure(scores)
                }
    return figures


def _smooth(study: Study, dataset: str, folder: Path, method: str, index: int) -> Figures:
    plan, part = study.reconstruction, read_split(_paths(folder)[1], index)
    data, run = _data(study, dataset, folder), Method(*plan.method(method))
    rows = smoothing_rows(data, run, plan.settings["smoothing"], part, index)
    return _by_key(rows, SMOOTHING_METRICS)


def _search(
    study: Study, dataset: str, folder: Path, method: str, kept: Kept, index: int
) -> Figures:
    plan = study.reconstruction
    data, run = _data(study, dataset, folder), Method(*plan.method(method))
    splits = [index] if index < plan.settings["search_splits"] else []
    searched = search_rows(data, [run], plan.settings["protocols"], splits)
    return _by_key([*searched, *protocol_rows(data, run, kept.items(), [index])], F1S)


def _data(study: Study, dataset: str, folder: Path) -> Data:
    values = study.datasets[dataset].get("values", "counts")
    return Data(dataset, read_corpus(_paths(folder)[0]), values, study.config["seed"])


def _by_key(rows: Iterable[Row], metrics: tuple[str, ...]) -> Figures:
    """Rows end in their figures, some of which may be blank."""
    n = len(metrics)
    return {
        tuple(map(str, row[:-n])): {
            m: float(v) for m, v in zip(metrics, row[-n:], strict=True) if v
        }
        for row in rows
    }


def _fold(
    config: dict[str, Any], dataset: str, folder: Path, run: Run, index: int
) -> tuple[Fold, Truth]:
    corpus, splits, frequencies = _paths(folder)
    data, part = read_corpus(corpus), read_split(splits, index)
    frequency = read_frequencies(frequencies)[index] if run.takes_frequencies else None
    values = config["datasets"][dataset].get("values", "counts")
    return Fold.of(data, part, values, config["seed"] + index, frequency), Truth.of(data.Y, part)


def _paths(folder: Path) -> tuple[Path, Path, Path]:
    return folder / "corpus.npz", folder / "splits.npz", folder / "frequencies.npz"
