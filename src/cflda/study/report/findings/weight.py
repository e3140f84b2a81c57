"""What the class-frequency weight does to the words, and which part of that moves the scores."""

from collections import defaultdict
from functools import partial
from math import fsum
from statistics import fmean

from cflda.study.report.csv_files import Record, grouped, number, optional_number
from cflda.study.report.document import Figure, Findings, Table
from cflda.study.report.evidence.definitions import (
    AS_PUBLISHED,
    FREQUENCY_BINS,
    PLAIN,
    PROBES,
    RARE_WORD_DOCUMENTS,
)
from cflda.study.report.figures.words import weight_by_frequency
from cflda.study.report.findings.label_fault import REPAIRED
from cflda.study.report.study import Study
from cflda.study.report.wording import percent, score, signed

_SHARES = {
    "token_share": "Tokens",
    "weighted_share": "Weighted tokens",
    "training_reliability": "Right in training",
    "held_out_reliability": "Right held out",
    "commonest_label_reliability": "Commonest label right",
}
_CHANGES = [probe for probe in PROBES if probe != AS_PUBLISHED]
_LEAST_WORDS_DRAWN = 10  # a mean over fewer is mostly noise


def findings(study: Study) -> Findings:
    parts = {"words": _words(study), "probes": _probes(study)}
    return parts if any(parts.values()) else {}


def _read(study: Study, name: str, columns: Record) -> dict[str, list[Record]]:
    groups = grouped(study.evidence(name, {"dataset": str} | columns), "dataset")
    return {dataset: groups[dataset] for dataset in study.run if dataset in groups}


def _lead(row: Record) -> float:
    return row["held_out_reliability"] - row["commonest_label_reliability"]


def _words(study: Study) -> Findings:
    columns = {"least_documents": int, "words": number, "class_frequency": number, "weight": number}
    bins = _read(study, "word-weights", columns | dict.fromkeys(_SHARES, optional_number))
    if not bins:
        return {}
    drawn = {
        study.title_of(name): [row for row in rows if row["words"] >= _LEAST_WORDS_DRAWN]
        for name, rows in bins.items()
    }
    draw = partial(weight_by_frequency, {title: rows for title, rows in drawn.items() if rows})
    titles = {least: title for title, least in FREQUENCY_BINS.items()}
    rows = [
        [
            "" if index else study.title_of(dataset),
            titles.get(row["least_documents"], str(row["least_documents"])),
            f"{row['words']:,.0f}",
            f"{row['class_frequency']:.1f}",
            f"{row['weight']:.2f}",
            *(percent(row[key]) for key in _SHARES),
        ]
        for dataset, group in bins.items()
        for index, row in enumerate(group)
    ]
    header = ["Data set", "Documents", "Words", "Mean CF", "Mean weight", *_SHARES.values()]
    records = [row for group in bins.values() for row in group]
    groups = [bins[name] for name in study.judged if name in bins] or [*bins.values()]
    rare = [[r for r in rows if r["least_documents"] <= RARE_WORD_DOCUMENTS] for rows in groups]
    once = [rows[0] for rows in groups if rows[0]["least_documents"] == 1]
    once = [row for row in once if row["held_out_reliability"] is not None]
    repaired = [
        row for row in bins.get(REPAIRED, ())[:1] if row["held_out_reliability"] is not None
    ]
    return {
        "count": len(groups),
        "falling": sum(group[0]["weight"] > group[-1]["weight"] for group in groups),
        "rare_tokens": sorted(fsum(row["token_share"] for row in rows) for rows in rare),
        "rare_weighted": sorted(fsum(row["weighted_share"] for row in rows) for rows in rare),
        "once_right": sorted(row["held_out_reliability"] for row in once),
        "once_leads": sorted(map(_lead, once)),
        "once_repaired": [x for row in repaired for x in (row["held_out_reliability"], _lead(row))],
        "least_drawn": _LEAST_WORDS_DRAWN,
        "figure": Figure("weight-by-frequency", draw),
        "table": Table(header, rows, 2, "word-weights", records),
    }


def _probes(study: Study) -> Findings:
    scores = _read(study, "weight-probes", {"probe": str, "split": int, "micro_f1": number})
    if not scores:
        return {}
    plain, effects = {}, {}
    for dataset, rows in scores.items():
        groups = grouped(rows, "probe")
        means = {probe: fmean(row["micro_f1"] for row in groups[probe]) for probe in groups}
        plain[dataset] = means[PLAIN]
        effects[dataset] = {probe: means[probe] - means[PLAIN] for probe in PROBES}
    entries = [
        [study.title_of(name), score(plain[name]), *map(signed, effects[name].values())]
        for name in effects
    ]
    records = [{"dataset": name, "no_weight": plain[name]} | effects[name] for name in effects]
    main = {name: effects[name] for name in study.judged if name in effects} or effects
    header = ["Data set", "No weight", *PROBES.values()]
    return {
        "splits": len({row["split"] for rows in scores.values() for row in rows}),
        "count": len(main),
        "causes": _causes(main),
        "table": Table(header, entries, 1, "weight-probes", records),
    }


def _causes(effects: dict[str, dict[str, float]]) -> dict[str, list[Record]]:
    """The data sets that lose by Eq. (2), under the change that wins most of the loss back."""
    found = defaultdict(list)
    for dataset, effect in effects.items():
        if (loss := -effect[AS_PUBLISHED]) > 0:
            best = max(_CHANGES, key=effect.__getitem__)
            share = min(max(1 + effect[best] / loss, 0), 1)
            found[best if share > 0.5 else ""].append(
                {"dataset": dataset, "share": share, "loss": loss}
            )
    return found
