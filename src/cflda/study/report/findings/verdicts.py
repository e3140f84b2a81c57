"""Which of the paper's claims hold, and how firmly."""

from collections import Counter
from functools import partial
from typing import NamedTuple

from cflda.study.report.claims import CLAIMS, VARIATIONS, WEIGHT_CLAIMS, Claim
from cflda.study.report.comparisons import HEADLINE_VARIATION, Family
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Entry, Figure, Findings, Strong, Table, strong_if
from cflda.study.report.figures.intervals import intervals
from cflda.study.report.readings import Reading
from cflda.study.report.study import Study
from cflda.study.report.tables import differences_table
from cflda.study.report.wording import MARKS, NOTHING, signed


class Judgement(NamedTuple):
    """A claim under the headline reading, under every reading, and on the other data sets."""

    claim: Claim
    family: Family
    readings: dict[Reading, Family]
    outside: Family

    @property
    def agreeing(self) -> int:
        return sum(other.verdict == self.family.verdict for other in self.readings.values())


def findings(study: Study) -> Findings:
    judged = [
        Judgement(claim, claim.judge(study), claim.judge_readings(study), claim.outside(study))
        for claim in CLAIMS
    ]
    weighted = [each for each in judged if each.claim in WEIGHT_CLAIMS]
    cells = [cell for each in weighted for cell in each.family.cells + each.outside.cells]
    draw = partial(intervals, study, Family(cells), "F1 with the weight − F1 without")
    return {
        "claims": {each.claim.name: each for each in judged},
        "tally": Counter((each.family.verdict, each.family.firmness) for each in judged),
        "table": _verdict_table(judged),
        "figure": Figure("weight-effect", draw) if cells else None,
        "differences": [
            (each, differences_table(study, f"claim-{each.claim.name}", each.family, each.outside))
            for each in judged
            if each.family or each.outside
        ],
        "sensitivity": _sensitivity(study, judged),
    }


def _counts(family: Family) -> Record:
    return {
        "cells": len(family),
        "significant_for": family.better,
        "significant_against": family.worse,
        "wins": family.wins,
    }


def _verdict_table(judged: list[Judgement]) -> Table:
    rows: list[list[Entry]] = []
    records: list[Record] = []
    for each in judged:
        claim, family, n_readings = each.claim, each.family, len(each.readings)
        verdict, papers = family.verdict, family.published_wins
        rows.append(
            [
                claim.statement,
                Strong(verdict, MARKS[verdict]) if verdict in MARKS else verdict,
                family.firmness if family.tested else NOTHING,
                f"{each.agreeing} of {n_readings}" if n_readings else NOTHING,
                signed(family.mean),
                f"{family.better} / {family.worse} / {len(family)}" if family else NOTHING,
                f"{family.wins} / {NOTHING if papers is None else papers}" if family else NOTHING,
            ]
        )
        records.append(
            {"claim": claim.name, "statement": claim.statement, "verdict": verdict}
            | {"mean_difference": family.mean, **_counts(family), "published_wins": papers}
            | {"firmness": family.firmness, "readings": n_readings or None}
            | {"readings_share": each.agreeing / n_readings if n_readings else None}
        )
    header = ["Claim", "Verdict", "Evidence", "Readings that agree", "Mean F1 gap"]
    return Table(
        [*header, "For / against / of", "Wins, ours / paper"], rows, 3, "verdicts", records
    )


def _sensitivity(study: Study, judged: list[Judgement]) -> Findings:
    variations = (HEADLINE_VARIATION, *VARIATIONS)
    rows: list[list[Entry]] = []
    records, changes = [], {}
    for claim, headline, _, _ in judged:
        if not headline.tested or not (others := claim.judge_variations(study)):
            continue
        families = {HEADLINE_VARIATION: headline} | others
        moved = {key: f.verdict for key, f in families.items() if f.verdict != headline.verdict}
        entries = {key: strong_if(key in moved, _entry(f, headline)) for key, f in families.items()}
        rows.append([claim.statement, *(entries.get(key, NOTHING) for key in variations)])
        records += [
            {"claim": claim.name, "reading": key.title, "verdict": family.verdict}
            | _counts(family)
            | {"mean_difference": family.mean}
            for key, family in families.items()
        ]
        if moved:
            changes[claim.statement] = moved
    header = ["Claim", *(variation.title for variation in variations)]
    table = Table(header, rows, len(header), "sensitivity", records)
    return {"table": table, "changes": changes} if rows else {}


def _entry(family: Family, headline: Family) -> str:
    same = family is not headline and family.verdict == headline.verdict
    fewer = f", {len(family)} cells" if len(family) < len(headline) else ""
    return f"{'same' if same else family.verdict} ({family.better}/{family.worse}{fewer})"
