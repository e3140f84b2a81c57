"""The search's two last leads: a training part fitted on the baselines, and a fixed threshold."""

from collections.abc import Collection
from itertools import product
from statistics import fmean

from cflda.study.plan.protocols import (
    BASELINES,
    BY_BASELINES,
    FITTED,
    THRESHOLD_FROM,
    Figures,
    mean_figures,
    protocol_of,
)
from cflda.study.report.comparisons import BOTH, WEIGHTED
from cflda.study.report.csv_files import Record, grouped, number, optional_number
from cflda.study.report.document import Findings, Table
from cflda.study.report.findings.protocols import (
    figures_of,
    protocol_rows,
    target_of,
    weight_gains,
)
from cflda.study.report.findings.results import CLOSE
from cflda.study.report.scores import MICRO, Run
from cflda.study.report.study import Study
from cflda.study.report.wording import protocol_title, run_title, score, signed


def findings(study: Study) -> Findings:
    rows = protocol_rows(study)
    columns = {"dataset": str, "method": str, "eta": optional_number, "threshold": number}
    cut = study.evidence("fixed-threshold", columns | dict.fromkeys(BOTH, number))
    found = {"training": _training(study, rows), "threshold": _threshold(study, rows, cut)}
    return found if any(found.values()) else {}


def _training(study: Study, rows: list[Record]) -> Findings:
    kept = grouped((row for row in rows if row["stage"] == BY_BASELINES), "dataset")
    sets = [
        {"dataset": name, "choice": protocol_title(protocol_of(own[0]))}
        | _judged(study, rows, name, mean_figures(own), BASELINES, THRESHOLD_FROM)
        for name, own in kept.items()
    ]
    return _lead(study, sets, "Training documents", "training-by-baselines")


def _threshold(study: Study, rows: list[Record], cut: list[Record]) -> Findings:
    sets = []
    for name, own in grouped((row for row in cut if row["eta"] is None), "dataset").items():
        thresholds = {row["method"]: f"{row['threshold']:g}" for row in own}
        sets.append(
            {"dataset": name, "choice": " / ".join(thresholds[plain] for plain in FITTED)}
            | _judged(study, rows, name, mean_figures(own), FITTED, WEIGHTED)
        )
    lead = _lead(study, sets, "L-LDA's / Dep-LDA's threshold", "fixed-threshold")
    return lead and lead | {"eta": _eta(study, cut)}


def _judged(
    study: Study,
    rows: list[Record],
    dataset: str,
    ours: Figures,
    fitted: Collection[str],
    tested: Collection[str],
) -> Record:
    """How near a lead's figures are to the target, beside how near the headline's are."""
    target, record = target_of(study, rows, dataset), {}
    stages = {"headline": figures_of(study.scores, dataset), "lead": ours}
    for (stage, figures), (group, methods) in product(
        stages.items(), {"fitted": fitted, "tested": tested}.items()
    ):
        keys = figures.keys() & product(methods, BOTH)
        gaps = [round(abs(figures[key] - target[key]), 12) for key in keys]
        record[f"{group}_gap_{stage}"] = fmean(gaps) if gaps else None
        record[f"{group}_close_{stage}"] = sum(gap <= CLOSE for gap in gaps)
        record[f"{group}_cells"] = len(gaps)
    for stage, figures in stages.items():
        record[f"weight_wins_{stage}"] = sum(gain > 0 for gain in weight_gains(figures))
    return record | {"weight_cells": len(weight_gains(ours))}


def _lead(study: Study, sets: list[Record], choice: str, name: str) -> Findings:
    if not sets:
        return {}
    # `./run reconstruct` has no headline scores.
    stages = [s for s in ("headline", "lead") if sets[0][f"tested_gap_{s}"] is not None]
    rows = [
        [
            *(study.title_of(each["dataset"]), each["choice"]),
            " → ".join(score(each[f"fitted_gap_{stage}"]) for stage in stages),
            " → ".join(score(each[f"tested_gap_{stage}"]) for stage in stages),
            " → ".join(str(each[f"weight_wins_{stage}"]) for stage in stages),
        ]
        for each in sets
    ]
    header = ["Data set", choice, "Gap, fitted", "Gap, not fitted", "The weight wins, of 4"]
    counts = [key for key in sets[0] if "_gap_" not in key and key not in ("dataset", "choice")]
    compared = sets if "headline" in stages else []
    gains = {s["dataset"]: s["tested_gap_headline"] - s["tested_gap_lead"] for s in compared}
    widest = max(gains, key=lambda dataset: abs(gains[dataset]), default=None)
    others = [each for each in compared if each["dataset"] != widest]

    def mean_gaps(sets: list[Record]) -> dict[str, float]:
        return {stage: fmean(each[f"tested_gap_{stage}"] for each in sets) for stage in stages}

    return {
        **{key: sum(each[key] for each in sets) for key in counts},
        "gaps": mean_gaps(sets),
        "widest": widest,
        "closest": max(compared, key=_more_close, default=None),
        "others_gaps": mean_gaps(others) if others else {},
        "nearer": [dataset for dataset, gain in gains.items() if round(gain, 3) > 0],
        "further": [dataset for dataset, gain in gains.items() if round(gain, 3) < 0],
        "swept": [s["dataset"] for s in sets if s["weight_wins_lead"] == s["weight_cells"]],
        "table": Table(header, rows, 2, name, sets),
    }


def _more_close(record: Record) -> int:
    return int(record["tested_close_lead"] - record["tested_close_headline"])


def _eta(study: Study, cut: list[Record]) -> Findings:
    """The change in Micro-F1 over the part of Table 7 that we ran."""
    curves: list[Record] = []
    for (dataset, method), own in grouped(cut, "dataset", "method").items():
        means = {eta: fmean(r[MICRO] for r in rows) for eta, rows in grouped(own, "eta").items()}
        runs = {eta: Run(method, eta=eta) for eta in means if eta is not None}
        etas = [eta for eta, run in runs.items() if study.published.series(dataset, run, MICRO)]
        if len(etas) < 2 or not study.has_published(dataset):
            continue
        curve: Record = {"dataset": dataset, "method": method}
        for name, scores in {"published": study.published, "headline": study.scores}.items():
            low, high = (scores.mean(dataset, runs[end(etas)], MICRO) or 0 for end in (min, max))
            curve[name] = high - low
        curves.append(curve | {"lead": means[max(etas)] - means[min(etas)]})
    if not curves:
        return {}
    changes = ("published", "headline", "lead")
    rows = [
        [c["dataset"], run_title(Run(c["method"])), *(signed(c[name]) for name in changes)]
        for c in curves
    ]
    header = ["Data set", "Method", "Paper", "The headline", "A fixed threshold"]
    misses = {s: [abs(c[s] - c["published"]) for c in curves] for s in changes[1:]}
    return {
        "count": len(curves),
        "misses": {stage: fmean(each) for stage, each in misses.items()},
        "nearer": sum(a < b for a, b in zip(misses["lead"], misses["headline"], strict=True)),
        "table": Table(header, rows, 2, "fixed-threshold-by-eta", curves),
    }
