"""What Dependency-LDA's topics over labels add, and how much of that a cutoff hides."""

from cflda.study.report.claims import DEP_LDA, UNIFORM_TOPICS
from cflda.study.report.comparisons import beats, compare
from cflda.study.report.document import Entry, Findings, Table, strong_if
from cflda.study.report.scores import MICRO
from cflda.study.report.study import Study
from cflda.study.report.wording import signed

_CUTOFFS = ("proportional", "global", "top-k")


def findings(study: Study) -> Findings:
    gains = {
        cutoff: compare(
            study,
            beats(
                [(DEP_LDA._replace(cutoff=cutoff), UNIFORM_TOPICS._replace(cutoff=cutoff))], [MICRO]
            ),
            study.main,
        )
        for cutoff in _CUTOFFS
    }
    if not all(gains.values()):
        return {}
    cells = {
        own[0].contrast.datasets[0]: dict(zip(_CUTOFFS, own, strict=True))
        for own in zip(*(family.cells for family in gains.values()), strict=True)
    }
    rows: list[list[Entry]] = [
        [
            study.title_of(name),
            *(strong_if(c.outcome != 0, signed(c.estimate.mean)) for c in own.values()),
        ]
        for name, own in cells.items()
    ]
    records = [
        {"dataset": name, "cutoff": cutoff, "difference": c.estimate.mean, "p_holm": c.adjusted_p}
        for name, own in cells.items()
        for cutoff, c in own.items()
    ]
    return {
        "gains": gains,
        "hidden": {
            name: {cutoff: cell.estimate.mean for cutoff, cell in own.items()}
            for name, own in cells.items()
            if own["proportional"].outcome <= 0 < own["top-k"].outcome
        },
        "table": Table(["Data set", *_CUTOFFS], rows, 1, "label-topics", records),
    }
