"""The weight's effect under every reading of the paper."""

from collections import Counter
from functools import partial
from statistics import fmean

from cflda.study.report.claims import WEIGHT_CLAIMS, Claim
from cflda.study.report.comparisons import Family, compare
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Figure, Findings, Table
from cflda.study.report.figures.readings import specification_curve
from cflda.study.report.readings import Reading
from cflda.study.report.significance import Verdict
from cflda.study.report.study import Study
from cflda.study.report.wording import CHOICES, signed


def findings(study: Study) -> Findings:
    curves = {claim: curve for claim in WEIGHT_CLAIMS if (curve := _curve(study, claim))}
    if not curves:
        return {}
    choices = {
        choice: list(dict.fromkeys(getattr(reading, choice) for reading in study.readings))
        for choice in Reading._fields
    }
    return {
        "claims": [_summary(study, claim, curve, choices) for claim, curve in curves.items()],
        "choices": _by_choice(curves, choices),
        "choices_made": choices,
    }


def _curve(study: Study, claim: Claim) -> dict[Reading, Family]:
    """The claim's cells under each reading, from the least mean effect to the greatest."""
    families = {
        reading: compare(study, claim.contrasts, study.main, scores=scores)
        for reading, scores in study.readings.items()
    }
    found = [(reading, family) for reading, family in families.items() if family]
    return dict(sorted(found, key=lambda pair: pair[1].mean or 0.0))


def _summary(
    study: Study, claim: Claim, curve: dict[Reading, Family], choices: dict[str, list[str]]
) -> Findings:
    records = [
        reading._asdict()
        | {"mean_difference": family.mean, "cells": len(family)}
        | {"significant_for": family.better, "significant_against": family.worse}
        | ({"verdict": family.verdict} if study.judged else {})
        for reading, family in curve.items()
    ]
    rows = [
        [*reading, signed(family.mean), f"{family.better} / {family.worse} / {len(family)}"]
        for reading, family in curve.items()
    ]
    name, header = f"readings-{claim.name}", [*CHOICES.values(), "Effect", "For / against / of"]
    helped = [reading for reading, family in curve.items() if family.better > family.worse]
    best_set, _ = list(curve.values())[-1].by_dataset[-1]
    return {
        "claim": claim,
        "effects": [family.mean for family in curve.values()],
        "best_set": best_set,
        "without_best": {
            reading: mean
            for reading, family in curve.items()
            if (mean := family.without([best_set]).mean) is not None
        },
        "holding": sum(family.verdict == Verdict.HOLDS for family in curve.values()),
        "helped": Counter(reading.samples for reading in helped),
        "figure": Figure(name, partial(specification_curve, claim.statement, curve, choices)),
        "table": Table(header, rows, len(CHOICES), name, records),
    }


def _by_choice(curves: dict[Claim, dict[Reading, Family]], choices: dict[str, list[str]]) -> Table:
    rows, records = [], list[Record]()
    for choice, values in choices.items():
        for value in values:
            row = [CHOICES[choice] if value == values[0] else "", value]
            for claim, curve in curves.items():
                own = [f for reading, f in curve.items() if getattr(reading, choice) == value]
                effect = fmean(family.mean or 0.0 for family in own) if own else None
                helped = sum(family.better > family.worse for family in own)
                row += [signed(effect), f"{helped} of {len(own)}"]
                records.append(
                    {"choice": choice, "value": value, "claim": claim.name}
                    | {"mean_difference": effect, "readings": len(own), "helped": helped}
                )
            rows.append(row)
    header = [title for claim in curves for title in (claim.statement, "Readings for it")]
    return Table(["Choice", "Value", *header], rows, 2, "readings-by-choice", records)
