"""The protocols that come nearest to the paper's figures, and how the other methods fit them."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import product
from statistics import fmean, median
from typing import Any

import numpy as np

from cflda.study.plan.protocols import (
    ALL_SETS,
    BASELINES,
    FITTED,
    METHODS,
    OWN_SET,
    PLANTED,
    PROTOCOL_KEYS,
    Figures,
    Protocol,
    distance,
    mean_figures,
    nearest,
    protocol_of,
    searched_figures,
)
from cflda.study.report.claims import GIBBS_PAIRS
from cflda.study.report.comparisons import BOTH
from cflda.study.report.csv_files import Record, grouped, number, optional_score
from cflda.study.report.document import Figure, Findings, Table, strong_if
from cflda.study.report.figures.reconstruction import gaps_by_protocol
from cflda.study.report.findings.results import CLOSE
from cflda.study.report.scores import Run, Scores
from cflda.study.report.study import Study
from cflda.study.report.wording import METRICS, NOTHING, percent, protocol_title, run_title, score

DECOYS, DECOY_REACH = 1000, 0.05
HEADLINE = "headline"
STAGES = {HEADLINE: "The headline", ALL_SETS: "One best protocol", OWN_SET: "Each set's best"}


def findings(study: Study) -> Findings:
    rows = protocol_rows(study)
    searched = searched_figures(rows)
    targets = {name: target_of(study, rows, name) for name in study.main if name in searched}
    if not targets:
        return {}
    best = nearest(searched, targets)
    own = {name: nearest(searched, {name: target}) for name, target in targets.items()}
    ours = {
        HEADLINE: {name: figures_of(study.scores, name) for name in targets},
        ALL_SETS: {name: _confirmed(rows, name, ALL_SETS, best) for name in targets},
        OWN_SET: {name: _confirmed(rows, name, OWN_SET, own[name]) for name in targets},
    }
    cells = [
        {"dataset": name, "method": method, "metric": metric, "fitted": int(method in FITTED)}
        | {"published": target[method, metric]}
        | {stage: ours[stage][name].get((method, metric)) for stage in STAGES}
        for metric, (name, target), method in product(BOTH, targets.items(), METHODS)
    ]
    fits = {stage: fit for stage in STAGES if (fit := _fit(cells, stage, ours[stage]))}
    sets = [
        {"dataset": name, **own[name]._asdict()}
        | {"search_distance": distance(searched[name][own[name]], target)}
        | _decoys(searched[name], target, study.provenance["seed"])
        | _set_record([cell for cell in cells if cell["dataset"] == name], ours[OWN_SET][name])
        for name, target in targets.items()
    ]
    far = [c for c in cells if c[OWN_SET] is not None and _gap(c, OWN_SET) > CLOSE]
    was_far = [c for c in cells if c[HEADLINE] is not None and _gap(c, HEADLINE) > CLOSE]
    baselines = [
        c for c in cells if c["method"] in BASELINES and None not in (c[HEADLINE], c[OWN_SET])
    ]
    before, after = (Counter(cell["dataset"] for cell in own) for own in (was_far, far))
    return {
        "count": len(next(iter(searched.values()))),
        "betas": sorted({protocol.beta for protocol in next(iter(searched.values()))}),
        "planted": [protocol_of(row) for row in rows if row["stage"] == PLANTED][:1],
        "best": best,
        "fits": fits,
        "sets": sets,
        "baselines_gaps": {
            name: [_closeness(own, stage)["gap"] for stage in (HEADLINE, OWN_SET)]
            for name, own in grouped(baselines, "dataset").items()
        },
        "without": _without_extremes(cells, list(fits)) if HEADLINE in fits and sets[1:] else [],
        "far": after,
        "moved_away": sum(c[HEADLINE] is not None and c not in was_far for c in far),
        "worse_on": list(after - before) if was_far else [],
        "far_baselines": sum(cell["method"] in BASELINES for cell in far),
        "widest": max(far, key=partial(_gap, stage=OWN_SET), default=None),
        "counts": _counts_table(fits),
        "nearest": _sets_table(study, sets),
        "methods": _methods_table(cells, list(fits)),
        "cells": _cells_table(study, cells),
        "figure": Figure(
            "gaps-by-protocol",
            partial(gaps_by_protocol, study, cells, {key: STAGES[key] for key in fits}, CLOSE),
        ),
    }


def protocol_rows(study: Study) -> list[Record]:
    columns: dict[str, Callable[[str], Any]] = dict.fromkeys(PROTOCOL_KEYS, str)
    columns |= {"beta": number} | dict.fromkeys(BOTH, optional_score)
    return study.stored("protocols", columns, key=PROTOCOL_KEYS)


def figures_of(scores: Scores, dataset: str) -> Figures:
    means = {(m, f1): scores.mean(dataset, Run(m), f1) for m, f1 in product(METHODS, BOTH)}
    return {key: mean for key, mean in means.items() if mean is not None}


def target_of(study: Study, rows: list[Record], dataset: str) -> Figures:
    planted = [row for row in rows if (row["dataset"], row["stage"]) == (dataset, PLANTED)]
    return mean_figures(planted) or figures_of(study.published, dataset)


def _confirmed(rows: list[Record], dataset: str, stage: str, protocol: Protocol) -> Figures:
    """None if another protocol was run, as when the sets were published in parts."""
    own = [row for row in rows if (row["dataset"], row["stage"]) == (dataset, stage)]
    is_run = any(protocol_of(row) == protocol for row in own)
    return mean_figures(own) if is_run else {}


def _gap(cell: Record, stage: str) -> float:
    return round(abs(cell[stage] - cell["published"]), 12)


def _closeness(cells: list[Record], stage: str) -> Record:
    gaps = [_gap(cell, stage) for cell in cells if cell[stage] is not None]
    close = sum(gap <= CLOSE for gap in gaps)
    return {"close": close, "count": len(gaps), "gap": fmean(gaps) if gaps else None}


def _without_extremes(cells: list[Record], stages: list[str]) -> list[Findings]:
    """The fits without the set that gains most from its own protocol, and without the least."""

    def rise(name: str) -> float:
        own = [cell for cell in cells if cell["dataset"] == name]
        before, after = (_closeness(own, stage)["gap"] or 0.0 for stage in (HEADLINE, OWN_SET))
        return before - after

    def without(name: str) -> Findings:
        groups = _groups([cell for cell in cells if cell["dataset"] != name])
        fits = {key: [_closeness(own, stage) for stage in stages] for key, own in groups.items()}
        return {"dataset": name, **fits}

    names = sorted(grouped(cells, "dataset"), key=rise)
    return [without(names[-1]), without(names[0])]


def weight_gains(figures: Figures) -> list[float]:
    pairs = [((a.method, f1), (b.method, f1)) for (a, b), f1 in product(GIBBS_PAIRS, BOTH)]
    return [figures[a] - figures[b] for a, b in pairs if a in figures and b in figures]


def _groups(cells: list[Record]) -> dict[str, list[Record]]:
    return {
        "all": cells,
        "fitted": [cell for cell in cells if cell["fitted"]],
        "unfitted": [cell for cell in cells if not cell["fitted"]],
        "baselines": [cell for cell in cells if cell["method"] in BASELINES],
    }


def _fit(cells: list[Record], stage: str, ours: dict[str, Figures]) -> Findings:
    found: Findings = {name: _closeness(group, stage) for name, group in _groups(cells).items()}
    gains = [gain for figures in ours.values() for gain in weight_gains(figures)]
    wins = {"wins": sum(gain > 0 for gain in gains), "count": len(gains)}
    return found | {"weight": wins | {"gain": fmean(gains)}} if gains else {}


def _decoys(searched: dict[Protocol, Figures], target: Figures, seed: int) -> Record:
    """How near the search comes to made-up figures around the real ones."""
    keys = list(product(FITTED, BOTH))
    ours = np.array([[figures[key] for key in keys] for figures in searched.values()])
    moves = np.random.RandomState(seed).uniform(-DECOY_REACH, DECOY_REACH, (DECOYS, len(keys)))
    aims = np.array([target[key] for key in keys]) + np.vstack([np.zeros(len(keys)), moves])
    real, *made_up = np.abs(aims[:, None] - ours).mean(axis=2).min(axis=1).round(12).tolist()
    as_near = sum(each <= real for each in made_up) / DECOYS
    return {"made_up_distance": median(made_up), "made_up_as_near": as_near}


def _set_record(cells: list[Record], figures: Figures) -> Record:
    return {
        f"{group}_gap_{stage.replace('-', '_')}": _closeness(own, stage)["gap"]
        for group, fitted in {"fitted": 1, "unfitted": 0}.items()
        for own in [[cell for cell in cells if cell["fitted"] == fitted]]
        for stage in (HEADLINE, OWN_SET)
    } | {"weight_wins": sum(gain > 0 for gain in weight_gains(figures))}


def _counts_table(fits: dict[str, Findings]) -> Table:
    groups = {"all": "All cells", "fitted": "Fitted", "unfitted": "Not fitted"}
    rows, records = [], []
    for stage, fit in fits.items():
        row, record = [STAGES[stage]], {"protocol": stage}
        for group in groups:
            row += ["{close} of {count}".format(**fit[group]), score(fit[group]["gap"])]
            record |= {f"{group}_{name}": value for name, value in fit[group].items()}
        rows.append([*row, "{wins} of {count}".format(**fit["weight"])])
        records.append(record | {f"weight_{name}": value for name, value in fit["weight"].items()})
    header = [title for group in groups.values() for title in (f"{group}: close", "Gap")]
    return Table(["Protocol", *header, "The weight wins"], rows, 1, "protocol-counts", records)


def _sets_table(study: Study, sets: list[Record]) -> Table:
    def change(record: Record, group: str) -> str:
        return f"{score(record[f'{group}_gap_headline'])} → {score(record[f'{group}_gap_own_set'])}"

    rows = [
        [
            *(study.title_of(r["dataset"]), protocol_title(protocol_of(r))),
            *(score(r["search_distance"]), score(r["made_up_distance"])),
            *(percent(r["made_up_as_near"]), change(r, "fitted"), change(r, "unfitted")),
            f"{r['weight_wins']} of 4",
        ]
        for r in sets
    ]
    header = ["Data set", "Nearest protocol", "Distance in the search", "To made-up figures"]
    header += ["Made-up as near", "Gap, fitted", "Gap, not fitted", "The weight wins"]
    return Table(header, rows, 2, "nearest-protocols", sets)


def _methods_table(cells: list[Record], stages: list[str]) -> Table:
    rows, records = [], []
    for method in METHODS:
        own = {s: _closeness([c for c in cells if c["method"] == method], s) for s in stages}
        entries = [(score(fit["gap"]), "{close} of {count}".format(**fit)) for fit in own.values()]
        fitted = "yes" if method in FITTED else "no"
        rows.append([run_title(Run(method)), fitted, *(entry for two in entries for entry in two)])
        records += [{"method": method, "protocol": stage} | fit for stage, fit in own.items()]
    header = [title for stage in stages for title in (f"{STAGES[stage]}: gap", "Close")]
    return Table(["Method", "Fitted", *header], rows, 2, "protocols-by-method", records)


def _cells_table(study: Study, cells: list[Record]) -> Table:
    rows = [
        [
            *(METRICS[c["metric"]], study.title_of(c["dataset"]), run_title(Run(c["method"]))),
            score(c["published"]),
            *(
                NOTHING if c[stage] is None else strong_if(_gap(c, stage) <= CLOSE, score(c[stage]))
                for stage in STAGES
            ),
        ]
        for c in cells
    ]
    header = ["Metric", "Data set", "Method", "Paper" if study.judged else "Planted"]
    return Table([*header, *STAGES.values()], rows, 3, "protocol-cells", cells)
