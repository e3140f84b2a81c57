"""The plot of `cflda compare`, the only part of the command that needs matplotlib."""

from pathlib import Path
from statistics import fmean

from cflda.cli.output.files import Kind, Output
from cflda.errors import InputError
from cflda.tagging.trials import Run

SUFFIXES = (".png", ".svg", ".pdf")
METRICS = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1"}
BLUE = "#0072b2"
LEGEND = "Dots are splits, and diamonds their means"


def _is_untouched(path: Path) -> bool:
    """The legend is in each format's metadata. Editors write SVG anew, and add to a PDF's end."""
    content = path.read_bytes()
    starts = (b"\x89PNG", b"%PDF", b'<?xml version="1.0" encoding="utf-8" standalone="no"?>\n<!DOC')
    return content.startswith(starts) and LEGEND.encode() in content and content.count(b"%%EOF") < 2


PLOT = Kind("a plot of scores", _is_untouched, streams=False)


def check_plot(path: str) -> None:
    """Raise `InputError` now if drawing would fail after all the training."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a plot's name must end in one of {', '.join(SUFFIXES)}.")
    try:
        import matplotlib.figure  # noqa: F401
    except ImportError:
        raise InputError("--plot needs matplotlib: pip install matplotlib") from None


def draw_scores(runs: dict[str, list[Run]], caption: str, output: Output) -> None:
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
    figure.suptitle(f"{caption}\n{LEGEND}", size=10)
    format = Path(output.name).suffix[1:].lower()
    with output.replacing() as temporary:
        figure.savefig(temporary, format=format, dpi=150, metadata={"Title": LEGEND})
