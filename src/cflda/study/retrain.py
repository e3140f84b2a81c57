"""Training a part of the study afresh, by the workflow's own steps but with none of its results."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, delayed

from cflda.study.measures import Truth
from cflda.study.plan import Cell, Study
from cflda.study.steps.collect import read_mean_weight
from cflda.study.steps.download import DownloadError, copy_checked, download
from cflda.study.steps.frequency import count_frequencies
from cflda.study.steps.prepare import prepare
from cflda.study.steps.split import split
from cflda.study.steps.train import Fold
from cflda.study.store import read_corpus, read_frequencies, read_split

Figures = dict[tuple[str, ...], dict[str, float]]


class Retrained(NamedTuple):
    """The mean weight of each data set, and each row of scores.csv by its key columns."""

    mean_weights: dict[str, float]
    figures: Figures


def retrain(study: Study, wanted: dict[str, list[tuple[str, int]]], n_jobs: int = -1) -> Retrained:
    """Train each data set's (method, split) pairs. One with only variants takes them in turn."""
    with tempfile.TemporaryDirectory() as scratch, Parallel(n_jobs) as parallel:
        folders = {dataset: Path(scratch, "sets", dataset) for dataset in wanted}
        files = {dataset: _fetch(study, dataset, Path(scratch)) for dataset in wanted}
        weights = parallel(
            delayed(_prepare)(study.config, study.preparation(dataset), files[dataset], folder)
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
    figures = {key: row for result in results for key, row in result.items()}
    return Retrained(dict(zip(wanted, weights, strict=True)), figures)


def _fetch(study: Study, dataset: str, scratch: Path) -> dict[str, Path]:
    """A data set's files: the study's own downloads where they are intact, or else new ones."""
    files = {role: Path(path) for role, path in study.files(dataset).items()}
    for role, path in files.items():
        if isinstance(study.datasets[dataset].get(role), dict):
            url, checksum = study.downloads[path.name]
            files[role] = scratch / "downloads" / path.name
            try:
                copy_checked(path, checksum, files[role])
            except DownloadError:
                if not files[role].exists():
                    download(url, checksum, files[role], study.skip_option(path.name))
    return files


def _prepare(
    config: dict[str, Any], options: dict[str, Any], files: dict[str, Path], folder: Path
) -> float:
    corpus, splits, frequencies = _paths(folder)
    prepare(options, config["seed"], corpus, **files)
    split(corpus, config["splits"], config["train_share"], config["seed"], splits)
    count_frequencies(corpus, splits, frequencies)
    return read_mean_weight(frequencies)


def _train(config: dict[str, Any], dataset: str, folder: Path, cell: Cell, index: int) -> Figures:
    corpus, splits, frequencies = _paths(folder)
    data, part, run = read_corpus(corpus), read_split(splits, index), cell.run
    frequency = read_frequencies(frequencies)[index] if run.takes_frequencies else None
    values = config["datasets"][dataset].get("values", "counts")
    scores, decisions = Fold.of(data, part, values, config["seed"] + index, frequency).score(
        run.model, run.grid[0]
    )
    key = (dataset, cell.method, cell.variant, cell.eta, str(index))
    native = decisions if cell.headline == "native" else None
    return {(*key, cutoff): row for cutoff, row in Truth.of(data.Y, part).measure(scores, native)}


def _paths(folder: Path) -> tuple[Path, Path, Path]:
    return folder / "corpus.npz", folder / "splits.npz", folder / "frequencies.npz"
