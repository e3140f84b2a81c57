"""The critical-difference diagram."""

from matplotlib.figure import Figure

from cflda.study.report.figures.style import GOOD, INK, WIDTH


def critical_difference(ranks: dict[str, float], apart: list[tuple[str, str]], note: str) -> Figure:
    """Mean ranks, with a bar over each group of which no pair is `apart`, and a note beneath."""
    import pandas as pd
    from scikit_posthocs import critical_difference_diagram  # slow, and few reports need it

    p_values = pd.DataFrame(1.0, index=list(ranks), columns=list(ranks))
    for first, second in apart:
        p_values.loc[first, second] = p_values.loc[second, first] = 0.0
    figure = Figure(figsize=(0.8 * WIDTH, 1.7 + 0.2 * len(ranks)))
    panel = figure.subplots()
    critical_difference_diagram(
        ranks,
        p_values,
        ax=panel,
        label_fmt_left="{label} ({rank:.2f})  ",
        label_fmt_right="  ({rank:.2f}) {label}",
        color_palette=[INK] * len(ranks),
        crossbar_props={"color": GOOD, "linewidth": 3, "marker": "o"},
    )
    panel.grid(visible=False)
    panel.spines["top"].set_visible(True)
    panel.set_title("Mean rank (1 is best)", loc="center")
    figure.supxlabel(note, fontsize="small")
    return figure
