"""Runs that no other section gives the scores of, such as a user's own methods and variants."""

from collections.abc import Iterator

from cflda.study.report.claims import OTHER_READINGS
from cflda.study.report.comparisons import BOTH, beats, compare
from cflda.study.report.document import Block, Folded, Heading
from cflda.study.report.scores import SELECTED, SELECTORS, Run
from cflda.study.report.study import Study
from cflda.study.report.tables import differences_table, score_record, score_table
from cflda.study.report.wording import METRICS, OUR_METHODS, PAPER_METHODS, run_title


def blocks(study: Study) -> Iterator[Block]:
    shown = {Run(method) for method in (*PAPER_METHODS, *OUR_METHODS)}
    shown |= {Run(method, selector) for method in SELECTED for selector in ("", *SELECTORS)}
    runs = [run for run in study.scores.runs if run.eta is None and run not in shown]
    if not runs:
        return
    stages = {reading.weight_variant for reading in OTHER_READINGS} - {""}
    ours = [r for r in runs if r.variant in stages or r.method in OUR_METHODS]
    yield Heading("Other runs")
    yield from _tables(study, "other-runs", [run for run in runs if run not in ours])
    if ours:
        yield Folded("The study's own variants", list(_tables(study, "variants", ours)))


def _tables(study: Study, name: str, runs: list[Run]) -> Iterator[Block]:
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
        yield score_table(
            study, name, "Further runs.", header, groups, subject="Data set, run", mark_best=False
        )
    # The ablation has those of our own models.
    pairs = [(r, Run(r.method)) for r in runs if r.variant and r.method not in OUR_METHODS]
    if family := compare(study, beats(pairs), study.run):
        caption = "Each variant against its method."
        yield differences_table(study, f"{name}-differences", caption, family)
