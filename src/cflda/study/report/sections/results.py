"""The paper's Tables 4 to 7, ours beside theirs."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean

from scipy.stats import rankdata

from cflda.escaping import markdown_text
from cflda.study.report.comparisons import BOTH, WEIGHTED
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Block, Figure, Folded, Heading, Table
from cflda.study.report.figures import scores as figures
from cflda.study.report.scores import MICRO, SELECTED, SELECTORS, Run, Scores
from cflda.study.report.study import Study
from cflda.study.report.tables import score_record, score_table
from cflda.study.report.wording import (
    METRICS,
    PAPER_METHODS,
    counted,
    listing,
    run_title,
    score,
    signed,
)

CLOSE = 0.03  # the gap to a published figure that the text counts as small
_CUTOFFS = {
    "proportional": "each label goes to its best test documents, as many as its training "
    "frequency predicts",
    "top-k": "each document gets its k best labels, where k is the rounded training cardinality",
    "true-count": "each document gets as many labels as it really has, which reads the test labels",
    "native": "the model's own decisions count",
}


def blocks(study: Study) -> Iterator[Block]:
    parts = [*_main_tables(study), *_ranks(study), *_selection(study), *_eta(study)]
    if parts:
        yield Heading("Results")
        yield from parts


def _main_tables(study: Study) -> Iterator[Block]:
    runs = [Run(method) for method in PAPER_METHODS]
    if not set(runs) & set(study.scores.runs):
        return
    tables = {
        f"Table {number}: {METRICS[metric]}": _by_dataset(
            study, f"table-{number}", f"{METRICS[metric]}.", runs, metric
        )
        for number, metric in zip((4, 5), BOTH, strict=True)
    }
    yield _cutoffs(study)
    records = [record for table in tables.values() for record in table.records]
    if compared := [record for record in records if record["difference"] is not None]:
        yield _agreement(compared)
        yield Figure(
            "ours-against-published",
            "Our scores against the published ones. A point on the line is reproduced exactly.",
            partial(figures.against_published, compared),
        )
    for title, table in tables.items():
        yield Heading(title, 3)
        yield table


def _cutoffs(study: Study) -> str:
    used = [study.scores.headline_cutoffs.get(method) for method in PAPER_METHODS]
    sentences = ["The paper doesn't say how a topic model's θ becomes a label set."]
    for cutoff, rule in _CUTOFFS.items():
        if methods := [m for m, c in zip(PAPER_METHODS.values(), used, strict=True) if c == cutoff]:
            sentences.append(f"For {listing(methods)}, {rule}.")
    return " ".join(sentences)


def _by_dataset(study: Study, name: str, caption: str, runs: list[Run], metric: str) -> Table:
    groups = [
        (study.title_of(dataset), [score_record(study, dataset, run, metric) for run in runs])
        for dataset in study.listed
    ]
    return score_table(study, name, caption, [run_title(run) for run in runs], groups)


def _agreement(records: list[Record]) -> str:
    gaps = [round(record["difference"], 12) for record in records]
    widest = max(records, key=lambda record: abs(record["difference"]))
    return (
        f"Our scores in Tables 4 and 5 are within {CLOSE} of the paper's in "
        f"{sum(abs(gap) <= CLOSE for gap in gaps)} of {len(gaps)} cells, higher than that in "
        f"{sum(gap > CLOSE for gap in gaps)} and lower in {sum(gap < -CLOSE for gap in gaps)}. "
        "The mean absolute gap is "
        f"{score(fmean(map(abs, gaps)))}. The widest is {signed(widest['difference'])}, "
        f"in {run_title(Run(widest['method']))}'s {METRICS[widest['metric']]} on "
        f"{markdown_text(widest['dataset'])}."
    )


def mean_ranks(
    scores: Scores, datasets: list[str], runs: list[Run], metric: str
) -> dict[Run, float]:
    """Each run's mean rank over the data sets that have them all. 1 is best, and ties share."""
    means = [[scores.mean(dataset, run, metric) for run in runs] for dataset in datasets]
    ranks = [len(runs) + 1 - rankdata(row) for row in means if None not in row]
    return dict(zip(runs, map(fmean, zip(*ranks, strict=True)), strict=True)) if ranks else {}


def _ranks(study: Study) -> Iterator[Block]:
    runs = [Run(method) for method in PAPER_METHODS if Run(method) in study.scores.runs]
    datasets = [
        dataset
        for dataset in study.judged or study.run
        if all(study.scores.series(dataset, run, MICRO) for run in runs)
    ]
    if len(runs) < 2 or not datasets:
        return
    ours = {metric: mean_ranks(study.scores, datasets, runs, metric) for metric in BOTH}
    compared = datasets if study.judged else []
    theirs = {metric: mean_ranks(study.published, compared, runs, metric) for metric in BOTH}

    def leaders(ranks: dict[Run, float]) -> str:
        return listing(run_title(run) for run in ranks if ranks[run] == min(ranks.values()))

    yield Heading("Mean ranks", 3)
    yield "\n".join(
        f"- Best in {METRICS[metric]}: {leaders(ours[metric])}."
        + (f" In the paper: {leaders(theirs[metric])}." if theirs[metric] else "")
        for metric in BOTH
    )
    names = listing(map(study.title_of, datasets))
    yield Figure(
        "mean-ranks",
        f"Each method's mean rank. It is taken over {names}.",
        partial(figures.ranks, ours, theirs),
    )


def _selection(study: Study) -> Iterator[Block]:
    if not any(run.method in SELECTED for run in study.scores.runs):
        return
    caption = (
        "Micro-F1 with feature selection. As in the paper, each entry is the better of information "
        "gain and chi-square by its test score, which favours SVM and RAkEL."
    )
    better = _by_dataset(study, "table-6", caption, [*map(Run, ("wd-lda", *SELECTED))], MICRO)
    runs = [Run(method, selector) for method in SELECTED for selector in SELECTORS]
    both = _by_dataset(study, "table-6-selectors", "Micro-F1 with each selector.", runs, MICRO)
    yield Heading("Table 6: feature selection", 3)
    yield Folded("WD-LDA against SVM and RAkEL with their better selector", [better])
    yield Folded("Both selectors", [both])


def _eta(study: Study) -> Iterator[Block]:
    ours = [run for run in study.scores.runs if run.eta is not None]
    if not ours:
        return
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

    yield Heading("Table 7: the scale η", 3)
    yield _peaks(list(drawn.values()))
    yield Figure(
        "eta-curves",
        "Micro-F1 against η. A band is one standard deviation over the splits.",
        partial(figures.eta_curves, drawn),
    )
    groups = [(f"{dataset}, {method}", curve) for (dataset, method), curve in curves.items()]
    header = [f"η = {eta:g}" for eta in etas]
    table = score_table(
        study, "table-7", "Micro-F1 by η.", header, groups, subject="Data set, model"
    )
    yield Folded("Micro-F1 at each η", [table])


def _peaks(curves: list[list[Record]]) -> str:
    curves = [[point for point in curve if point["splits"]] for curve in curves]
    peaks = [max(curve, key=lambda point: point["mean"])["eta"] for curve in curves]
    places = listing(
        f"at η = {eta:g} on {counted(peaks.count(eta), 'curve')}" for eta in sorted(set(peaks))
    )

    def change(key: str) -> float | None:
        ends = [(curve[0][key], curve[-1][key]) for curve in curves]
        changes = [last - first for first, last in ends if None not in (first, last)]
        return fmean(changes) if changes else None

    theirs = change("published_mean")
    return (
        f"Our Micro-F1 peaks {places}. "
        "From the least η to the greatest, it changes by "
        f"{signed(change('mean'))} on the mean"
        + ("." if theirs is None else f"; in the paper, by {signed(theirs)}.")
    )
