"""The study's main results as plain text, for a terminal."""

from collections.abc import Sequence

from cflda.escaping import terminal_text
from cflda.study.report.claims import CLAIMS
from cflda.study.report.comparisons import BOTH, Family
from cflda.study.report.findings import protocols
from cflda.study.report.findings.verdicts import own_judgements
from cflda.study.report.scores import Run
from cflda.study.report.study import Study
from cflda.study.report.wording import NOT_RUN, counted, run_title, score

_DATASETS_ACROSS = 3  # what fits in 80 columns


def summary(study: Study) -> str:
    if not study.scores.runs:
        return _search_summary(study)
    splits = counted(study.scores.n_splits, study.split_name.split()[-1])
    is_fixed = set(study.run) <= set(study.provenance.get("fixed", []))
    parts = [
        "Micro-F1 / Macro-F1, " + ("on a fixed split" if is_fixed else f"the mean of {splits}")
    ]
    methods = dict.fromkeys(Run(run.method) for run in study.scores.runs if run.eta is None)
    for start in range(0, len(study.run), _DATASETS_ACROSS):
        names = study.run[start : start + _DATASETS_ACROSS]
        header = ["", *(study.title_of(name).removesuffix(" †") for name in names)]
        rows = [[run_title(run), *(_entry(study, name, run) for name in names)] for run in methods]
        parts.append(_aligned([header, *rows]))
    if study.judged:
        parts.append(_aligned([[c.statement, _finding(c.judge(study))] for c in CLAIMS]))
    if judged := own_judgements(study):
        parts.append(
            _aligned([[j.claim.name, j.claim.statement, _finding(j.family)] for j in judged])
        )
    return "\n\n".join(parts) + "\n"


def _search_summary(study: Study) -> str:
    """Of `./run reconstruct`, which has no other scores."""
    rows = [row[:3] for row in protocols.findings(study)["nearest"].rows]
    return _aligned([["Post hoc", "The nearest protocol", "Its distance"], *rows]) + "\n"


def _finding(family: Family) -> str:
    notes = "; ".join(filter(None, [family.firmness * family.tested, family.caveat]))
    return f"{family.finding} ({notes})" if notes else family.finding


def _entry(study: Study, dataset: str, run: Run) -> str:
    means = [study.scores.mean(dataset, run, metric) for metric in BOTH]
    return NOT_RUN if means[0] is None else " / ".join(map(score, means))


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    texts = [[terminal_text(entry) for entry in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in texts)
