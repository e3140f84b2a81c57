"""Our scores drawn beside the paper's."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cflda.study.report.comparisons import BOTH
from cflda.study.report.csv_files import Record
from cflda.study.report.figures.style import FAINT, GOOD, INK, colour, key, legend, marker, panels
from cflda.study.report.scores import Run
from cflda.study.report.wording import METRICS, run_title

Ranks = dict[str, dict[Run, float]]  # by metric


def against_published(records: list[Record]) -> Figure:
    datasets = list(dict.fromkeys(record["dataset"] for record in records))
    methods = list(dict.fromkeys(record["method"] for record in records))
    figure, axes = panels(2, 2, 4.3)
    for panel, metric in zip(axes, BOTH, strict=True):
        points = [record for record in records if record["metric"] == metric]
        for point in points:
            panel.plot(
                point["published_mean"],
                point["mean"],
                marker=marker(methods.index(point["method"])),
                color=colour(datasets.index(point["dataset"])),
                markersize=7,
                markeredgecolor="white",
                markeredgewidth=0.5,
            )
        values = [point[name] for point in points for name in ("mean", "published_mean")]
        limits = min(values, default=0) - 0.03, max(values, default=1) + 0.03
        panel.plot(limits, limits, color=FAINT, linewidth=1, zorder=1.8)
        panel.set(xlim=limits, ylim=limits, xlabel="Published", ylabel="Ours")
        panel.set_title(METRICS[metric])
    by_colour = [key(name, marker="o", color=colour(i)) for i, name in enumerate(datasets)]
    by_shape = [
        key(run_title(Run(m)), marker=marker(i), color=FAINT) for i, m in enumerate(methods)
    ]
    legend(figure, by_colour, across=7)
    legend(figure, by_shape, across=7, below=True)
    return figure


def ranks(ours: Ranks, published: Ranks) -> Figure:
    n_methods = max(map(len, ours.values()))
    figure, axes = panels(2, 2, 0.6 + 0.3 * n_methods)
    for panel, metric in zip(axes, BOTH, strict=True):
        runs = sorted(ours[metric], key=ours[metric].__getitem__)
        for row, run in enumerate(runs):
            if run in published[metric]:
                both = [ours[metric][run], published[metric][run]]
                panel.plot(both, [row, row], color=FAINT, linewidth=1)
                panel.plot(both[1], row, "x", color=INK, zorder=3)
            panel.plot(ours[metric][run], row, "o", color=GOOD, markersize=7)
        panel.set_yticks(range(len(runs)), map(run_title, runs))
        panel.set(xticks=range(1, n_methods + 1), xlim=(0.7, n_methods + 0.3))
        panel.set(ylim=(n_methods - 0.5, -0.5), xlabel="Mean rank (1 is best)")
        panel.set_title(METRICS[metric])
        panel.tick_params(axis="y", length=0)
    if any(published.values()):
        legend(figure, [key("Ours", marker="o", color=GOOD), key("The paper's", marker="x")])
    return figure


def eta_curves(curves: dict[tuple[str, str], list[Record]]) -> Figure:
    """`curves` has the points of each data set and method, under their titles."""
    datasets = list(dict.fromkeys(dataset for dataset, _ in curves))
    methods = list(dict.fromkeys(method for _, method in curves))
    figure, axes = panels(len(datasets), 2 if len(datasets) == 4 else 3, 3.0)
    keys = [key(m, marker=marker(i), color=colour(i), linestyle="-") for i, m in enumerate(methods)]
    compared = False
    for (dataset, method), points in curves.items():
        panel, index = axes[datasets.index(dataset)], methods.index(method)
        eta, mean, spread, published = (
            np.array([point[name] for point in points], dtype=float)
            for name in ("eta", "mean", "std", "published_mean")
        )
        run, given = ~np.isnan(mean), ~np.isnan(published)
        band = (mean - spread)[run], (mean + spread)[run]
        panel.fill_between(eta[run], *band, color=colour(index), alpha=0.15, linewidth=0)
        panel.plot(eta[run], mean[run], color=colour(index), marker=marker(index), markersize=4)
        panel.plot(eta[given], published[given], "--", color=colour(index), linewidth=1.1)
        compared |= bool(given.any())
        panel.set_title(dataset)
        panel.set_xlabel("η")
        panel.xaxis.set_major_locator(MaxNLocator(9, integer=True))
    figure.supylabel("Micro-F1")
    if compared:
        keys += [key("Ours", linestyle="-"), key("The paper's", linestyle="--", linewidth=1.1)]
    legend(figure, keys)
    return figure
