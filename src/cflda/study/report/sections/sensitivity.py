"""Whether a verdict depends on a choice that the paper leaves open."""

from collections.abc import Iterator

from cflda.study.report.claims import CLAIMS, OTHER_READINGS
from cflda.study.report.comparisons import HEADLINE_READING, Family
from cflda.study.report.document import Block, Entry, Heading, Table, strong_if
from cflda.study.report.study import Study
from cflda.study.report.wording import NOTHING, listing


def blocks(study: Study) -> Iterator[Block]:
    readings = (HEADLINE_READING, *OTHER_READINGS)
    rows: list[list[Entry]] = []
    records, changes = [], []
    n_checked = 0
    for claim in CLAIMS:
        headline, others = claim.judge(study), claim.judge_again(study)
        if not headline.tested or not others:
            continue
        families = {HEADLINE_READING: headline} | others
        n_checked += 1
        moved = {key: f.verdict for key, f in families.items() if f.verdict != headline.verdict}
        entries = {key: strong_if(key in moved, _entry(f, headline)) for key, f in families.items()}
        rows.append([claim.statement, *(entries.get(reading, NOTHING) for reading in readings)])
        records += [
            {
                "claim": claim.name,
                "reading": reading.title,
                "verdict": family.verdict,
                "cells": len(family),
                "significant_for": family.better,
                "significant_against": family.worse,
                "wins": family.wins,
                "mean_difference": family.mean,
            }
            for reading, family in families.items()
        ]
        if moved:
            turns = "; ".join(
                f"“{verdict}” with {listing(key.phrase for key in moved if moved[key] == verdict)}"
                for verdict in dict.fromkeys(moved.values())
            )
            changes.append(f"- **{claim.statement}** goes from “{headline.verdict}” to {turns}.")
    if not rows:
        return

    yield Heading("Sensitivity")
    yield (
        "Each claim is judged again with one open choice made another way. The verdict stays the "
        f"same throughout for {n_checked - len(changes)} of {n_checked}."
    )
    if changes:
        yield "\n".join(changes)
    yield Table(
        ["Claim", *(reading.title for reading in readings)],
        rows,
        text_columns=len(readings) + 1,
        name="sensitivity",
        caption="Each verdict, with its significant cells for and against. Bold differs from the "
        "headline, and a dash is a reading that doesn't apply or wasn't run. The three cutoffs "
        "apply to every method. Mulan scores a label with no true and no predicted document 1, "
        "not 0.",
        records=records,
    )


def _entry(family: Family, headline: Family) -> str:
    same = family is not headline and family.verdict == headline.verdict
    fewer = f", {len(family)} cells" if len(family) < len(headline) else ""
    return f"{'same' if same else family.verdict} ({family.better}/{family.worse}{fewer})"
