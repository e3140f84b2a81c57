"""Blocks as Markdown, and tables as LaTeX."""

import html
from collections.abc import Iterable

from cflda.escaping import latex_text, markdown_text, terminal_text
from cflda.study.report.document import Block, Entry, Figure, Folded, Heading, Strong, Table

_LATEX_SYMBOLS = {
    "−": "$-$",
    "–": "--",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "′": "$'$",
    "α": r"$\alpha$",
    "β": r"$\beta$",
    "η": r"$\eta$",
    r"LDA\_V": r"LDA\textsubscript{V}",
    r"LDA\_G": r"LDA\textsubscript{G}",
    r"$\_d": r"$\textsubscript{d}",
}


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown_block, blocks)) + "\n"


def latex(table: Table) -> str:
    def row(entries: Iterable[Entry]) -> str:
        return " & ".join(map(_latex_entry, entries)) + r" \\"

    columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    return "\n".join(
        [
            r"% Needs \usepackage{adjustbox,booktabs}.",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex_entry(table.caption)}}}",
            rf"\label{{tab:{table.name}}}",
            r"\begin{adjustbox}{max width=\linewidth, max totalheight=0.85\textheight}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            row(table.header),
            r"\midrule",
            *map(row, table.rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            "\\end{table}\n",
        ]
    )


def _markdown_block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {markdown_text(text)}"
        case Figure(name, caption):
            alternative = markdown_text(caption.split(". ")[0])
            return f"![{alternative}](figures/{name}.svg)\n\n*{markdown_text(caption)}*"
        case Folded(summary, blocks):
            title = html.escape(terminal_text(summary), quote=False)
            return f"<details>\n<summary>{title}</summary>\n\n{markdown(blocks)}\n</details>"
        case Table():
            return _markdown_table(block)
        case _:
            return block


def _markdown_table(table: Table) -> str:
    def row(entries: Iterable[Entry]) -> str:
        return f"| {' | '.join(map(_markdown_entry, entries))} |"

    rule = "|:--" * table.text_columns + "|--:" * (len(table.header) - table.text_columns) + "|"
    text = "\n".join([row(table.header), rule, *map(row, table.rows)])
    if not table.name:
        return text
    files = f"[CSV](tables/{table.name}.csv) · [LaTeX](tables/{table.name}.tex)"
    return f"{text}\n\n*{markdown_text(table.caption)} {files}*"


def _markdown_entry(entry: Entry) -> str:
    if isinstance(entry, Strong):
        return f"**{markdown_text(f'{entry.mark} {entry.text}')}**"
    return markdown_text(entry)


def _latex_entry(entry: Entry) -> str:
    if isinstance(entry, Strong):
        return rf"\textbf{{{_latex_entry(entry.text)}}}"
    text = latex_text(entry)
    for symbol, command in _LATEX_SYMBOLS.items():
        text = text.replace(symbol, command)
    return text
