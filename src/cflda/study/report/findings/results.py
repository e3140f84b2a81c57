"""The paper's Tables 4 to 7, ours beside theirs."""

from collections import Counter, defaultdict
from functools import partial
from itertools import product
from statistics import fmean

from scipy.stats import rankdata

from cflda.study.report.claims import ETAS
from cflda.study.report.comparisons import BOTH, WEIGHTED
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Figure, Findings, Table
from cflda.study.report.figures import scores as figures
from cflda.study.report.scores import MICRO, SELECTED, SELECTORS, Run, Scores
from cflda.study.report.study import Study
from cflda.study.report.tables import score_record, score_table
from cflda.study.report.wording import METRICS, PAPER_METHODS, run_title, score

CLOSE = 0.03  # the gap to a published figure that the text counts as small
SHARED_CUTOFF = "proportional"


def findings(study: Study) -> Findings:
    parts = {"main": _main_tables(study), "ranks": _ranks(study)}
    parts |= {"selection": _selection(study), "eta": _eta(study)}
    return parts if any(parts.values()) else {}


def _main_tables(study: Study) -> Findings:
    runs = [Run(method) for method in PAPER_METHODS]
    if not set(runs) & set(study.scores.runs):
        return {}
    tables = {
        number: _by_dataset(study, f"table-{number}", runs, metric)
        for number, metric in zip((4, 5), BOTH, strict=True)
    }
    cutoffs = defaultdict(list)
    for method, title in PAPER_METHODS.items():
        if Run(method) in study.scores.headline_cutoffs:
            cutoffs[study.scores.headline_cutoffs[Run(method)]].append(title)
    records = [record for table in tables.values() for record in table.records]
    return {"tables": tables, "cutoffs": cutoffs, "agreement": _agreement(study, records)}


def _by_dataset(study: Study, name: str, runs: list[Run], metric: str) -> Table:
    # Beside the paper's sets, the fresh differences have tables of their own.
    apart = study.provenance.get("fresh", []) if study.judged else []
    groups = [
        (study.title_of(dataset), [score_record(study, dataset, run, metric) for run in runs])
        for dataset in study.listed
        if dataset not in apart
    ]
    return score_table(study, name, [run_title(run) for run in runs], groups)


def _agreement(study: Study, records: list[Record]) -> Findings:
    compared = [record for record in records if record["difference"] is not None]
    if not compared:
        return {}
    gaps = [round(record["difference"], 12) for record in compared]
    rows = []
    for metric, dataset in product(BOTH, study.judged):
        own = [r for r in records if (r["metric"], r["dataset"]) == (metric, dataset)]
        entries = [f"{score(r['mean'])} ({score(r['published_mean'])})" for r in own]
        lead = METRICS[metric] if dataset == study.judged[0] else ""
        rows.append([lead, dataset, *(entry.replace("0.", ".") for entry in entries)])
    by_method = {
        method: fmean(map(abs, differences))
        for method in PAPER_METHODS
        if (differences := [r["difference"] for r in compared if r["method"] == method])
    }
    return {
        "count": len(gaps),
        "close": sum(abs(gap) <= CLOSE for gap in gaps),
        "higher": sum(gap > CLOSE for gap in gaps),
        "higher_on": Counter(r["dataset"] for r in compared if round(r["difference"], 12) > CLOSE),
        "lower": sum(gap < -CLOSE for gap in gaps),
        "mean_gap": fmean(map(abs, gaps)),
        "widest": max(compared, key=lambda record: abs(record["difference"])),
        "by_method": by_method,
        "table": Table(["", "Data set", *PAPER_METHODS.values()], rows, 2, "beside-published"),
        "figure": Figure("ours-against-published", partial(figures.against_published, compared)),
    }


def mean_ranks(
    scores: Scores, datasets: list[str], runs: list[Run], metric: str
) -> dict[Run, float]:
    """Each run's mean rank over the data sets that have them all. 1 is best, and ties share."""
    means = [[scores.mean(dataset, run, metric) for run in runs] for dataset in datasets]
    ranks = [len(runs) + 1 - rankdata(row) for row in means if None not in row]
    return dict(zip(runs, map(fmean, zip(*ranks, strict=True)), strict=True)) if ranks else {}


def _ranks(study: Study) -> Findings:
    """A cutoff moves F1 more than a method does, so all methods are ranked under the same one."""
    runs = [Run(method) for method in PAPER_METHODS if Run(method) in study.scores.runs]
    alike = [run._replace(cutoff=SHARED_CUTOFF) for run in runs]
    datasets = [
        dataset
        for dataset in study.main
        if all(study.scores.series(dataset, run, MICRO) for run in runs + alike)
    ]
    if len(runs) < 2 or not datasets:
        return {}
    ours = {
        metric: dict(
            zip(runs, mean_ranks(study.scores, datasets, alike, metric).values(), strict=True)
        )
        for metric in BOTH
    }
    mixed = {metric: mean_ranks(study.scores, datasets, runs, metric) for metric in BOTH}
    compared = datasets if study.judged else []
    theirs = {metric: mean_ranks(study.published, compared, runs, metric) for metric in BOTH}

    def leaders(ranks: dict[Run, float]) -> list[str]:
        return [run_title(run) for run in ranks if ranks[run] == min(ranks.values())]

    return {
        "datasets": datasets,
        "cutoff": SHARED_CUTOFF,
        "leaders": {m: [leaders(each[m]) for each in (ours, mixed, theirs)] for m in BOTH},
        "figure": Figure("mean-ranks", partial(figures.ranks, ours, theirs)),
    }


def _selection(study: Study) -> Findings:
    if not any(run.method in SELECTED for run in study.scores.runs):
        return {}
    runs = [Run(method, selector) for method in SELECTED for selector in SELECTORS]
    return {
        "better": _by_dataset(study, "table-6", [*map(Run, ("wd-lda", *SELECTED))], MICRO),
        "both": _by_dataset(study, "table-6-selectors", runs, MICRO),
    }


def _eta(study: Study) -> Findings:
    ours = [run for run in study.scores.runs if run.eta is not None]
    if not ours:
        return {}
    runs = ours + (study.published.runs if study.judged else [])
    etas = sorted({run.eta for run in runs if run.eta is not None})
    methods = dict.fromkeys([*WEIGHTED, *(run.method for run in ours)])
    curves = {}
    for method in methods:
        for dataset in study.listed:
            curve = [score_record(study, dataset, Run(method, eta=eta), MICRO) for eta in etas]
            if any(point["splits"] or point["published_mean"] is not None for point in curve):
                curves[study.title_of(dataset), run_title(Run(method))] = curve
    drawn = {key: curve for key, curve in curves.items() if any(p["splits"] for p in curve)}
    groups = [(f"{dataset}, {method}", curve) for (dataset, method), curve in curves.items()]
    header = [f"η = {eta:g}" for eta in etas]
    by_dataset = defaultdict(list)
    for (dataset, _), curve in drawn.items():
        by_dataset[dataset].append([point for point in curve if point["splits"]])
    measured = [curve for own in by_dataset.values() for curve in own]
    changes = [(_change(own, "mean"), dataset) for dataset, own in by_dataset.items()]
    return {
        "ends": (min(ETAS), max(ETAS)),
        "change": _change(measured, "mean"),
        "by_dataset": sorted(pair for pair in changes if pair[0] is not None),
        "published_change": _change(measured, "published_mean"),
        "figure": Figure("eta-curves", partial(figures.eta_curves, drawn)),
        "table": score_table(study, "table-7", header, groups, "Data set, model"),
    }


def _change(curves: list[list[Record]], key: str) -> float | None:
    """The mean change from the paper's least η to its greatest."""
    scores = [{point["eta"]: point[key] for point in curve} for curve in curves]
    ends = [(curve.get(min(ETAS)), curve.get(max(ETAS))) for curve in scores]
    changes = [last - first for first, last in ends if first is not None and last is not None]
    return fmean(changes) if changes else None
