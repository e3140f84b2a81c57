"""A researcher's own study: its comparisons, scores, methods and data."""

import json
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from cflda.study.report.comparisons import BOTH, Family
from cflda.study.report.csv_files import flag, read_records
from cflda.study.report.document import Figure, Findings, Table
from cflda.study.report.figures.intervals import intervals
from cflda.study.report.findings.verdicts import own_judgements, verdict_table
from cflda.study.report.scores import RANKING, run_named
from cflda.study.report.study import Study
from cflda.study.report.tables import differences_table, score_record, score_table
from cflda.study.report.wording import METRICS, NOTHING, counted, run_title


def findings(study: Study) -> Findings:
    judged = own_judgements(study)
    cells = [cell for each in judged for cell in each.family.cells]
    metrics = {METRICS[cell.contrast.metric] for cell in cells}
    label = f"Gain in {min(metrics)}" if len(metrics) == 1 else "The first method's gain"
    draw = partial(intervals, study, Family(cells), label)
    tables = [
        (each, differences_table(study, f"comparison-{each.claim.name}", each.family))
        for each in judged
        if each.family
    ]
    found = {
        "verdicts": verdict_table(judged) if judged else None,
        "figure": Figure("comparisons", draw) if cells else None,
        "differences": [
            (each, replace(table, caption="comparison", about=each.claim.statement))
            for each, table in tables
        ],
        "chosen": _chosen(study),
        "fixed": [name for name in study.run if name in study.provenance.get("fixed", [])],
    }
    if not study.provenance.get("own"):
        return found
    return found | {"scores": _scores(study), "methods": _methods(study), "data": _data(study)}


def _scores(study: Study) -> list[tuple[str, Table]]:
    metrics, tables = (*BOTH, *RANKING), []
    for dataset in study.run:
        groups = [
            (run_title(run), [score_record(study, dataset, run, metric) for metric in metrics])
            for run in study.scores.runs
        ]
        groups = [(title, group) for title, group in groups if group[0]["splits"]]
        header = [METRICS[metric] for metric in metrics]
        table = score_table(study, f"scores-{dataset}", header, groups, "Method", mark_best=False)
        tables.append((dataset, replace(table, caption="own-scores", about=dataset)))
    return tables


def _chosen(study: Study) -> Table | None:
    """What each search chose, and on how many splits."""
    if not (searches := study.provenance.get("searches")):
        return None
    keys = ("dataset", "method", "variant", "chosen")
    rows = read_records(
        study.folder / "scores.csv", dict.fromkeys(keys, str) | {"headline": flag}, optional=keys
    )
    times = Counter(tuple(map(r.__getitem__, keys)) for r in rows if r["headline"] and r["chosen"])
    records: list[dict[str, Any]] = [
        {"dataset": dataset, "method": name, "by": searches[name]["measure"]}
        | {"chosen": _settings(json.loads(chosen)), "splits": count}
        for (dataset, method, variant, chosen), count in times.items()
        if (name := f"{method}.{variant}".rstrip(".")) in searches
    ]
    entries = [
        [
            *(study.title_of(r["dataset"]), run_title(run_named(r["method"]))),
            *(METRICS[r["by"]], r["chosen"], str(r["splits"])),
        ]
        for r in records
    ]
    header = ["Data set", "Method", "By", "Chosen", "Splits"]
    return Table(header, entries, 4, "chosen", records) if records else None


def _settings(params: dict[str, Any]) -> str:
    return ", ".join(f"{key}={json.dumps(value)}" for key, value in params.items())


def _methods(study: Study) -> Table:
    searches = study.provenance.get("searches", {})
    rows = [
        [
            run_title(run_named(name)),
            run["model"],
            _settings(run["params"] | searches.get(name, {}).get("values", {})) or NOTHING,
            run["cutoff"],
        ]
        for name, run in study.provenance["runs"].items()
    ]
    return Table(["Method", "Model", "Parameters", "Cutoff"], rows, 4)


def _data(study: Study) -> Table:
    splits = counted(study.provenance["splits"], study.split_name)
    random = f"{splits}, {study.train_share:.0%} for training"
    rows = [
        [
            study.title_of(name),
            "Fixed" if name in study.provenance.get("fixed", []) else random,
            *(f"{study.datasets[name][size]:,}" for size in ("documents", "words", "labels")),
            f"{study.datasets[name]['cardinality']:.2f}",
        ]
        for name in study.run
    ]
    return Table(["Data set", "Split", "Documents", "Words", "Labels", "Cardinality"], rows, 2)
