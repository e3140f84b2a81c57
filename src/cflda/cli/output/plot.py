"""The plot of `cflda compare`, the only part of the command that needs matplotlib."""

from pathlib import Path
from statistics import fmean

from cflda.atomic import atomic_path
from cflda.errors import InputError
from cflda.tagging.comparison import Run

SUFFIXES = (".png", ".svg", ".pdf")
METRICS = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1"}
BLUE = "#0072b2"


def check_plot(path: str) -> None:
    """Raise `InputError` now if drawing would fail after all the training."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(SUFFIXES)}.")
    try:
        import matplotlib.figure  # noqa: F401
    except ImportError:
        raise InputError("--plot needs matplotlib: pip install matplotlib") from None


def draw_scores(runs: dict[str, list[Run]], caption: str, path: str) -> None:
    """Draw one row a model: a faint dot for each split, and a solid one for their mean."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 1.4 + 0.45 * len(runs)), layout="constrained")
    for axes, (metric, title) in zip(
        figure.subplots(1, 2, sharey=True), METRICS.items(), strict=True
    ):
        for row, results in enumerate(runs.values()):
            scores = [getattr(run, metric) for run in results]
            mean = fmean(scores)
            axes.plot(scores, [row] * len(scores), "o", color=BLUE, alpha=0.3, ms=5, mew=0)
            axes.plot(mean, row, "D", color=BLUE, ms=7, mec="white")
            axes.annotate(
                f"{mean:.3f}", (mean, row), (0, 6), textcoords="offset points", ha="center", size=8
            )
        axes.set_yticks(range(len(runs)), list(runs))
        axes.set(xlabel=title, ylim=(len(runs) - 0.5, -0.7))
        axes.margins(x=0.08)
        axes.grid(axis="y", color="0.92")
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
    figure.suptitle(f"{caption}\nDots are splits, and diamonds their means", size=10)
    with atomic_path(path) as temporary:
        figure.savefig(temporary, format=Path(path).suffix[1:].lower(), dpi=150)
