"""The opening: which of the paper's claims hold."""

from collections.abc import Iterator
from functools import partial

from cflda.escaping import markdown_text
from cflda.study.report.claims import (
    CLAIMS,
    COMPETITIVE_MARGIN,
    WEIGHT_HELPS_DEP_LDA,
    WEIGHT_HELPS_L_LDA,
    Claim,
)
from cflda.study.report.comparisons import Family
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Block, Entry, Figure, Folded, Heading, Strong, Table
from cflda.study.report.figures.intervals import intervals
from cflda.study.report.significance import Verdict
from cflda.study.report.study import Study
from cflda.study.report.tables import differences_table
from cflda.study.report.wording import MARKS, NOTHING, counted, listing, signed

PAPER = (
    "Zou, Ouyang and Li (2018), “Supervised topic models with weighted words: multi-label document "
    "classification”"
)
# What follows a count of one claim, and of several.
_TALLY = {
    Verdict.HOLDS: ("holds", "hold"),
    Verdict.FAILS: ("does not hold", "do not hold"),
    Verdict.MIXED: ("is mixed", "are mixed"),
    Verdict.NOT_SHOWN: ("is not shown", "are not shown"),
    Verdict.UNTESTED: ("has too few splits for a test", "have too few splits for a test"),
    Verdict.NOT_RUN: ("was not run", "were not run"),
}


def blocks(study: Study) -> Iterator[Block]:
    yield Heading(study.provenance["title"], 1)
    yield _scope(study)
    yield (
        "The paper weighs each word by how few labels it occurs with, on a scale η. WL-LDA is "
        "L-LDA with that weight, trained variationally (V) or by Gibbs sampling (G). WD-LDA is "
        "Dependency-LDA (Dep-LDA) with it."
    )
    judged = {claim: claim.judge(study) for claim in CLAIMS}
    outside = {claim: claim.outside(study) for claim in CLAIMS}
    if study.judged:
        yield Heading("Verdicts")
        tally = f"**Of the paper's {len(CLAIMS)} claims, {_tally(judged)}.**"
        yield tally + _stability(study, judged)
        yield _verdict_table(judged)
    elif any(outside.values()):
        yield Heading("Comparisons")

    weighted = (WEIGHT_HELPS_L_LDA, WEIGHT_HELPS_DEP_LDA)
    cells = [cell for claim in weighted for cell in judged[claim].cells + outside[claim].cells]
    if cells:
        yield Figure(
            "weight-effect",
            "The class-frequency weight's effect. Each point is a weighted model's F1 less its "
            "plain form's, with a 95% interval; right of zero the weight helps. Significance is "
            "after Holm's correction, which is stricter than one interval.",
            partial(intervals, study, Family(cells), "F1 with the weight − F1 without"),
        )
    if any(judged.values()) or any(outside.values()):
        yield from _details(study, judged, outside)


def _scope(study: Study) -> str:
    def names(datasets: list[str]) -> str:
        return listing(map(markdown_text, datasets))

    splits = counted(study.scores.n_splits, "random split")
    if study.judged:
        sets = f"{len(study.judged)} of its {len(study.published_datasets)} data sets"
        text = f"A reproduction of {PAPER}, on {sets}, with {splits} of each."
    else:
        text = (
            f"A run of the study of {PAPER}, with {splits} of each data set. It has none of the "
            "paper's data sets, so it gives no verdict and none of the paper's figures."
        )
    if generated := [name for name in study.run if study.is_generated(name)]:
        text += f" **Generated data, which says nothing about real text: {names(generated)}.**"
    if missing := [name for name in study.listed if name not in study.run]:
        text += f" Not run: {names(missing)}."
    if study.judged and study.extra:
        text += " A data set marked † is not one of the paper's, and enters no verdict."
    return text


def _tally(judged: dict[Claim, Family]) -> str:
    found = [family.verdict for family in judged.values()]
    counts = {verdict: found.count(verdict) for verdict in _TALLY}
    return listing(f"{n} {_TALLY[verdict][n > 1]}" for verdict, n in counts.items() if n)


def _stability(study: Study, judged: dict[Claim, Family]) -> str:
    moved = [
        any(other.verdict != family.verdict for other in others.values())
        for claim, family in judged.items()
        if family.tested and (others := claim.judge_again(study))
    ]
    if not moved:
        return ""
    return f" [Other readings of the paper](#sensitivity) change {sum(moved) or 'none'} of them."


def _verdict_table(judged: dict[Claim, Family]) -> Table:
    rows: list[list[Entry]] = []
    records: list[Record] = []
    for claim, family in judged.items():
        verdict = family.verdict
        counts = [len(family), family.better, family.worse, family.wins, family.published_wins]
        figures = [NOTHING if count is None or not family else str(count) for count in counts]
        shown = Strong(verdict, MARKS[verdict]) if verdict in MARKS else verdict
        rows.append([claim.statement, shown, signed(family.mean), *figures])
        keys = ("cells", "significant_for", "significant_against", "wins", "published_wins")
        records.append(
            {"claim": claim.name, "statement": claim.statement, "verdict": verdict}
            | {"mean_difference": family.mean}
            | dict(zip(keys, counts, strict=True))
        )
    return Table(
        ["Claim", "Verdict", "Mean F1 gap", "Cells", "For", "Against", "Wins, ours", "Wins, paper"],
        rows,
        text_columns=2,
        name="verdicts",
        caption="A cell is one comparison, in one metric, on one data set. For and Against count "
        "the significant cells; Wins, those whose mean gap is positive. A claim holds if most "
        "cells are for it and none against, and does not hold if more are against it than for it. "
        f"Competitive means less than {COMPETITIVE_MARGIN} behind.",
        records=records,
    )


def _details(
    study: Study, judged: dict[Claim, Family], outside: dict[Claim, Family]
) -> Iterator[Block]:
    yield Heading("The paired differences", 3)
    yield (
        "Each cell gets the corrected resampled t-test of Nadeau and Bengio, at 0.05 after Holm's "
        "correction over its claim. The intervals are for one cell alone. "
        "[docs/claims.md](../docs/claims.md) has the rules, which were fixed before the run."
    )
    for claim, family in judged.items():
        if family or outside[claim]:
            summary = f"{claim.statement}: {family.verdict.lower()}"
            table = differences_table(
                study, f"claim-{claim.name}", claim.rule, family, outside[claim]
            )
            yield Folded(summary if study.judged else f"{claim.statement}?", [table])
