"""Runs that no other section gives the scores of, such as a user's own methods and variants."""

from cflda.study.report.claims import DEP_LDA_IDF, L_LDA_V, UNIFORM_TOPICS, VARIATIONS
from cflda.study.report.comparisons import BOTH, beats, compare
from cflda.study.report.document import Findings, Table
from cflda.study.report.scores import SELECTED, SELECTORS, Run
from cflda.study.report.study import Study
from cflda.study.report.tables import differences_table, score_record, score_table
from cflda.study.report.wording import METRICS, OUR_METHODS, PAPER_METHODS, run_title


def findings(study: Study) -> Findings:
    shown = {Run(method) for method in (*PAPER_METHODS, *OUR_METHODS)}
    shown |= {Run(method, selector) for method in SELECTED for selector in ("", *SELECTORS)}
    runs = [run for run in study.scores.runs if run.eta is None and run not in shown]
    stages = {variation.weight_variant for variation in VARIATIONS} - {""}
    ours = [run for run in runs if run.variant in stages or run.method in OUR_METHODS]
    ours += [run for run in runs if run in (L_LDA_V, DEP_LDA_IDF, UNIFORM_TOPICS)]
    theirs = [run for run in runs if run not in ours]
    tables = {
        "theirs": _tables(study, "other-runs", theirs),
        "ours": _tables(study, "variants", ours),
    }
    return tables if runs else {}


def _tables(study: Study, name: str, runs: list[Run]) -> list[Table]:
    tables = []
    groups = [
        (
            f"{study.title_of(dataset)}, {run_title(run)}",
            [score_record(study, dataset, run, metric) for metric in BOTH],
        )
        for run in runs
        for dataset in study.run
    ]
    if groups := [(title, group) for title, group in groups if group[0]["splits"]]:
        header = [METRICS[metric] for metric in BOTH]
        tables.append(score_table(study, name, header, groups, "Data set, run", mark_best=False))
    # The ablation has those of our own models.
    pairs = [(r, Run(r.method)) for r in runs if r.variant and r.method not in OUR_METHODS]
    if family := compare(study, beats(pairs), study.run):
        tables.append(differences_table(study, f"{name}-differences", family))
    return tables
