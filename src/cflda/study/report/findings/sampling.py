"""Why the weight may help a single sample: noise or ties. And whether the chains have settled."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from statistics import fmean

from cflda.study.report.claims import GIBBS_PAIRS, WL_LDA_G, WL_LDA_V
from cflda.study.report.comparisons import (
    BOTH,
    Contrast,
    Family,
    View,
    beats,
    compare,
    pair_title,
    paired,
)
from cflda.study.report.csv_files import Record, grouped, number
from cflda.study.report.document import Entry, Figure, Findings, Table, strong_if
from cflda.study.report.figures.readings import effect_by_samples, traces
from cflda.study.report.readings import AVERAGED, Reading
from cflda.study.report.scores import MICRO, Run, Scores
from cflda.study.report.study import Study
from cflda.study.report.wording import run_title, signed

ONE = "1"
_TIE_BREAKERS = {
    "weighted": "The weight's effect",
    "ties-by-weighted": "Ties broken by the weighted scores",
    "ties-by-truth": "Ties broken by the true labels",
}


def findings(study: Study) -> Findings:
    noise = _noise(study)
    ties = _ties(study, noise["one"]) if noise else {}
    parts = {"noise": noise, "ties": ties, "traces": _traces(study)}
    return parts if any(parts.values()) else {}


def _noise(study: Study) -> Findings:
    columns = {"dataset": str, "method": str, "samples": str, "split": int, MICRO: number}
    by_size = grouped(study.evidence("samples", columns), "samples")
    sizes = sorted(by_size, key=lambda size: (len(size), size))  # "averaged" is the longest
    scores = {size: Scores.of(by_size[size], [MICRO]) for size in sizes}
    effect = beats(GIBBS_PAIRS, [MICRO])
    curve = {size: compare(study, effect, study.main, scores=scores[size]) for size in sizes}
    if not curve.get(ONE):
        return {}

    def fall(view: View, datasets: Sequence[str]) -> Iterator[Contrast]:
        for one in effect(view, datasets):
            for averaged in effect(View(study, scores[AVERAGED]), one.datasets):
                if averaged.title == one.title:
                    yield one._replace(differences=paired(one.differences, averaged.differences))

    averaging = [
        averaged - one
        for (_, plain), name in product(GIBBS_PAIRS, study.main)
        if (one := scores[ONE].mean(name, plain, MICRO)) is not None
        and (averaged := scores[AVERAGED].mean(name, plain, MICRO)) is not None
    ]
    falls = compare(study, fall, study.main, scores=scores[ONE])
    rows: list[list[Entry]] = []
    records = []
    for *cells, fallen in zip(
        *(family.cells for family in curve.values()), falls.cells, strict=True
    ):
        title, (dataset,) = fallen.contrast.title, fallen.contrast.datasets
        entries = [strong_if(c.outcome != 0, signed(c.estimate.mean)) for c in (*cells, fallen)]
        rows.append([title, study.title_of(dataset), *entries])
        records += [
            {
                "comparison": title,
                "dataset": dataset,
                "samples": size,
                "difference": c.estimate.mean,
            }
            | {"low": c.estimate.low, "high": c.estimate.high, "p_holm": c.adjusted_p}
            for size, c in zip([*sizes, f"{ONE} less {AVERAGED}"], (*cells, fallen), strict=True)
        ]
    header = ["Comparison", "Data set", *sizes, "Fall"]
    return {
        "one": curve[ONE],
        "helped": [name for name in study.main if curve[ONE].where(dataset=name).better],
        "hurt": [name for name in study.main if curve[ONE].where(dataset=name).worse],
        "averaged": curve[AVERAGED],
        **_one_sample_reading(study),
        "falls": falls,
        "plain_gains": sorted(averaging),
        "figure": Figure("effect-by-samples", partial(effect_by_samples, study, curve)),
        "table": Table(header, rows, 2, "effect-by-samples", records),
    }


def _one_sample_reading(study: Study) -> Findings:
    """The headline with one sample: the weight's effect in both F1s, and the paper's levels."""
    if (one := study.readings.get(Reading(samples=ONE))) is None:
        return dict.fromkeys(("both", "variational", "lowest"))
    with_variational = study.scores.only([WL_LDA_V.method], adding=one)
    gaps: list[Record] = [
        {"dataset": name, "method": plain.method, "ours": ours, "published": theirs}
        | {"metric": metric, "averaged": study.scores.mean(name, plain, metric) or 0}
        for (_, plain), name, metric in product(GIBBS_PAIRS, study.judged, BOTH)
        if (ours := one.mean(name, plain, metric)) is not None
        and (theirs := study.published.mean(name, plain, metric)) is not None
    ]

    def is_further(gap: Record) -> bool:
        return abs(gap["ours"] - gap["published"]) > abs(gap["averaged"] - gap["published"])

    against_gibbs = beats([(WL_LDA_V, WL_LDA_G)], [MICRO])
    return {
        "both": compare(study, beats(GIBBS_PAIRS), study.main, scores=one),
        "variational": compare(study, against_gibbs, study.judged, scores=with_variational),
        "is_further": {
            metric: [*map(is_further, own)] for metric, own in grouped(gaps, "metric").items()
        },
        "lowest": min(gaps, key=lambda gap: gap["ours"] - gap["published"], default=None),
    }


def _ties(study: Study, one_sample: Family) -> Findings:
    columns = dict.fromkeys(("dataset", "method", "cutoff", "scores"), str) | {MICRO: number}
    groups = grouped(study.evidence("ties", columns), "dataset", "method", "cutoff", "scores")
    f1 = {key: fmean(row[MICRO] for row in group) for key, group in groups.items()}
    titles = {weighted.method: pair_title(weighted, plain) for weighted, plain in GIBBS_PAIRS}
    records: list[Record] = [
        {"comparison": titles[method], "dataset": dataset, "cutoff": cutoff}
        | {name: f1[dataset, method, cutoff, name] - plain for name in _TIE_BREAKERS}
        for (dataset, method, cutoff, scores), plain in f1.items()
        if scores == "plain" and dataset in study.main
    ]
    if not records:
        return {}
    records.sort(key=lambda record: list(titles.values()).index(record["comparison"]))
    shown = [record for record in records if record["cutoff"] == Reading().cutoff]
    helped = {(c.contrast.title, *c.contrast.datasets) for c in one_sample.cells if c.outcome > 0}
    rows = [
        [r["comparison"], study.title_of(r["dataset"]), *(signed(r[key]) for key in _TIE_BREAKERS)]
        for r in shown
    ]
    own = [record for record in shown if (record["comparison"], record["dataset"]) in helped]
    return {
        "most": max(records, key=lambda record: record["ties-by-weighted"]),
        # The means over the cells in which the weight helps one sample significantly.
        "gains": {key: fmean(record[key] for record in own) for key in _TIE_BREAKERS if own},
        "table": Table(
            ["Comparison", "Data set", *_TIE_BREAKERS.values()], rows, 2, "ties", records
        ),
    }


def _traces(study: Study) -> Findings:
    columns: Record = dict.fromkeys(("dataset", "method", "stage"), str)
    columns |= {"sweeps": int, "default": int}
    columns |= dict.fromkeys(("mean", "low", "high"), number)
    curves = grouped(study.evidence("traces", columns), "stage", "method", "dataset")
    records: list[Record] = []
    for (stage, method, dataset), points in curves.items():
        first, last = points[0], points[-1]
        (default,) = (point for point in points if point["sweeps"] == point["default"])
        records.append(
            {"stage": stage, "method": method, "dataset": dataset, "default": first["default"]}
            | {"change": last["mean"] - first["mean"], "left": last["mean"] - default["mean"]}
            | {"range_of_chains": last["high"] - last["low"]}
        )
    if not records:
        return {}
    stages = grouped(records, "stage")
    rows = [
        [
            *(stage, run_title(Run(r["method"])), study.title_of(r["dataset"]), str(r["default"])),
            *(signed(r["change"]), signed(r["left"])),
            f"{r['range_of_chains']:.3f}",
        ]
        for stage, own in stages.items()
        for r in own
    ]
    header = ["Stage", "Model", "Data set", "Sweeps", "Whole change", "Left", "Chains' range"]
    return {
        "stages": {
            stage: {
                "count": len(own),
                "settled": sum(abs(r["left"]) <= r["range_of_chains"] for r in own),
                "most_left": max(abs(r["left"]) for r in own),
            }
            for stage, own in stages.items()
        },
        "longer": _longer_training(study),
        "figure": Figure("traces", partial(traces, study, curves)),
        "table": Table(header, rows, 3, "traces", records),
    }


def _longer_training(study: Study) -> list[tuple[float, float]]:
    """The weight's effect in each cell of the first split: in the study, and trained for longer."""
    rows = study.evidence("longer-training", {"dataset": str, "method": str, MICRO: number})
    views = View(study, study.scores), View(study, Scores.of(rows, [MICRO]))
    gains = [
        [view.gain(dataset, *pair, MICRO) for view in views]
        for pair in GIBBS_PAIRS
        for dataset in study.run
    ]
    return [(usual[0], later[0]) for usual, later in gains if 0 in usual and later]
