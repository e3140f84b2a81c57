"""Gathering what the report is made from: the scores, the data sets' sizes and the provenance."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from cflda.atomic import write_text
from cflda.study.jobs.origin import machine
from cflda.study.jobs.timing import read_records, summarise_origins, summarise_times
from cflda.study.plan.protocols import (
    PROTOCOL_COLUMNS,
    PROTOCOL_KEYS,
    SMOOTHING_COLUMNS,
    SMOOTHING_KEYS,
)
from cflda.study.steps import evaluate, evaluate_readings
from cflda.study.steps.download import file_checksum
from cflda.study.steps.rows import read_rows, write_csv, write_records
from cflda.study.steps.store import read_corpus

# The tables of scores, each with the columns that tell its rows apart and then all of them.
TABLES = {
    "scores": (evaluate.KEYS, evaluate.COLUMNS),
    "readings": (evaluate_readings.KEYS, evaluate_readings.COLUMNS),
    "smoothing": (SMOOTHING_KEYS, SMOOTHING_COLUMNS),
    "protocols": (PROTOCOL_KEYS, PROTOCOL_COLUMNS),
}
# Their files, and the keys of their checksums in the provenance.
CHECKED = {f"{name}.csv": f"{name}_sha256" for name in TABLES}


def collect(
    evaluations: list[Path],
    readings: list[Path],
    smoothing: list[Path],
    protocols: list[Path],
    corpora: list[Path],
    frequencies: list[Path],
    files: list[Path],
    records: Path,
    study: dict[str, Any],
    timed: list[Path],
    output: Path,
) -> None:
    """Write the scores to `output`, and the other files beside it.

    `study` has the config's own facts, and `timed` the outputs of the jobs whose time counts.
    """
    for name, parts in zip(TABLES, (evaluations, readings, smoothing, protocols), strict=True):
        write_records(output.with_name(f"{name}.csv"), TABLES[name][1], read_rows(*parts))

    generated = study["generated"]
    write_csv(
        output.with_name("datasets.csv"),
        ("dataset", "documents", "words", "labels", "cardinality", "generated"),
        [(path.stem, *_statistics(path), int(path.stem in generated)) for path in corpora],
    )

    history, outputs = read_records(records), set(map(str, timed))
    provenance = study | {
        "generated": bool(generated),
        "checksums": {path.name: sha256(path) for path in sorted(files)},
        **{key: sha256(output.with_name(name)) for name, key in CHECKED.items()},
        "evidence_sha256": evidence_checksums(output.parent),
        "mean_weights": {path.stem: read_mean_weight(path) for path in frequencies},
        **machine(),
        **summarise_origins(history, outputs),
        **summarise_times(history, outputs),
    }
    write_text(output.with_name("provenance.json"), json.dumps(provenance, indent=2) + "\n")


def evidence_checksums(report: Path) -> dict[str, str]:
    return {f"evidence/{path.name}": sha256(path) for path in sorted(report.glob("evidence/*.csv"))}


def read_mean_weight(frequencies: Path) -> float:
    """The mean of Eq. (2) that the class-frequency step stored."""
    with np.load(frequencies) as stored:
        return float(stored["mean_weight"])


def _statistics(path: Path) -> tuple[int, int, int, str]:
    corpus = read_corpus(path)
    documents, words = corpus.X.shape
    return documents, words, len(corpus.labels), f"{corpus.cardinality:.6f}"


def sha256(path: Path) -> str:
    return file_checksum(path).removeprefix("sha256:")
