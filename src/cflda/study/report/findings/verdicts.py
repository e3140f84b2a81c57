"""Which of the paper's claims hold, and how firmly."""

from collections import Counter
from functools import partial
from typing import NamedTuple

from cflda.study.plan.measures import F1_METRICS
from cflda.study.report.claims import CLAIMS, VARIATIONS, WEIGHT_PAIRS, Claim
from cflda.study.report.comparisons import HEADLINE_VARIATION, Family, beats, compare
from cflda.study.report.csv_files import Record, number
from cflda.study.report.document import Entry, Figure, Findings, Strong, Table, strong_if
from cflda.study.report.figures.intervals import intervals
from cflda.study.report.readings import Reading
from cflda.study.report.scores import run_named
from cflda.study.report.significance import Estimate
from cflda.study.report.study import Study
from cflda.study.report.tables import differences_table
from cflda.study.report.wording import MARKS, NOTHING, run_title, signed


class Judgement(NamedTuple):
    """A claim under the headline reading, under every reading, and on the other data sets."""

    claim: Claim
    family: Family
    readings: dict[Reading, Family]
    outside: Family

    @property
    def agreeing(self) -> int:
        return sum(other.verdict == self.family.verdict for other in self.readings.values())

    @property
    def firm(self) -> int:
        """The readings that agree, and do so firmly."""
        wanted = (self.family.verdict, "firm")
        return sum((other.verdict, other.firmness) == wanted for other in self.readings.values())


def findings(study: Study) -> Findings:
    judged = [
        Judgement(claim, claim.judge(study), claim.judge_readings(study), claim.outside(study))
        for claim in CLAIMS
    ]
    # One family, as the headline counts these cells together.
    weight = compare(study, beats(WEIGHT_PAIRS), study.main)
    outside = compare(study, beats(WEIGHT_PAIRS), study.extra if study.judged else [])
    cells = weight.cells + outside.cells
    draw = partial(intervals, study, Family(cells), "F1 with the weight − F1 without")
    return {
        "claims": {each.claim.name: each for each in judged},
        "tally": Counter((each.family.finding, each.family.firmness) for each in judged),
        "narrowly_firm": sum(
            each.family.firmness == "firm" and each.claim.is_firm_narrowly(study) for each in judged
        ),
        "weight": weight,
        "table": verdict_table([*(judged if study.judged else []), *own_judgements(study)]),
        "figure": Figure("weight-effect", draw) if cells else None,
        "differences": [
            (each, differences_table(study, f"claim-{each.claim.name}", each.family, each.outside))
            for each in judged
            if each.family or each.outside
        ],
        "sensitivity": _sensitivity(study, judged),
    }


def own_judgements(study: Study) -> list[Judgement]:
    """The config's comparisons, each as a family of its own under the same rule."""
    columns = dict.fromkeys(("dataset", "better", "than", "metric"), str)
    rows = study.evidence(
        "bootstrap", columns | dict.fromkeys(("difference", "low", "high", "p"), number)
    )
    judged = []
    for name, given in study.provenance.get("comparisons", {}).items():
        a, b = (run_named(given[side]) for side in ("better", "than"))
        statement = f"{run_title(a)} beats {run_title(b)}"
        claim = Claim(name, statement, beats([(a, b)], given["metrics"]))
        bootstrapped = {
            (r["dataset"], r["metric"]): Estimate(r["difference"], 1, r["low"], r["high"], r["p"])
            for r in rows
            if (r["better"], r["than"]) == (given["better"], given["than"])
        }
        datasets = [dataset for dataset in study.run if dataset in given["datasets"]]
        family = compare(study, claim.contrasts, datasets, bootstrapped=bootstrapped)
        judged.append(Judgement(claim, family, {}, Family([])))
    return judged


def _counts(family: Family) -> Record:
    return {
        "cells": len(family),
        "significant_for": family.better,
        "significant_against": family.worse,
        "wins": family.wins,
    }


def verdict_table(judged: list[Judgement]) -> Table:
    """Without any of the paper's claims, it shows no column about the paper."""
    records: list[Record] = []
    for each in judged:
        claim, family, n_readings = each.claim, each.family, len(each.readings)
        records.append(
            {"claim": claim.name, "statement": claim.statement, "verdict": family.verdict}
            | {"mean_difference": family.mean, **_counts(family)}
            | {"published_wins": family.published_wins}
            | {"firmness": family.firmness, "readings": n_readings or None}
            | {"readings_share": each.agreeing / n_readings if n_readings else None}
            | {"readings_firm": each.firm if n_readings else None, "finding": family.finding}
            | {"caveat": family.caveat}
        )
    header = ["Claim", "Verdict", "Evidence", "Mean gap", "Cells", "For", "Against"]
    rows = [_verdict_row(each) for each in judged]
    if not any(each.claim in CLAIMS for each in judged):
        rows = [row[: len(header)] for row in rows]
        return Table(header, rows, 3, "verdicts", records, "own-verdicts")
    header += ["Wins here", "Wins in the paper", "Readings that agree", "Firmly"]
    return Table(header, rows, 3, "verdicts", records)


def _verdict_row(each: Judgement) -> list[Entry]:
    def share(part: int | None, whole: int) -> str:
        return f"{part} of {whole}" if whole else NOTHING

    family, n_readings = each.family, len(each.readings)
    metrics = {cell.contrast.metric for cell in family.cells}
    is_one_scale = len(metrics) == 1 or metrics <= set(F1_METRICS)
    return [
        each.claim.statement + (f" ({family.caveat})" if family.caveat else ""),
        Strong(family.finding, MARKS[family.verdict])
        if family.finding in MARKS
        else family.finding,
        family.firmness if family.tested else NOTHING,
        signed(family.mean if is_one_scale else None),
        *(str(n) if family else NOTHING for n in (len(family), family.better, family.worse)),
        share(family.wins, len(family)),
        share(family.published_wins, family.published_count),
        share(each.agreeing, n_readings),
        share(each.firm, n_readings),
    ]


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
