"""The fault in rcv1subset1's labels, and what it does to the scores."""

from collections.abc import Iterator
from statistics import fmean

from cflda.study.report.csv_files import number
from cflda.study.report.document import Block, Folded, Heading, Table
from cflda.study.report.scores import MICRO, Run
from cflda.study.report.study import Study
from cflda.study.report.wording import PAPER_METHODS, score, signed, span

FAULTY, REPAIRED = "rcv1subset1", "rcv1subset1-repaired"

_VERSIONS = ("distributed", "repaired")
_MEASURES = {
    "earlier_on_earlier": "Micro-F1, trained and tested on the earlier documents",
    "later_on_later": "Micro-F1, trained and tested on the later ones",
    "earlier_on_later": "Micro-F1, trained on the earlier and tested on the later",
    "later_on_earlier": "Micro-F1, trained on the later and tested on the earlier",
    "label_count_correlation": "Correlation of the two parts' label counts",
    "last_label_earlier": "Earlier documents with the last label",
    "last_label_later": "Later documents with the last label",
    "last_word_earlier": "Earlier documents whose last word is exactly 1",
    "last_word_later": "Later documents whose last word is exactly 1",
    "cardinality": "Cardinality",
}


def blocks(study: Study) -> Iterator[Block]:
    records = study.evidence(f"{FAULTY}-fault", {"measure": str} | dict.fromkeys(_VERSIONS, number))
    if FAULTY not in study.run or not records:
        return
    before, after = ({row["measure"]: row[version] for row in records} for version in _VERSIONS)
    within, across = _transfer(before)
    within_after, across_after = _transfer(after)
    mended = within_after - across_after < (within - across) / 2

    yield Heading(f"The labels of {FAULTY}")
    yield (
        f"A linear SVM scores {score(within)} Micro-F1 within the file's first "
        f"{before['first_row']:,.0f} documents or within the rest, and {score(across)} from one "
        "part to the other. With the later part's labels moved one column to the right, it scores "
        f"{score(within_after)} within a part and {score(across_after)} across. "
        + (
            "So the later labels stand one column too far left in the file as distributed."
            if mended
            else "That is no sign of shifted labels."
        )
    )
    yield (
        f"The verdicts use the file as distributed; whether the paper's copy was the same is "
        f"unknown.{_effect(study)}"
    )
    rows = [
        [title, *(f"{v[key]:.0f}" if "last" in key else f"{v[key]:.3f}" for v in (before, after))]
        for key, title in _MEASURES.items()
    ]
    caption = "The SVM has cost 1. It trains on a part's even rows and is tested on odd rows."
    header = ["Measure", "As distributed", "Labels moved"]
    yield Folded("The evidence", [Table(header, rows, 1, f"{FAULTY}-fault", caption, records)])


def _transfer(facts: dict[str, float]) -> tuple[float, float]:
    within = fmean([facts["earlier_on_earlier"], facts["later_on_later"]])
    return within, fmean([facts["earlier_on_later"], facts["later_on_earlier"]])


def _effect(study: Study) -> str:
    means = [
        [study.scores.mean(dataset, Run(method), MICRO) for dataset in (FAULTY, REPAIRED)]
        for method in PAPER_METHODS
    ]
    gains = sorted(new - old for old, new in means if old is not None and new is not None)
    if not gains:
        return ""
    change = span(map(signed, gains))
    return f" In the extra row, {REPAIRED}, the move changes the methods' Micro-F1 by {change}."
