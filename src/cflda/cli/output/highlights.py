"""Explanations for a terminal."""

from collections.abc import Mapping

from rich.text import Text

from cflda.escaping import terminal_text
from cflda.tagging.explanation import Explanation

COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
# A terminal has no faint highlight, so weaker words stay plain.
LEAST_COLOURED, LEAST_BOLD = 0.15, 0.5


def as_terminal_text(why: Explanation, remarks: Mapping[str, str] | None = None) -> Text:
    """The text in its labels' colours, and a line for each label, after any remark on it."""
    colours = {label: COLOURS[rank % len(COLOURS)] for rank, label in enumerate(why.tags)}
    text = Text()
    if why.text and not why.passages:
        text.append("  ")
        for piece, span in why.pieces():
            style = ""
            if span is not None and span.strength >= LEAST_COLOURED:
                style = colours[span.label] + (" bold" if span.strength >= LEAST_BOLD else "")
            lines = piece.replace("\r\n", "\n").replace("\t", " ").split("\n")
            text.append("\n  ".join(map(terminal_text, lines)), style)
        text.rstrip()
        text.append("\n")
    for label, score in (
        why.tags | {name: own.score for name, own in why.withheld.items()}
    ).items():
        remark = "not " if label in why.withheld else (remarks or {}).get(label, "")
        text.append(f"  > {remark}").append(terminal_text(label), f"bold {colours.get(label, '')}")
        cause = f" ({why.withheld[label].cause})" if label in why.withheld else ""
        words = ", ".join(why.words[label]) or "no word speaks for it"
        text.append(f" {score:.2f}{cause}: {terminal_text(words)}")
        if against := why.against.get(label):
            text.append(f"; against: {terminal_text(', '.join(against))}", "dim")
        text.append("\n")
    for start, end, own in why.passages or ():
        text.append(f"  Characters {start:,} to {end:,}\n", "dim")
        text.append_text(as_terminal_text(own))
    return text
