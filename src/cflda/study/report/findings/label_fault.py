"""The fault in rcv1subset1's labels, and what it does to the scores."""

from itertools import product
from statistics import fmean

from cflda.study.report.claims import WEIGHT_PAIRS
from cflda.study.report.comparisons import BOTH, beats, compare
from cflda.study.report.csv_files import number
from cflda.study.report.document import Findings, Table
from cflda.study.report.scores import MICRO, Run
from cflda.study.report.study import Study
from cflda.study.report.wording import PAPER_METHODS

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


def findings(study: Study) -> Findings:
    records = study.evidence(f"{FAULTY}-fault", {"measure": str} | dict.fromkeys(_VERSIONS, number))
    if FAULTY not in study.run or not records:
        return {}
    before, after = ({row["measure"]: row[version] for row in records} for version in _VERSIONS)
    rows = [
        [title, *(f"{v[key]:.0f}" if "last" in key else f"{v[key]:.3f}" for v in (before, after))]
        for key, title in _MEASURES.items()
    ]
    header = ["Measure", "As distributed", "Labels moved"]
    (within, across), (within_after, across_after) = _transfer(before), _transfer(after)
    return {
        "first_row": int(before["first_row"]),
        "within": (within, within_after),
        "across": (across, across_after),
        "mended": within_after - across_after < (within - across) / 2,
        "gains": _gains(study),
        "widens": _widens(study),
        "weight": compare(study, beats(WEIGHT_PAIRS), [REPAIRED]),
        "table": Table(header, rows, 1, f"{FAULTY}-fault", records),
    }


def _transfer(facts: dict[str, float]) -> tuple[float, float]:
    within = fmean([facts["earlier_on_earlier"], facts["later_on_later"]])
    return within, fmean([facts["earlier_on_later"], facts["later_on_earlier"]])


def _widens(study: Study) -> bool:
    """Whether the repair takes every score further from the paper's."""
    widens = [
        abs(new - theirs) > abs(old - theirs)
        for run, metric in product(map(Run, PAPER_METHODS), BOTH)
        if (old := study.scores.mean(FAULTY, run, metric)) is not None
        and (new := study.scores.mean(REPAIRED, run, metric)) is not None
        and (theirs := study.published.mean(FAULTY, run, metric)) is not None
    ]
    return bool(widens) and all(widens)


def _gains(study: Study) -> list[float]:
    means = [
        [study.scores.mean(dataset, Run(method), MICRO) for dataset in (FAULTY, REPAIRED)]
        for method in PAPER_METHODS
    ]
    return sorted(new - old for old, new in means if old is not None and new is not None)
