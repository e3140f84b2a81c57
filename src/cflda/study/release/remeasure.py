"""Measuring a part of a report's evidence afresh, by the workflow's own steps."""

import json
import math
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cflda.study.plan.runs import AVERAGED, NATURAL
from cflda.study.plan.study import Study
from cflda.study.report.evidence import label_fault, traces, word_weights
from cflda.study.steps.evaluate_readings import PLAIN_FORMS, break_ties
from cflda.study.steps.measures import Truth
from cflda.study.steps.rows import Record
from cflda.study.steps.store import Data
from cflda.study.steps.train import Fold
from cflda.study.steps.train_readings import score_reading

Figures = dict[tuple[str, ...], dict[str, float]]
Tables = dict[str, Figures]

# The columns that tell each table's rows apart.
EVIDENCE = {
    "evidence/word-weights": ("dataset", "least_documents"),
    "evidence/weight-probes": ("dataset", "probe", "split"),
    "evidence/traces": ("dataset", "method", "stage", "sweeps"),
    "evidence/longer-training": ("dataset", "method"),
    "evidence/samples": ("dataset", "method", "samples", "split"),
    "evidence/ties": ("dataset", "method", "split", "scores", "cutoff"),
    "evidence/rcv1subset1-fault": ("dataset", "measure"),
    "evidence/fixed-threshold": ("dataset", "method", "eta", "split"),
}


def word_counts(study: Study, data: Data) -> Tables:
    """Every row of word-weights.csv on this set."""
    rows = word_weights.by_frequency(word_weights.as_counts(data), list(data.splits))
    return {"evidence/word-weights": _figures("word-weights", data, list(rows))}


def probes(study: Study, data: Data) -> Tables:
    """The probes of the weight on the first split."""
    rows = word_weights.probes(word_weights.as_counts(data), [data.splits[0]], data.seed)
    return {"evidence/weight-probes": _figures("weight-probes", data, list(rows))}


def chains(study: Study, data: Data) -> Tables:
    """The traces, and the scores after longer training."""
    return _measured(traces.measure, data._replace(frequencies=None))


def fault(study: Study, data: Data) -> Tables:
    first_row = study.config["datasets"]["rcv1subset1-repaired"]["move_labels_right_from"]
    return _measured(label_fault.measure, data, first_row)


def samples_and_ties(study: Study, data: Data, methods: list[str]) -> Tables:
    """On the first split: each Gibbs model's F1 by its number of samples, and with broken ties."""
    truth, curve, single = Truth.of(data.corpus.Y, data.splits[0]), [], {}
    for method, size, scores in _sampled(study, data, methods):
        figures = dict(truth.measure(scores))["proportional"]
        f1s = {metric: figures[metric] for metric in ("micro_f1", "macro_f1")}
        curve.append({"method": method, "samples": size, "split": 0} | f1s)
        if size == "1":
            single[method] = scores
    ties = [
        {"method": weighted, "split": 0} | row
        for weighted, plain in PLAIN_FORMS.items()
        if {weighted, plain} <= set(single)
        for row in break_ties(truth, single[plain], single[weighted])
    ]
    tables = {"samples": curve, "ties": ties}
    return {f"evidence/{name}": _figures(name, data, rows) for name, rows in tables.items()}


def _sampled(study: Study, data: Data, methods: list[str]) -> Iterator[tuple[str, str, Any]]:
    for method in methods:
        run, fits = study.readings[data.name][method]
        fold = Fold.of(data if run.takes_frequencies else data._replace(frequencies=None), 0)
        for fit in fits:
            if fit[:2] == (NATURAL, 1) and fit.samples != [AVERAGED]:
                results = score_reading(fold, run.model, run.grid[0], *fit)
                yield from ((method, *each) for each in zip(fit.samples, results, strict=True))


def _measured(step: Callable[..., None], data: Data, *arguments: Any) -> Tables:
    with tempfile.TemporaryDirectory() as folder:
        step(data, *arguments, part := Path(folder, "part.json"))
        tables = json.loads(part.read_bytes())
    return {f"evidence/{name}": _figures(name, data, rows) for name, rows in tables.items()}


def _figures(name: str, data: Data, rows: list[Record]) -> Figures:
    keys = EVIDENCE[f"evidence/{name}"]
    return {
        (data.name, *(str(row[key]) for key in keys[1:])): {
            column: math.nan if value is None else value
            for column, value in row.items()
            if column not in keys
        }
        for row in rows
    }
