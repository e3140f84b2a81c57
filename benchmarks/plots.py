"""The benchmarks' figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.convergence import ENOUGH, mean_curves
from benchmarks.equal_accuracy import picks
from cflda.study.report.figures import style


def equal_accuracy(rows: pd.DataFrame) -> Figure:
    """Each setting of the search, and the best Micro-F1 that a program reaches in a given time."""
    searched = rows.query("stage == 'search'")
    programs = list(searched["contender"].unique())
    figure, panels = style.panels(searched["dataset"].nunique(), 2, 3.2)
    for axes, (dataset, part) in zip(panels, searched.groupby("dataset", sort=False), strict=True):
        for index, program in enumerate(programs):
            own, colour = (
                part[part["contender"] == program].sort_values("seconds"),
                style.colour(index),
            )
            axes.plot(own["seconds"], own["micro_f1"], ".", color=colour, alpha=0.35)
            axes.step(own["seconds"], own["micro_f1"].cummax(), where="post", color=colour)
        for peer in programs[1:]:
            for pick in picks(part, peer).values():
                colour = style.colour(programs.index(peer))
                axes.plot(pick["seconds"], pick["micro_f1"], "o", ms=10, mfc="none", color=colour)
        axes.set(title=dataset, xscale="log", xlabel="Seconds to train and infer, on one thread")
        axes.xaxis.set_major_formatter("{x:g}")
    panels[0].set_ylabel("Micro-F1 on held-out training documents")
    keys = [style.key(program, style.colour(i), "-") for i, program in enumerate(programs)]
    pick = style.key("Picked against the peer of that colour", marker="o", ms=10, mfc="none")
    style.legend(figure, [*keys, pick])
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
