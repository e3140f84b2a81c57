"""Stored scores, ours or the paper's, looked up by data set, run and metric."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from cflda.study.plan.measures import KEYS, METRICS, RANKING_METRICS
from cflda.study.report.csv_files import Record, flag, optional_number, optional_score, read_records

MICRO, MACRO, RARE = "micro_f1", "macro_f1", "rare_macro_f1"
MULAN_MACRO = "macro_f1_mulan"
RANKING = RANKING_METRICS
CEILING = "ceiling"
HEADLINE = "headline"  # stands for whichever cutoff is a method's headline
SELECTED = ("svm-selected", "rakel-selected")
SELECTORS = ("chi-square", "information-gain")

Series = dict[int, float]  # a score for each split


class Run(NamedTuple):
    """One way of training a method, and of cutting its scores."""

    method: str
    variant: str = ""
    eta: float | None = None
    cutoff: str = HEADLINE


def run_named(name: str) -> Run:
    """From `method` or `method.variant`."""
    method, _, variant = name.partition(".")
    return Run(method, variant)


class Scores:
    def __init__(
        self,
        series: dict[tuple[str, Run, str], Series],
        headline_cutoffs: dict[Run, str] | None = None,
    ) -> None:
        self._series = dict(series)
        self.runs = list(dict.fromkeys(run for _, run, _ in series if run.cutoff == HEADLINE))
        self.headline_cutoffs = headline_cutoffs or {}
        self.n_splits = max(map(len, series.values()), default=0)

    @classmethod
    def of(cls, rows: Iterable[Record], metrics: Collection[str]) -> "Scores":
        """The headline scores that these rows of main runs have. With no split, it is the first."""
        series: dict[tuple[str, Run, str], Series] = defaultdict(dict)
        for row, metric in product(rows, metrics):
            if row[metric] is not None:
                series[row["dataset"], Run(row["method"]), metric][row.get("split", 0)] = row[
                    metric
                ]
        return cls(series)

    def series(self, dataset: str, run: Run, metric: str) -> Series:
        """The score on each split. It is empty for what wasn't run."""
        return self._series.get((dataset, self.resolve(dataset, run), metric), {})

    def mean(self, dataset: str, run: Run, metric: str) -> float | None:
        series = self.series(dataset, run, metric)
        return fmean(series.values()) if series else None

    def only(self, methods: Collection[str], adding: "Scores") -> "Scores":
        """These methods' headline scores, and some others."""
        kept = {
            (dataset, run, metric): series
            for (dataset, run, metric), series in self._series.items()
            if run.cutoff == HEADLINE and run.method in methods
        }
        return Scores(kept | adding._series)

    def resolve(self, dataset: str, run: Run) -> Run:
        """A method with feature selection stands for its better selector, as in Table 6."""
        if run.method not in SELECTED or run.variant:
            return run
        variants = [run._replace(variant=selector) for selector in SELECTORS]
        means = {each: self.mean(dataset, each, MICRO) for each in variants}
        found = {each: mean for each, mean in means.items() if mean is not None}
        return max(found, key=found.__getitem__, default=run)


def read_scores(path: Path, further: Collection[str] = ()) -> Scores:
    """`further` names the measures that this study has beyond every study's."""
    metrics = (*METRICS, *further)
    key: dict[str, Callable[[str], Any]] = dict.fromkeys(KEYS, str)
    key |= {"eta": optional_number, "split": int}
    columns = {**key, "headline": flag, **dict.fromkeys(METRICS, optional_score)}
    columns |= dict.fromkeys(further, optional_number)
    series: dict[tuple[str, Run, str], Series] = defaultdict(dict)
    headline_cutoffs = {}
    for row in read_records(path, columns, key=list(key), optional=[*METRICS[4:], *further]):
        if row["headline"]:
            headline_cutoffs[Run(row["method"], row["variant"], row["eta"])] = row["cutoff"]
        for cutoff in [row["cutoff"], HEADLINE] if row["headline"] else [row["cutoff"]]:
            run = Run(row["method"], row["variant"], row["eta"], cutoff)
            for metric in metrics:
                if row[metric] is not None:
                    series[row["dataset"], run, metric][row["split"]] = row[metric]
    return Scores(series, headline_cutoffs)


def read_published(path: Path) -> tuple[Scores, Scores]:
    """The paper's means and deviations. Each is kept as one split, so one code reads all scores."""
    columns: dict[str, Callable[[str], Any]] = dict.fromkeys(("dataset", "method", "metric"), str)
    columns |= {"eta": optional_number, "mean": optional_score, "std": optional_score}
    rows = read_records(path, columns)

    def column(name: str) -> Scores:
        return Scores(
            {
                (row["dataset"], Run(row["method"], eta=row["eta"]), row["metric"]): {0: row[name]}
                for row in rows
                if row[name] is not None
            }
        )

    return column("mean"), column("std")
