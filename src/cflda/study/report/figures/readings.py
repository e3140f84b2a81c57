"""What changes from one reading of the paper to another."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from cflda.study.report.comparisons import BOTH, Family
from cflda.study.report.csv_files import Record
from cflda.study.report.figures.style import (
    BAD,
    FAINT,
    GOOD,
    INK,
    OUTCOME_LOOKS,
    RULE,
    WIDTH,
    colour,
    key,
    legend,
    marker,
    panels,
)
from cflda.study.report.readings import Reading
from cflda.study.report.scores import Run
from cflda.study.report.study import Study
from cflda.study.report.wording import CHOICES, METRICS, run_title

# By the sign of the significant cells for the weight, less those against it.
_BALANCES = {1: "More cells for the weight", 0: "Neither", -1: "More against"}
_CELL: dict[str, Any] = {"color": "#b4bcc8", "marker": "_", "markersize": 5, "linestyle": "none"}


def specification_curve(
    title: str, curve: dict[Reading, Family], choices: dict[str, list[str]]
) -> Figure:
    """`curve` is in the order of the effects."""
    values = [(choice, value) for choice, own in choices.items() for value in own]
    figure = Figure(figsize=(WIDTH, 3.1 + 0.17 * len(values)))
    effects, beneath = figure.subplots(2, sharex=True, height_ratios=[2.4, 0.17 * len(values)])
    for place, (reading, family) in enumerate(curve.items()):
        look = OUTCOME_LOOKS[int(np.sign(family.better - family.worse))] | {"markersize": 4.5}
        effects.plot([place] * len(family), [cell.estimate.mean for cell in family.cells], **_CELL)
        effects.plot(place, family.mean, zorder=3, **look)
        rows = [values.index(pair) for pair in reading._asdict().items()]
        beneath.plot([place] * len(rows), rows, linestyle="none", **look)
        if reading == Reading():
            for panel in (effects, beneath):
                panel.axvspan(place - 0.5, place + 0.5, color="#fbe9b7", linewidth=0, zorder=0)
    effects.axhline(0, color=INK, linewidth=0.9, zorder=1.8)
    effects.set(
        title=title, ylabel="F1 with the weight − without", xticks=[], xlim=(-1, len(curve))
    )
    keys = [key(label, **OUTCOME_LOOKS[balance]) for balance, label in _BALANCES.items()]
    keys += [key("One cell", **_CELL), key("Headline", "#fbe9b7", marker="s", markersize=9)]
    cells = curve.get(Reading(), Family([])).cells
    if published := [cell.published for cell in cells if cell.published is not None]:
        effects.axhline(float(np.mean(published)), color=INK, linewidth=1, linestyle="--")
        keys.append(key("The paper's mean", linestyle="--", linewidth=1))
    beneath.set_yticks(
        range(len(values)), [f"{CHOICES[choice]}: {value}" for choice, value in values]
    )
    beneath.set(ylim=(len(values) - 0.4, -0.6), xlabel="Readings, sorted by their mean effect")
    for edge in np.cumsum([len(own) for own in choices.values()])[:-1]:
        beneath.axhline(edge - 0.5, color=FAINT, linewidth=0.6)
    beneath.tick_params(length=0)
    legend(figure, keys, across=6)
    return figure


def effect_by_samples(study: Study, curve: dict[str, Family]) -> Figure:
    """`curve` has numbers of last states, and at its end the averaged estimate."""
    first = next(iter(curve.values()))
    datasets = list(dict.fromkeys(cell.contrast.datasets[0] for cell in first.cells))
    figure, axes = panels(len(first.titles), 2, 2.9, sharey=True)
    for panel, title in zip(axes, first.titles, strict=True):
        panel.axhline(0, color=INK, linewidth=0.9, zorder=1.8)
        for index, dataset in enumerate(datasets):
            cells = [c for f in curve.values() for c in f.where(title=title, dataset=dataset).cells]
            ends = [(cell.estimate.mean, cell.estimate.low, cell.estimate.high) for cell in cells]
            mean, low, high = np.array(ends, dtype=float).reshape(-1, 3).T
            places = np.arange(len(cells)) + 0.04 * (index - len(datasets) / 2)
            panel.vlines(places, low, high, color=colour(index), linewidth=0.8, alpha=0.6)
            panel.plot(places[:-1], mean[:-1], color=colour(index))
            panel.plot(places[-2:], mean[-2:], ":", color=colour(index))
            panel.plot(places, mean, marker(index), color=colour(index), markersize=4.5)
        panel.set_xticks(range(len(curve)), curve)
        panel.set(title=title, xlabel="Samples")
    axes[0].set_ylabel("Difference in Micro-F1")
    names = enumerate(map(study.title_of, datasets))
    legend(figure, [key(name, colour(i), "-", marker=marker(i)) for i, name in names], across=7)
    return figure


def traces(study: Study, curves: dict[tuple[str, str, str], list[Record]]) -> Figure:
    """`curves` has the points of each stage, method and data set."""
    stages, methods, datasets = (list(dict.fromkeys(part)) for part in zip(*curves, strict=True))
    figure, axes = panels(len(stages) * len(methods), len(methods), 1.9)
    for (stage, method, dataset), points in curves.items():
        panel = axes[stages.index(stage) * len(methods) + methods.index(method)]
        sweeps, mean, low, high = (
            np.array([point[name] for point in points])
            for name in ("sweeps", "mean", "low", "high")
        )
        shade = colour(datasets.index(dataset))
        panel.fill_between(sweeps, low - mean[-1], high - mean[-1], color=shade, alpha=0.2, lw=0)
        panel.plot(sweeps, mean - mean[-1], color=shade, linewidth=1.2)
        panel.axvline(points[0]["default"], color=INK, linewidth=0.9, linestyle="--")
        panel.set_xscale("log", base=4)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.set_title(f"{run_title(Run(method))}, {stage}")
    figure.supxlabel("Sweeps")
    figure.supylabel("Log-likelihood a token, less its last")
    keys = [key(study.title_of(name), colour(i), "-") for i, name in enumerate(datasets)]
    legend(figure, [*keys, key("The default", linestyle="--", linewidth=0.9)], across=8)
    return figure


def published_ranges(records: list[Record]) -> Figure:
    cells = list(dict.fromkeys((record["dataset"], record["method"]) for record in records))
    datasets = list(dict.fromkeys(dataset for dataset, _ in cells))
    places = {cell: i + 0.6 * datasets.index(cell[0]) for i, cell in enumerate(cells)}
    figure, axes = panels(2, 2, 0.5 + 0.155 * len(cells), sharey=True)
    looks: dict[str, tuple[str, dict[str, Any]]] = {
        "headline": ("Our headline", {"color": GOOD, "marker": "o", "markersize": 4}),
        "ceiling": ("Our ceiling", {"color": BAD, "marker": "|", "markersize": 9, "mew": 1.8}),
        "published": ("The paper's", {"color": INK, "marker": "x", "markersize": 5.5}),
    }
    bands = {"_with_true_count": ("With the true count", RULE), "": ("Our range", "#9cc7e8")}
    for record in records:
        panel, row = axes[BOTH.index(record["metric"])], places[record["dataset"], record["method"]]
        for suffix, (_, shade) in bands.items():
            panel.hlines(row, record[f"low{suffix}"], record[f"high{suffix}"], shade, linewidth=6)
        for name, (_, look) in looks.items():
            if record[name] is not None:
                panel.plot(record[name], row, **look)
    for panel, metric in zip(axes, BOTH, strict=True):
        panel.set_yticks(list(places.values()), [f"{d}, {run_title(Run(m))}" for d, m in cells])
        panel.set(title=METRICS[metric], ylim=(max(places.values()) + 0.7, -0.7))
        panel.tick_params(axis="y", length=0, labelsize=8.5)
        panel.grid(axis="y", visible=False)
    keys = [key(label, shade, "-", linewidth=6) for label, shade in reversed(bands.values())]
    legend(figure, keys + [key(label, **look) for label, look in looks.values()])
    return figure
