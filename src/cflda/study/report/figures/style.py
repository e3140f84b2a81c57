"""The look that all figures share, and writing one to a file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from cflda.atomic import atomic_path

WIDTH = 9.6  # inches
INK, FAINT, RULE = "#1d2430", "#7b8594", "#e6e9ee"
GOOD, BAD = "#0b6fb8", "#d4500f"
# Okabe and Ito's colours, which stay apart under colour blindness.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#999999")
_MARKERS = "osD^vPX"
# A point that speaks for a claim, one that speaks against it, and one that does neither.
OUTCOME_LOOKS: dict[int, dict[str, Any]] = {
    1: {"color": GOOD, "marker": "o"},
    -1: {"color": BAD, "marker": "s"},
    0: {"color": FAINT, "marker": "o", "markerfacecolor": "white"},
}

_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": FAINT,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.w_pad": 0.1,
    "figure.labelsize": 10,
    "font.size": 9.5,
    "grid.color": RULE,
    "legend.frameon": False,
    "lines.markersize": 5.5,
    "svg.hashsalt": "cflda",  # fixed ids, so that one drawing gives one file
    "text.color": INK,
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
    "xtick.color": FAINT,
    "xtick.labelcolor": INK,
    "ytick.color": FAINT,
    "ytick.labelcolor": INK,
}


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def panels(count: int, across: int, height: float, **sharing: Any) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels, in rows of `height` inches with room for a legend."""
    across = min(count, across)
    down = -(-count // across)
    figure = Figure(figsize=(WIDTH if across > 1 else 0.65 * WIDTH, down * height + 0.7))
    axes = list(figure.subplots(down, across, squeeze=False, **sharing).flat)
    for index, unused in enumerate(axes[count:], count):
        unused.remove()
        axes[index - across].tick_params(labelbottom=True)
    return figure, axes[:count]


def key(label: str, color: str = INK, linestyle: Any = "none", **look: Any) -> Line2D:
    """An entry of a legend."""
    return Line2D([], [], label=label, color=color, linestyle=linestyle, **look)


def legend(figure: Figure, keys: Sequence[Line2D], across: int = 5, *, below: bool = False) -> None:
    figure.legend(
        handles=keys,
        loc="outside lower center" if below else "outside upper center",
        ncols=across,
        handletextpad=0.4,
    )


def save(draw: Callable[[], Figure], path: Path) -> None:
    """Draw in our style, whatever the user's matplotlibrc says, and write an undated SVG."""
    with matplotlib.style.context(["default", _STYLE]), atomic_path(path) as temporary:
        draw().savefig(temporary, metadata={"Date": None, "Creator": None})
