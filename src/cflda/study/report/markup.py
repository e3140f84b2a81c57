"""Tables and figures as Markdown, LaTeX and Typst, and Markdown's sentences as Typst."""

import html
import re
from collections.abc import Iterable

from markdown_it import MarkdownIt

from cflda.escaping import latex_text, markdown_text, terminal_text
from cflda.study.report.document import Entry, Figure, Strong, Table

_TYPST_MARKUP = re.compile(r"""[\\#$*_`@<>\[\]~/=+-]|(?<=\d)\.(?= |$)""")
_TYPST_TOKENS = {"strong_open": "#strong[", "em_open": "#emph[", "softbreak": " "}
_TYPST_TOKENS |= {"strong_close": "];", "em_close": "];"}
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


def latex(table: Table, caption: str) -> str:
    def row(entries: Iterable[Entry]) -> str:
        return " & ".join(map(_latex_entry, entries)) + r" \\"

    columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    return "\n".join(
        [
            r"% Needs \usepackage{adjustbox,booktabs}.",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex_entry(caption)}}}",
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


def markdown_figure(figure: Figure, caption: str) -> str:
    alternative = markdown_text(caption.split(". ")[0])
    path = f"figures/{figure.name}"
    return f"![{alternative}]({path}.svg)\n\n*{markdown_text(caption)} [PDF]({path}.pdf)*"


def markdown_folded(summary: str, *blocks: str) -> str:
    """Blocks that a reader opens to see."""
    title = html.escape(terminal_text(summary), quote=False)
    return "\n\n".join([f"<details>\n<summary>{title}</summary>", *blocks, "</details>"])


def markdown_table(table: Table, caption: str) -> str:
    def row(entries: Iterable[Entry]) -> str:
        return f"| {' | '.join(map(_markdown_entry, entries))} |"

    rule = "|:--" * table.text_columns + "|--:" * (len(table.header) - table.text_columns) + "|"
    text = "\n".join([row(table.header), rule, *map(row, table.rows)])
    if not table.name:
        return text
    files = f"[CSV](tables/{table.name}.csv) · [LaTeX](tables/{table.name}.tex)"
    return f"{text}\n\n*{markdown_text(caption)} {files}*"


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


def typst_text(text: str) -> str:
    """Typst markup that prints the text as it is, but for the subscripts of the models' names."""
    escaped = _TYPST_MARKUP.sub(r"\\\g<0>", terminal_text(text))
    return re.sub(r"(?<=LDA)\\_([VG])\b", r"#sub[\1];", escaped)


def typst_prose(markdown: str) -> str:
    """A paragraph of Markdown. Of a link, only the text is kept."""
    pieces = []
    for token in MarkdownIt("commonmark").parseInline(markdown)[0].children or ():
        text = typst_text(token.content)
        pieces.append(_TYPST_TOKENS.get(token.type, text))
    return "".join(pieces)


def typst_table(table: Table, caption: str) -> str:
    """A call of the article's `data-table`."""

    def row(entries: Iterable[Entry]) -> str:
        cells = (
            f"[#strong[{typst_text(e.text)}]]" if isinstance(e, Strong) else f"[{typst_text(e)}]"
            for e in entries
        )
        return f"  ({', '.join(cells)},),"

    rows = "\n".join(map(row, [table.header, *table.rows]))
    return (
        f"#data-table({table.text_columns}, [{typst_text(caption)}],\n{rows}\n) <tab-{table.name}>"
    )


def typst_figure(figure: Figure, caption: str) -> str:
    """A call of the article's `drawing`."""
    return f'#drawing("figures/{figure.name}.svg", [{typst_text(caption)}]) <fig-{figure.name}>'
