"""Training a part of the study afresh, by the workflow's own steps but with none of its results."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from cflda.study.plan.protocols import F1S, SMOOTHING_METRICS, Protocol
from cflda.study.plan.runs import AVERAGED, NATURAL, Fit, Run
from cflda.study.plan.study import Cell, Study
from cflda.study.reconstruction.fits import Method, Row, protocol_rows
from cflda.study.reconstruction.search import search_rows
from cflda.study.reconstruction.smoothing import smoothing_rows
from cflda.study.reconstruction.threshold import figures_at
from cflda.study.release.remeasure import Figures, Tables
from cflda.study.steps.collect import read_mean_weight
from cflda.study.steps.download import DownloadError, copy_checked, download
from cflda.study.steps.frequency import count_frequencies
from cflda.study.steps.measures import Truth
from cflda.study.steps.prepare import prepare
from cflda.study.steps.prepare_texts import Files, prepare_texts
from cflda.study.steps.split import split
from cflda.study.steps.store import Data
from cflda.study.steps.train import Fold
from cflda.study.steps.train_readings import score_reading
from cflda.study.steps.train_searched import choose

Kept = dict[str, Protocol]  # by stage


class Retrained(NamedTuple):
    """The mean weight of each data set, and the rows of each table of scores by their keys."""

    mean_weights: dict[str, float]
    tables: Tables


def retrain(study: Study, calls: Mapping[str, Iterable[Any]], n_jobs: int = -1) -> Retrained:
    """Prepare each data set, and call each of its (function, arguments) on it."""
    with tempfile.TemporaryDirectory() as folder, Parallel(n_jobs) as parallel:
        scratch = Path(folder)
        files = {dataset: _fetch(study, dataset, scratch) for dataset in calls}
        weights = parallel(delayed(_prepare)(study, scratch, name, files[name]) for name in calls)
        jobs = [(dataset, *call) for dataset in calls for call in calls[dataset]]
        tables: Tables = {}
        for part in parallel(delayed(_on_data)(study, scratch, *job) for job in jobs):
            for name, rows in part.items():
                tables.setdefault(name, {}).update(rows)
    return Retrained(dict(zip(calls, weights, strict=True)), tables)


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


def _prepare(study: Study, scratch: Path, dataset: str, files: dict[str, list[Path]]) -> float:
    config, options = study.config, study.preparation(dataset)
    corpus, splits, frequencies = _paths(scratch, dataset)
    xml = next(iter(files["xml"]), None)
    if study.holds_plain_counts(dataset):
        prepare(options, config["seed"], corpus, next(iter(files["data"]), None), xml)
    else:
        prepare_texts(Files(options, config["seed"], files["data"], files["test"], xml), corpus)
    sizes = config["splits"], config["train_share"]
    split(corpus, *sizes, config["seed"], splits, config.get("folds", 0))
    count_frequencies(Data.read(corpus, splits), frequencies)
    return read_mean_weight(frequencies)


def _on_data(
    study: Study, scratch: Path, dataset: str, job: Callable[..., Tables], arguments: Iterable[Any]
) -> Tables:
    corpus, splits, frequencies = _paths(scratch, dataset)
    data = Data.read(corpus, splits, study.values(dataset), study.config["seed"], frequencies)
    with threadpool_limits(1):  # as in the workflow's jobs: threads would split a sum otherwise
        return job(study, data, *arguments)


def scores(study: Study, data: Data, cell: Cell, index: int) -> Tables:
    """A run on one split, under every cutoff."""
    data = data._replace(values=study.values(data.name, cell.run))
    fold, truth = _fold(data, cell.run, index)
    model, params, search = cell.run.model, cell.run.grid[cell.position], cell.run.search
    chosen = choose(fold, model, params, search) if search else {}
    found, decisions = fold.score(model, params | chosen)
    key = (data.name, cell.method, cell.variant, cell.eta, str(index))
    native = decisions if cell.headline == "native" else None
    return {"scores": {(*key, cutoff): row for cutoff, row in truth.measure(found, native)}}


def readings(study: Study, data: Data, method: str, index: int) -> Tables:
    """A method on one split, under every reading."""
    job = study.readings[data.name][method]
    fold, truth = _fold(data, job.run, index)
    published = [AVERAGED, *map(str, study.config["readings"]["samples"])]
    figures: Figures = {}
    for fit in [Fit(NATURAL, 1, [AVERAGED]), *job.fits]:
        results = score_reading(fold, job.run.model, job.run.grid[0], *fit)
        for samples, found in zip(fit.samples, results, strict=True):
            if samples in published:
                key = (data.name, method, samples, fit.log_base, str(fit.min_documents))
                figures |= {(*key, cutoff, str(index)): row for cutoff, row in truth.measure(found)}
    return {"readings": figures}


def smoothing(study: Study, data: Data, method: str, index: int) -> Tables:
    """A method on one split, at every β."""
    plan = study.reconstruction
    rows = smoothing_rows(data, Method(*plan.method(method)), plan.settings["smoothing"], index)
    return {"smoothing": _by_key(rows, SMOOTHING_METRICS)}


def protocols(study: Study, data: Data, method: str, kept: Kept, index: int) -> Tables:
    """A method on one split, under the protocols that were searched and those that were kept."""
    plan = study.reconstruction
    run = Method(*plan.method(method))
    splits = [index] if index < plan.settings["search_splits"] else []
    searched = search_rows(data, [run], plan.settings["protocols"], splits)
    rows = [*searched, *protocol_rows(data, run, kept.items(), [index])]
    return {"protocols": _by_key(rows, F1S)}


def at_threshold(study: Study, data: Data, cell: Cell, index: int, threshold: float) -> Tables:
    """A run on one split, cut at the fixed threshold that was published."""
    fold, truth = _fold(data, cell.run, index)
    found, _ = fold.score(cell.run.model, cell.run.grid[cell.position])
    key = (data.name, cell.method, cell.eta, str(index))
    return {"evidence/fixed-threshold": {key: figures_at(threshold, truth, found)}}


def _by_key(rows: Iterable[Row], metrics: tuple[str, ...]) -> Figures:
    """Rows end in their figures, some of which may be blank."""
    n = len(metrics)
    return {
        tuple(map(str, row[:-n])): {
            m: float(v) for m, v in zip(metrics, row[-n:], strict=True) if v
        }
        for row in rows
    }


def _fold(data: Data, run: Run, index: int) -> tuple[Fold, Truth]:
    if not run.takes_frequencies:
        data = data._replace(frequencies=None)
    return Fold.of(data, index), Truth.of(data.corpus.Y, data.splits[index])


def _paths(scratch: Path, dataset: str) -> list[Path]:
    return [scratch / kind / f"{dataset}.npz" for kind in ("corpora", "splits", "frequencies")]
