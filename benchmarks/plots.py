"""The benchmarks' figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.convergence import ENOUGH, mean_curves
from benchmarks.tables import TOPIC_COMPARISONS, compared, median_ratio
from cflda.study.report.figures import style


def speed(rows: pd.DataFrame) -> Figure:
    """Each peer's time over ours."""
    ratios: dict[str, dict[str, float]] = {}
    for (title, ours, peer, column), dataset, part in compared(rows, TOPIC_COMPARISONS):
        name = f"{title.split(',')[0]}, against {peer}"
        ratios.setdefault(dataset, {})[name] = median_ratio(part, peer, ours, column)
    figure, [axes] = style.panels(1, 1, 3.6)
    figure.set_figwidth(style.WIDTH)
    for index, (dataset, bars) in enumerate(ratios.items()):
        places, widths = np.arange(len(bars)) + 0.4 * index - 0.2, np.array(list(bars.values()))
        drawn = axes.barh(
            places, widths - 1, 0.38, left=1, color=style.colour(index), label=dataset
        )
        axes.bar_label(drawn, [f"{width:.1f}×" for width in widths], padding=3, fontsize=8)
        axes.set_yticks(range(len(bars)), list(bars))
    axes.set(xscale="log", xlabel="Times faster, on one thread (median of alternating runs)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(x=0.1)
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def convergence(rows: pd.DataFrame) -> Figure:
    """Held-out Micro-F1 against each setting, as the distance from its value at the most effort."""
    curves, families = mean_curves(rows), list(rows["family"].unique())
    defaults = rows.groupby(["family", "setting"])["default"].first()
    settings = list(rows["setting"].unique())
    figure, panels = style.panels(len(settings), 3, 2.3, sharey=True)
    for (family, setting), curve in curves.groupby(level=[0, 1], sort=False):
        axes, index = panels[settings.index(setting)], families.index(family)
        gaps = curve.droplevel([0, 1]) - curve.iloc[-1]
        axes.plot(gaps, color=style.colour(index), marker=style.marker(index), markersize=4)
        default = defaults[family, setting]
        axes.plot(default, gaps[default], "o", ms=11, mfc="none", color=style.colour(index))
    for axes, setting in zip(panels, settings, strict=True):
        axes.axhspan(-ENOUGH, ENOUGH, color=style.RULE, zorder=0)
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set_title(setting)
    figure.supylabel("Micro-F1, less its value at the right end")
    keys = [
        style.key(f, style.colour(i), "-", marker=style.marker(i)) for i, f in enumerate(families)
    ]
    style.legend(figure, [*keys, style.key("default", marker="o", ms=11, mfc="none")])
    return figure


def reliability(rows: pd.DataFrame) -> Figure:
    """Observed against predicted probability, with 95% Wilson intervals."""
    figure, panels = style.panels(rows["model"].nunique(), 2, 3.8, sharey=True)
    for index, (model, bins) in enumerate(rows.groupby("model", sort=False)):
        share, spread = bins["observed"], 1.96**2 / bins["pairs"]
        centre = (share + spread / 2) / (1 + spread)
        half = np.sqrt(spread * (share * (1 - share) + spread / 4)) / (1 + spread)
        axes, colour = panels[index], style.colour(index)
        axes.axline((0, 0), (1, 1), color=style.FAINT, linewidth=1)
        axes.vlines(bins["predicted"], centre - half, centre + half, color=colour)
        axes.plot(bins["predicted"], share, "o", color=colour)
        axes.set(title=f"{model}, on Reuters' test part", xlabel="Predicted probability")
    panels[0].set_ylabel("Share of the pairs that are true")
    return figure
