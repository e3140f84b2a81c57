"""The weight against word frequency."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from cflda.study.report.csv_files import Record
from cflda.study.report.evidence.definitions import FREQUENCY_BINS
from cflda.study.report.figures.style import INK, colour, key, legend, marker, panels

_TITLES = (
    "Mean weight",
    "Share of the tokens, weighted ÷ plain",
    "The word's label is right: in training",
    "The word's label is right: held out",
)


def weight_by_frequency(bins: dict[str, list[Record]]) -> Figure:
    """`bins` has the rows of each data set, under its title."""
    figure, axes = panels(4, 2, 2.7, sharex=True)
    edges = list(FREQUENCY_BINS.values())
    keys = []
    for index, (dataset, rows) in enumerate(bins.items()):
        column = {
            name: np.array([row[name] for row in rows], dtype=float)
            for name in rows[0]
            if name != "dataset"
        }
        with np.errstate(invalid="ignore", divide="ignore"):
            gain = column["weighted_share"] / column["token_share"]
        curves = (
            column["weight"],
            gain,
            column["training_reliability"],
            column["held_out_reliability"],
        )
        look: dict[str, Any] = {"color": colour(index), "marker": marker(index), "markersize": 4.5}
        for panel, curve in zip(axes, curves, strict=True):
            panel.plot(np.searchsorted(edges, column["least_documents"]), curve, **look)
        keys.append(key(dataset, linestyle="-", **look))
    for panel, title in zip(axes, _TITLES, strict=True):
        panel.set_title(title)
        panel.set_xticks(range(len(edges)), FREQUENCY_BINS)
        panel.set_ylim(bottom=0)
    axes[1].axhline(1, color=INK, linewidth=0.9, zorder=1.8)
    for panel in axes[2:]:
        panel.set_ylim(0, 1.04)
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    figure.supxlabel("Training documents that hold the word")
    if keys:
        legend(figure, keys, across=4)
    return figure
