"""Paired differences with their intervals: a panel for each comparison and metric."""

from textwrap import fill
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cflda.study.plan.measures import F1_METRICS
from cflda.study.report.comparisons import Family
from cflda.study.report.figures.style import (
    INK,
    OUTCOME_LOOKS,
    key,
    legend,
    panels,
)
from cflda.study.report.study import Study
from cflda.study.report.wording import METRICS

_OUTCOMES = {1: "Significantly better", -1: "Significantly worse", 0: "Not significant"}
_PUBLISHED: dict[str, Any] = {"color": INK, "marker": "x", "markersize": 5}


def intervals(study: Study, family: Family, axis_label: str) -> Figure:
    present = {cell.contrast.datasets[0] for cell in family.cells}
    datasets = [name for name in study.run if name in present]
    metrics = list(dict.fromkeys(cell.contrast.metric for cell in family.cells))
    grid = [(m, t) for m in metrics for t in family.titles if family.where(title=t, metric=m)]
    is_full = len(grid) == len(metrics) * len(family.titles) > max(len(metrics), len(family.titles))
    across = len(family.titles) if is_full else 3
    height, is_one_scale = 0.75 + 0.24 * len(datasets), set(metrics) <= set(F1_METRICS)
    figure, axes = panels(len(grid), across, height, sharex=is_one_scale, sharey=True)

    for panel, (metric, title) in zip(axes, grid, strict=True):
        panel.axvline(0, color=INK, linewidth=0.9, zorder=1.8)
        for cell in family.where(title=title, metric=metric).cells:
            row, estimate = datasets.index(cell.contrast.datasets[0]), cell.estimate
            look = OUTCOME_LOOKS[cell.outcome]
            if estimate.low is not None and estimate.high is not None:
                panel.plot([estimate.low, estimate.high], [row, row], color=look["color"], lw=1.8)
            panel.plot(estimate.mean, row, **look)
            if cell.published is not None:
                panel.plot(cell.published, row, **_PUBLISHED)
        heading = _broken(title)
        panel.set_title(f"{heading}\n{METRICS[metric]}" if len(metrics) > 1 else heading)
        panel.set_yticks(range(len(datasets)), map(study.title_of, datasets))
        panel.set_ylim(len(datasets) - 0.4, -0.6)
        panel.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        panel.tick_params(axis="y", length=0)
        panel.spines["left"].set_visible(False)

    keys = [key(label, **OUTCOME_LOOKS[outcome]) for outcome, label in _OUTCOMES.items()]
    if not family.tested:
        keys = [key("One split, so no interval", **OUTCOME_LOOKS[0])]
    if family.published_wins is not None:
        keys.append(key("The paper's figure", **_PUBLISHED))
    legend(figure, keys)
    figure.supxlabel(axis_label)
    return figure


def _broken(title: str) -> str:
    return "\n".join(fill(part, 32) for part in title.replace(" (", "\n(").split("\n"))
