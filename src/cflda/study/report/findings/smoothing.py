"""The weight's effect against β, the smoothing of each label's words. It is post hoc."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import product
from operator import itemgetter
from statistics import fmean, median_low
from typing import Any

from cflda.study.plan.protocols import FLAT, SMOOTHING_KEYS, SMOOTHING_METRICS
from cflda.study.report.claims import GIBBS_PAIRS
from cflda.study.report.comparisons import BOTH, Family, beats, compare
from cflda.study.report.csv_files import Record, grouped, number, optional_score
from cflda.study.report.document import Figure, Findings, Table
from cflda.study.report.figures.reconstruction import effect_by_beta
from cflda.study.report.scores import MICRO, Run, Scores
from cflda.study.report.study import Study
from cflda.study.report.tables import differences_table
from cflda.study.report.wording import METRICS, NOTHING, run_title, score, signed

PAPER_BETA, HEAVY_BETA = 0.01, 1.0
WEIGHTED, PLAIN = zip(*GIBBS_PAIRS, strict=True)
FLAT_PAIRS = [(Run(FLAT[weighted.method]), plain) for weighted, plain in GIBBS_PAIRS]
_KEY: dict[str, Any] = dict(zip(SMOOTHING_KEYS, (str, str, number, int), strict=True))


def findings(study: Study) -> Findings:
    columns = _KEY | dict.fromkeys(SMOOTHING_METRICS, optional_score)
    rows = study.stored("smoothing", columns, key=SMOOTHING_KEYS)
    datasets = [name for name in study.main if any(row["dataset"] == name for row in rows)]
    if not datasets:
        return {}
    rows = sorted((row for row in rows if row["dataset"] in datasets), key=lambda r: r["beta"])
    by_beta = {beta: Scores.of(group, BOTH) for beta, group in grouped(rows, "beta").items()}
    curve = {beta: _summary(study, datasets, scores) for beta, scores in by_beta.items()}
    picked = _picked(rows)
    chosen = _summary(study, datasets, Scores.of(picked, BOTH))
    paper = _summary(study, datasets, study.published) if study.judged else {}
    points = {f"β = {beta:g}": point for beta, point in curve.items()}
    points |= {"Each model's own β": chosen} | ({"The paper": paper} if paper else {})
    is_heaviest = [row["beta"] == max(curve) for row in picked if Run(row["method"]) in WEIGHTED]
    return {
        "datasets": datasets,
        "curve": curve,
        "light": curve.get(PAPER_BETA),
        "heavy": curve.get(HEAVY_BETA),
        "chosen": chosen,
        "heaviest": {"beta": max(curve), "chosen": fmean(is_heaviest)},
        "paper": paper,
        "sets": _by_set(study, datasets, by_beta[HEAVY_BETA]) if HEAVY_BETA in by_beta else {},
        "fall": _widest_fall(study, datasets, by_beta),
        "agreement": _agreement(rows),
        "table": _table(points, paper),
        "figure": Figure("effect-by-beta", partial(effect_by_beta, study, curve, paper)),
        "chosen_differences": differences_table(study, "chosen-beta-differences", chosen["effect"]),
        "chosen_betas": _betas(study, picked),
    }


def _picked(rows: list[Record]) -> list[Record]:
    """For each metric and fit, the row whose β is best in the training part, with only that F1."""
    tuned = [row for row in rows if row["method"] not in FLAT.values()]
    picked = []
    for metric, tried in product(BOTH, grouped(tuned, "dataset", "method", "split").values()):
        best = max(tried, key=itemgetter(f"held_out_{metric}"))
        picked.append(best | dict.fromkeys(BOTH) | {"metric": metric, metric: best[metric]})
    return picked


def _summary(study: Study, datasets: list[str], scores: Scores) -> Findings:
    return {
        "plain": {metric: _level(scores, datasets, PLAIN, metric) for metric in BOTH},
        "weighted": {metric: _level(scores, datasets, WEIGHTED, metric) for metric in BOTH},
        "effect": compare(study, beats(GIBBS_PAIRS), datasets, scores=scores),
        "flat": compare(study, beats(FLAT_PAIRS), datasets, scores=scores),
    }


def _level(scores: Scores, datasets: list[str], runs: Iterable[Run], metric: str) -> float:
    return fmean(scores.mean(name, run, metric) or 0.0 for run in runs for name in datasets)


def _widest_fall(study: Study, datasets: list[str], by_beta: dict[float, Scores]) -> Findings:
    """The set where heavy smoothing costs the plain models most, and the others' levels."""
    if not (study.judged and datasets[1:] and {PAPER_BETA, HEAVY_BETA} <= by_beta.keys()):
        return {}
    sides = by_beta[PAPER_BETA], by_beta[HEAVY_BETA], study.published

    def fall(name: str) -> float:
        light, heavy, _ = (_level(scores, [name], PLAIN, MICRO) for scores in sides)
        return light - heavy

    *others, widest = sorted(datasets, key=fall)
    levels = {m: [_level(scores, others, PLAIN, m) for scores in sides] for m in BOTH}
    return {"dataset": widest, "levels": levels}


def _table(points: dict[str, Findings], paper: Findings) -> Table:
    rows, records = [], []
    for metric, (title, point) in product(BOTH, points.items()):
        effect: Family = point["effect"].where(metric=metric)
        flat = point["flat"].where(metric=metric).mean
        counts: list[Any] = [None] * 2 if point is paper else [effect.better, effect.worse]
        rows.append(
            [
                *(METRICS[metric] if title == next(iter(points)) else "", title),
                *(score(point["plain"][metric]), score(point["weighted"][metric])),
                *(signed(effect.mean), f"{effect.wins} of {len(effect)}"),
                *(NOTHING if count is None else str(count) for count in counts),
                signed(flat),
            ]
        )
        records.append(
            {"metric": metric, "smoothing": title}
            | {side: point[side][metric] for side in ("plain", "weighted")}
            | {"gain": effect.mean, "wins": effect.wins, "cells": len(effect)}
            | {"significant_gains": counts[0], "significant_losses": counts[1], "flat_gain": flat}
        )
    header = ["", "Smoothing", "Plain models", "Weighted models", "The weight's gain", "Wins"]
    header += ["Significant gains", "Significant losses", "A flat weight's gain"]
    return Table(header, rows, 2, "effect-by-beta", records)


def _by_set(study: Study, datasets: list[str], scores: Scores) -> Findings:
    """Each data set under heavy smoothing, since their means hide gaps that cancel."""
    records: list[Record] = []
    rows = []
    for metric, name in product(BOTH, datasets):
        row = [METRICS[metric] if name == datasets[0] else "", study.title_of(name)]
        for pair in GIBBS_PAIRS:
            plain, gain = _level_and_gain(scores, name, pair, metric)
            record = {"metric": metric, "dataset": name, "method": pair[1].method}
            records.append(record | {"plain": plain, "gain": gain})
            entries = [score(plain), signed(gain)]
            if study.judged:
                theirs, their_gain = _level_and_gain(study.published, name, pair, metric)
                records[-1] |= {"published_plain": theirs, "published_gain": their_gain}
                records[-1]["gap"] = plain - theirs
                entries = [
                    f"{entries[0]} ({score(theirs)})",
                    f"{entries[1]} ({signed(their_gain)})",
                ]
            row += entries
        rows.append(row)
    header = [title for run in PLAIN for title in (run_title(run), "The weight's gain")]
    table = Table(["", "Data set", *header], rows, 2, "heavy-smoothing-by-set", records)
    found: Findings = {"table": table}
    for metric, cells in grouped(records, "metric").items():
        by_set = grouped(cells, "dataset")
        gains = {name: fmean(cell["gain"] for cell in own) for name, own in by_set.items()}
        best, *others = sorted(gains, key=gains.__getitem__, reverse=True)
        found[metric] = {
            "best": best,
            "without_best": fmean(gains[name] for name in others) if others else None,
            "losses": sum(gain < 0 for gain in gains.values()),
            "by_gap": sorted(cells, key=itemgetter("gap")) if study.judged else [],
        }
    return found


def _level_and_gain(
    scores: Scores, dataset: str, pair: tuple[Run, Run], metric: str
) -> tuple[float, float]:
    weighted, plain = (scores.mean(dataset, run, metric) or 0.0 for run in pair)
    return plain, weighted - plain


def _betas(study: Study, picked: list[Record]) -> Table:
    groups = grouped(picked, "metric", "dataset", "method")
    betas = {key: median_low(row["beta"] for row in group) for key, group in groups.items()}
    runs = [run for pair in GIBBS_PAIRS for run in reversed(pair)]
    records = [
        {"metric": metric, "dataset": dataset}
        | {run.method: betas[metric, dataset, run.method] for run in runs}
        for metric, dataset in product(BOTH, study.main)
        if (metric, dataset, runs[0].method) in betas
    ]
    rows = [
        [METRICS[r["metric"]], study.title_of(r["dataset"]), *(f"{r[m.method]:g}" for m in runs)]
        for r in records
    ]
    return Table(["Chosen by", "Data set", *map(run_title, runs)], rows, 2, "chosen-beta", records)


def _agreement(rows: list[Record]) -> Findings:
    """Expected counts less the sampler, on the same fits: in the scores, and in the effect."""
    found = defaultdict(list)
    for row, metric in product(rows, BOTH):
        if (sampled := row[f"sampler_{metric}"]) is not None:
            found[row["beta"], metric, row["method"], row["dataset"]].append((row[metric], sampled))
    means = {key: [*map(fmean, zip(*pairs, strict=True))] for key, pairs in found.items()}
    if not means:
        return {}
    gains = defaultdict(list)
    for (beta, metric, method, dataset), ours in means.items():
        if plain := dict(GIBBS_PAIRS).get(Run(method)):
            theirs = means[beta, metric, plain.method, dataset]
            gains[beta, metric].append([a - b for a, b in zip(ours, theirs, strict=True)])
    records: list[dict[str, Any]] = []
    for (beta, metric), cells in gains.items():
        gaps = [abs(a - b) for key, (a, b) in means.items() if key[:2] == (beta, metric)]
        expected, sampled = map(fmean, zip(*cells, strict=True))
        records.append(
            {"beta": beta, "metric": metric, "mean_gap": fmean(gaps), "widest_gap": max(gaps)}
            | {"gain_expected": expected, "gain_sampler": sampled}
            | {"same_sign": sum(a * b > 0 for a, b in cells), "cells": len(cells)}
        )
    entries = [
        [
            *(f"{r['beta']:g}", METRICS[r["metric"]], score(r["mean_gap"]), score(r["widest_gap"])),
            *(signed(r["gain_expected"]), signed(r["gain_sampler"])),
            f"{r['same_sign']} of {r['cells']}",
        ]
        for r in records
    ]
    header = ["β", "Metric", "Mean gap", "Widest gap", "Gain by expected counts"]
    header += ["Gain by the sampler", "Same sign"]
    return {
        "betas": list(dict.fromkeys(record["beta"] for record in records)),
        "mean_gap": fmean(record["mean_gap"] for record in records),
        "widest_gap": max(record["widest_gap"] for record in records),
        "splits": max(map(len, found.values())),
        "gain_gap": max(abs(r["gain_expected"] - r["gain_sampler"]) for r in records),
        "table": Table(header, entries, 2, "expected-against-sampler", records),
    }
