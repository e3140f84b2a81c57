"""Paired comparisons between runs, tested as a family."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import NamedTuple

from cflda.study.plan.measures import LOSSES, needs_cutoff
from cflda.study.report.scores import HEADLINE, MACRO, MICRO, MULAN_MACRO, Run, Scores, Series
from cflda.study.report.significance import (
    LEVEL,
    Estimate,
    Verdict,
    corrected_t_test,
    firmness,
    holm,
    verdict,
)
from cflda.study.report.study import Study
from cflda.study.report.wording import run_title

WEIGHTED = ("wl-lda-v", "wl-lda-g", "wd-lda")
BOTH = (MICRO, MACRO)
LITTLE_EVIDENCE, LEANS_AGAINST = "Little evidence", "Leans against"
FEW_CELLS = 0.25  # of a claim's cells


class Variation(NamedTuple):
    """The headline reading with one change that isn't among the readings' choices."""

    title: str
    cutoff: str = HEADLINE
    mulan: bool = False
    weight_variant: str = ""


HEADLINE_VARIATION = Variation("Headline")


class View(NamedTuple):
    """Scores, ours or the paper's, under one variation."""

    study: Study
    scores: Scores
    variation: Variation = HEADLINE_VARIATION

    def series(self, dataset: str, run: Run, metric: str) -> Series:
        if run.cutoff == HEADLINE:
            run = run._replace(cutoff=self.variation.cutoff)
        if run.method in WEIGHTED and not run.variant:
            run = run._replace(variant=self.variation.weight_variant)
        if metric == MACRO and self.variation.mulan:
            metric = MULAN_MACRO
        return self.scores.series(dataset, run, metric)

    def cutoff(self, dataset: str, run: Run) -> str:
        """The one that its headline scores have."""
        return self.scores.headline_cutoffs.get(self.scores.resolve(dataset, run), run.cutoff)

    def gain(self, dataset: str, a: Run, b: Run, metric: str) -> Series:
        """How much better `a` is than `b`."""
        if metric in LOSSES:
            a, b = b, a
        return paired(self.series(dataset, a, metric), self.series(dataset, b, metric))


class Contrast(NamedTuple):
    """A difference on each split, where a positive one speaks for the claim."""

    datasets: tuple[str, ...]
    title: str
    metric: str
    differences: Series
    cutoffs: tuple[str, ...] = ()  # of its two sides, if the metric depends on them
    runs: tuple[Run, ...] = ()  # its two sides, if it is a plain difference


Contrasts = Callable[[View, Sequence[str]], Iterator[Contrast]]


class Cell(NamedTuple):
    """A tested contrast."""

    contrast: Contrast
    estimate: Estimate
    adjusted_p: float | None
    outcome: int  # 1 if significantly for the claim, -1 if significantly against, else 0
    published: float | None  # the same difference in the paper's tables


@dataclass(frozen=True)
class Family:
    """Cells whose p-values were corrected together, or some of them."""

    cells: list[Cell]
    testable: bool = True  # whether the study has the data sets that the claim is about

    def __len__(self) -> int:
        return len(self.cells)

    def where(
        self, *, title: str | None = None, metric: str | None = None, dataset: str | None = None
    ) -> "Family":
        return Family(
            [
                cell
                for cell in self.cells
                if title in (None, cell.contrast.title)
                and metric in (None, cell.contrast.metric)
                and dataset in (None, *cell.contrast.datasets)
            ]
        )

    def without(self, datasets: Collection[str]) -> "Family":
        return Family([c for c in self.cells if not set(c.contrast.datasets) & set(datasets)])

    @property
    def worse_on(self) -> list[str]:
        """The data sets with a cell that is significantly against."""
        worse = (cell.contrast.datasets for cell in self.cells if cell.outcome < 0)
        return list(dict.fromkeys(name for names in worse for name in names))

    @property
    def by_dataset(self) -> list[tuple[str, float]]:
        """Each data set with its mean, from the lowest up."""
        names = dict.fromkeys(name for cell in self.cells for name in cell.contrast.datasets)
        means = [(name, self.where(dataset=name).mean or 0.0) for name in names]
        return sorted(means, key=lambda pair: pair[1])

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(cell.contrast.title for cell in self.cells))

    @property
    def better(self) -> int:
        return sum(cell.outcome > 0 for cell in self.cells)

    @property
    def worse(self) -> int:
        return sum(cell.outcome < 0 for cell in self.cells)

    @property
    def wins(self) -> int:
        return sum(cell.estimate.mean > 0 for cell in self.cells)

    @property
    def published_wins(self) -> int | None:
        published = [cell.published for cell in self.cells if cell.published is not None]
        return sum(difference > 0 for difference in published) if published else None

    @property
    def mean(self) -> float | None:
        return fmean(cell.estimate.mean for cell in self.cells) if self.cells else None

    @property
    def tested(self) -> bool:
        return self.testable and any(cell.adjusted_p is not None for cell in self.cells)

    @property
    def verdict(self) -> Verdict:
        if self.cells and not self.testable:
            return Verdict.NOT_TESTABLE
        if not self.tested:
            return Verdict.UNTESTED if self.cells else Verdict.NOT_RUN
        return verdict(self.better, self.worse, len(self))

    @property
    def firmness(self) -> str:
        return firmness(self.verdict, self.better, self.worse, len(self))

    @property
    def finding(self) -> str:
        """The verdict in words that say no more than the evidence. One cell can fail a claim."""
        if self.verdict != Verdict.FAILS or self.firmness == "firm":
            return self.verdict
        return LITTLE_EVIDENCE if self.worse <= FEW_CELLS * len(self) else LEANS_AGAINST

    @property
    def caveat(self) -> str:
        """What a reader must know of the cutoffs behind the verdict."""
        pairs = dict.fromkeys(cell.contrast.cutoffs for cell in self.cells)
        notes = [f"{pair[0]} against {pair[1]}" for pair in pairs if len(set(pair)) > 1]
        notes = [f"different cutoffs: {', '.join(notes)}"] if notes else []
        if any("true-count" in pair for pair in pairs):
            notes.append("reads the test labels")
        return "; ".join(notes)

    @property
    def published_count(self) -> int:
        return sum(cell.published is not None for cell in self.cells)


def paired(a: Series, b: Series) -> Series:
    """a − b on the splits that both have."""
    return {split: a[split] - b[split] for split in sorted(a.keys() & b.keys())}


def pair_title(a: Run, b: Run) -> str:
    return f"{run_title(a)} − {run_title(b)}"


def beats(pairs: Sequence[tuple[Run, Run]], metrics: Sequence[str] = BOTH) -> Contrasts:
    """One contrast for each pair, metric and data set."""
    return titled({pair_title(a, b): (a, b) for a, b in pairs}, metrics)


def titled(pairs: dict[str, tuple[Run, Run]], metrics: Sequence[str] = BOTH) -> Contrasts:
    def contrasts(view: View, datasets: Sequence[str]) -> Iterator[Contrast]:
        for title, (a, b) in pairs.items():
            for metric in metrics:
                for dataset in datasets:
                    gain = view.gain(dataset, a, b, metric)
                    cutoffs = [view.cutoff(dataset, run) for run in (a, b) if needs_cutoff(metric)]
                    yield Contrast((dataset,), title, metric, gain, tuple(cutoffs), (a, b))

    return contrasts


def compare(
    study: Study,
    contrasts: Contrasts,
    datasets: Sequence[str],
    *,
    scores: Scores | None = None,
    variation: Variation = HEADLINE_VARIATION,
    margin: float = 0.0,
    bootstrapped: Mapping[tuple[str, str], Estimate] | None = None,
) -> Family:
    """Test against −`margin` each contrast that was run, with Holm's correction over them all.

    `scores` are those of a reading, and by default the headline's. `bootstrapped` has the
    estimates on fixed splits, by data set and metric.
    """

    @cache
    def published(names: tuple[str, ...]) -> dict[tuple[str, str], float]:
        if not all(map(study.has_published, names)):
            return {}
        return {
            (contrast.title, contrast.metric): round(contrast.differences[0], 12)
            for contrast in contrasts(View(study, study.published), names)
            if contrast.differences
        }

    view = View(study, scores or study.scores, variation)
    found = [contrast for contrast in contrasts(view, datasets) if contrast.differences]
    estimates = [
        (bootstrapped or {}).get((contrast.datasets[0], contrast.metric))
        or corrected_t_test(list(contrast.differences.values()), study.train_share, -margin)
        for contrast in found
    ]
    gaps = [published(each.datasets).get((each.title, each.metric)) for each in found]
    return judged_cells(found, estimates, [-margin] * len(found), gaps)


def judged_cells(
    contrasts: Sequence[Contrast],
    estimates: Sequence[Estimate],
    nulls: Sequence[float],
    published: Sequence[float | None],
) -> Family:
    """Correct the estimates' p-values together. Each was tested against its value in `nulls`."""
    adjusted = holm([1.0 if estimate.p is None else estimate.p for estimate in estimates])
    return Family(
        [
            Cell(
                contrast,
                estimate,
                None if estimate.p is None else p,
                0 if p >= LEVEL else 1 if estimate.mean > null else -1,
                gap,
            )
            for contrast, estimate, p, null, gap in zip(
                contrasts, estimates, adjusted, nulls, published, strict=True
            )
        ]
    )
