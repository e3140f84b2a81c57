"""What the rule could have seen, and where the paper's gaps are ruled out.

Both were added after the results. docs/claims.md has the reasons.
"""

import math
from statistics import fmean, stdev
from typing import NamedTuple

from cflda.study.report.claims import CLAIMS, WEIGHT_CLAIMS, WEIGHT_PAIRS, Claim
from cflda.study.report.comparisons import Cell, Family, beats, compare, judged_cells
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Findings, Table
from cflda.study.report.significance import Sample, Verdict, corrected_t_test, two_studies_p
from cflda.study.report.study import PAPER_SPLITS, PAPER_TRAIN_SHARE, Study
from cflda.study.report.wording import METRICS, p_value, signed

_PLACES = {-1: "below", 1: "above", 0: ""}


class Gaps(NamedTuple):
    """Two tests of the cells for which the paper has a figure."""

    planted: Family  # the rule, on our differences moved to the paper's mean
    against: Family  # our differences against the paper's; a worse cell is below it


def findings(study: Study) -> Findings:
    found = {
        claim: gaps
        for claim in CLAIMS
        if (gaps := papers_gaps(study, claim.judge(study), claim.margin)).planted
    }
    if not found:
        return {}
    weight = papers_gaps(study, compare(study, beats(WEIGHT_PAIRS), study.judged))
    holding = [claim for claim, gaps in found.items() if gaps.planted.verdict == Verdict.HOLDS]
    return {
        "claims": {claim.name: gaps for claim, gaps in found.items()},
        "holding": len(holding),
        "weight_holds": any(claim in holding for claim in WEIGHT_CLAIMS),
        "weight": weight if weight.planted else None,
        "table": _counts(found),
        "cells": _cells(found),
    }


def papers_gaps(study: Study, family: Family, margin: float = 0.0) -> Gaps:
    """Each test has Holm's correction over the cells that it covers."""
    cells, planted, against = [], [], []
    for cell in family.cells if family.tested else ():
        if cell.published is None or cell.estimate.p is None:
            continue
        ours = list(cell.contrast.differences.values())
        moved = [difference - fmean(ours) + cell.published for difference in ours]
        # The paper's deviations aren't paired, and Table 7 has none: never assume less than ours.
        deviation = max(_published_deviation(study, cell), stdev(ours))
        p = two_studies_p(
            Sample(cell.estimate.mean, stdev(ours), len(ours), study.train_share),
            Sample(cell.published, deviation, PAPER_SPLITS, PAPER_TRAIN_SHARE),
        )
        cells.append(cell)
        planted.append(corrected_t_test(moved, study.train_share, -margin))
        against.append(cell.estimate._replace(p=p))
    contrasts, gaps = [cell.contrast for cell in cells], [cell.published for cell in cells]
    return Gaps(
        judged_cells(contrasts, planted, [-margin] * len(cells), gaps),
        judged_cells(contrasts, against, [gap or 0.0 for gap in gaps], gaps),
    )


def _published_deviation(study: Study, cell: Cell) -> float:
    """Of the paper's gap from split to split, if its two sides vary independently."""
    dataset, metric = cell.contrast.datasets[0], cell.contrast.metric
    sides = (study.published_deviations.mean(dataset, run, metric) for run in cell.contrast.runs)
    return math.hypot(*(deviation or 0.0 for deviation in sides))


def _counts(found: dict[Claim, Gaps]) -> Table:
    records: list[Record] = [
        {"claim": claim.name, "planted_finding": planted.finding, "cells": len(planted)}
        | {"planted_for": planted.better, "planted_against": planted.worse}
        | {"needed": len(planted) // 2 + 1, "below": against.worse, "above": against.better}
        | {"neither": len(against) - against.worse - against.better}
        for claim, (planted, against) in found.items()
    ]
    rows = [
        [claim.statement, *map(str, list(record.values())[1:])]
        for claim, record in zip(found, records, strict=True)
    ]
    header = ["Claim", "The rule, on the paper's gaps", "Cells", "For", "Against", "Needed"]
    header += ["Ours below", "Ours above", "Neither"]
    return Table(header, rows, 2, "papers-gaps", records)


def _cells(found: dict[Claim, Gaps]) -> Table:
    records: list[Record] = [
        {"claim": claim.name, "comparison": cell.contrast.title, "metric": cell.contrast.metric}
        | {"dataset": " ".join(cell.contrast.datasets), "difference": cell.estimate.mean}
        | {"published_difference": cell.published, "p": cell.estimate.p}
        | {"p_holm": cell.adjusted_p, "ours_is": _PLACES[cell.outcome]}
        for claim, gaps in found.items()
        for cell in gaps.against.cells
    ]
    rows = [
        [
            *(r["claim"], r["comparison"], METRICS[r["metric"]], r["dataset"]),
            *(signed(r["difference"]), signed(r["published_difference"])),
            *(p_value(r["p_holm"]), r["ours_is"]),
        ]
        for r in records
    ]
    header = ["Claim", "Comparison", "Metric", "Data set", "Ours", "Paper", "p (Holm)", "Ours is"]
    return Table(header, rows, 4, "papers-gaps-by-cell", records)
