"""The search for the paper's figures: the weight against β, and the gaps under each protocol."""

from matplotlib.figure import Figure

from cflda.study.plan.protocols import BASELINES, FITTED
from cflda.study.report.comparisons import BOTH
from cflda.study.report.csv_files import Record
from cflda.study.report.document import Findings
from cflda.study.report.figures.style import (
    FAINT,
    INK,
    OUTCOME_LOOKS,
    RULE,
    colour,
    key,
    legend,
    panels,
)
from cflda.study.report.study import Study
from cflda.study.report.wording import METRICS


def effect_by_beta(study: Study, curve: dict[float, Findings], paper: Findings) -> Figure:
    """Above, the mean scores with and without the weight. Beneath, its gain on each data set."""
    betas, points = list(curve), list(curve.values())
    datasets = list(dict.fromkeys(cell.contrast.datasets[0] for cell in points[0]["effect"].cells))
    figure, axes = panels(4, 2, 2.45, sharex=True)
    for levels, gains, metric in zip(axes[:2], axes[2:], BOTH, strict=True):
        for side, shade in {"plain": FAINT, "weighted": INK}.items():
            levels.plot(betas, [p[side][metric] for p in points], "o-", color=shade, markersize=4)
            if paper:
                levels.axhline(paper[side][metric], color=shade, linewidth=1, linestyle="--")
        gains.axhline(0, color=INK, linewidth=0.9, zorder=1.8)
        for index, name in enumerate(datasets):
            own = [point["effect"].where(metric=metric, dataset=name).mean for point in points]
            gains.plot(betas, own, color=colour(index), linewidth=1, alpha=0.8)
        for name, look in {"effect": "o-", "flat": ":"}.items():
            means = [point[name].where(metric=metric).mean for point in points]
            gains.plot(betas, means, look, color=INK, linewidth=2, markersize=4)
        if paper:
            published = paper["effect"].where(metric=metric).mean
            gains.axhline(published, color=INK, linewidth=1, linestyle="--")
        levels.set(title=f"Mean {METRICS[metric]}", xscale="log")
        gains.set(title=f"The weight's gain in {METRICS[metric]}", xlabel="β")
        gains.set_xticks(betas, [f"{beta:g}" for beta in betas])
        gains.minorticks_off()
    keys = [key("Plain", FAINT, "-", marker="o"), key("Weighted", INK, "-", marker="o")]
    keys += [key("A flat weight", linestyle=":", linewidth=2)]
    legend(figure, keys + ([key("The paper's", linestyle="--", linewidth=1)] if paper else []))
    sets = [key(study.title_of(name), colour(i), "-") for i, name in enumerate(datasets)]
    legend(figure, sets, across=7, below=True)
    return figure


def gaps_by_protocol(
    study: Study, cells: list[Record], stages: dict[str, str], close: float
) -> Figure:
    """A panel for each stage, and in it a point for each published figure."""
    datasets = list(dict.fromkeys(cell["dataset"] for cell in cells))
    figure, axes = panels(len(stages), 3, 0.7 + 0.36 * len(datasets), sharex=True, sharey=True)
    looks: list[Record] = [
        {"label": "L-LDA, Dep-LDA: fitted"} | OUTCOME_LOOKS[0],
        {"label": "The weighted models"} | OUTCOME_LOOKS[1],
        {"label": "SVM, RAkEL"} | OUTCOME_LOOKS[-1],
    ]
    for panel, (stage, title) in zip(axes, stages.items(), strict=True):
        panel.axvspan(-close, close, color=RULE, linewidth=0, zorder=0)
        panel.axvline(0, color=INK, linewidth=0.9, zorder=1.8)
        for cell in cells:
            kind = 0 if cell["method"] in FITTED else 2 if cell["method"] in BASELINES else 1
            row = datasets.index(cell["dataset"]) + 0.24 * (kind - 1)
            if cell[stage] is not None:
                panel.plot(cell[stage] - cell["published"], row, markersize=4, **looks[kind])
        panel.set_yticks(range(len(datasets)), map(study.title_of, datasets))
        panel.set(title=title, ylim=(len(datasets) - 0.5, -0.5))
        panel.tick_params(axis="y", length=0)
        panel.grid(axis="y", visible=False)
    figure.supxlabel(f"Our F1 less the {'published' if study.judged else 'planted'} one")
    legend(figure, [key(**look) for look in looks])
    return figure
