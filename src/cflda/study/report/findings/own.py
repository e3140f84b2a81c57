"""A researcher's own study: its comparisons, scores, methods and data."""

import json
from dataclasses import replace
from functools import partial

from cflda.study.report.comparisons import BOTH, Family
from cflda.study.report.document import Figure, Findings, Table
from cflda.study.report.figures.intervals import intervals
from cflda.study.report.findings.verdicts import own_judgements, verdict_table
from cflda.study.report.scores import RANKING, Run
from cflda.study.report.study import Study
from cflda.study.report.tables import differences_table, score_record, score_table
from cflda.study.report.wording import METRICS, NOTHING, counted, run_title


def findings(study: Study) -> Findings:
    judged = own_judgements(study)
    cells = [cell for each in judged for cell in each.family.cells]
    draw = partial(intervals, study, Family(cells), "Difference in F1")
    tables = [
        (each, differences_table(study, f"comparison-{each.claim.name}", each.family))
        for each in judged
        if each.family
    ]
    found = {
        "verdicts": verdict_table(judged) if judged else None,
        "figure": Figure("comparisons", draw) if cells else None,
        "differences": [(each, replace(table, caption="comparison")) for each, table in tables],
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
        tables.append((dataset, replace(table, caption="own-scores")))
    return tables


def _methods(study: Study) -> Table:
    rows = [
        [
            run_title(Run(*name.split("."))),
            run["model"],
            ", ".join(f"{key}={json.dumps(value)}" for key, value in run["params"].items())
            or NOTHING,
            run["cutoff"],
        ]
        for name, run in study.provenance["runs"].items()
    ]
    return Table(["Method", "Model", "Parameters", "Cutoff"], rows, 4)


def _data(study: Study) -> Table:
    splits = counted(study.provenance["splits"], "random split")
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
