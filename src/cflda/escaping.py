"""Keeping users' text (labels, words, names) as text, wherever we write it."""

import re
import unicodedata
from typing import Any

# Controls, lone surrogates, and line and paragraph separators.
_UNPRINTABLE = {"Cc", "Cs", "Zl", "Zp"}
# These reorder the text around them. Other format characters, such as joiners, belong to words.
_BIDI_CONTROLS = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")

_MARKDOWN = re.compile(
    r"""[\\`*\[\]<>|&~$#]
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore within a word is no emphasis
    | :(?=\S) | (?<=www)\.        # bare addresses and emoji codes
    | ^[-+=](?!\d)                # what would start a list or underline a heading
    """,
    re.VERBOSE,
)
# What a spreadsheet might save as something else: 007, 1.10, 1e5, 3-4, 5%, May 1, true, 16 digits.
_CONVERTED = re.compile(
    r"""(?![1-9]\d{0,10}\Z|0\Z)
    (?=.*\d) (?: [\d\s.,:/%$€£()+-] | (?<=\d)[et](?=[\d+-]) | [ap]m\b
      | (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+ )++
    | true | false""",
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as part of the line break before them.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def terminal_text(text: str) -> str:
    r"""Spell out control characters, so that the text stays on one line and moves no cursor.

    >>> print(terminal_text("red\x1b[31m\n"))
    red\x1b[31m\n
    """
    return "".join(
        character.encode("unicode_escape").decode()
        if character in _BIDI_CONTROLS or unicodedata.category(character) in _UNPRINTABLE
        else character
        for character in text
    )


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    For text cells only: a negative number would get one too. CSV quoting is the writer's job.
    """
    return f"'{text}" if _is_formula(text) else text


def guarded(text: str) -> str:
    """Text for a table that we read again: also safe from becoming a number or a date.

    >>> [guarded(text) for text in ("=a", "007", "'=a", "'tis", "7")]
    ["'=a", "'007", "''=a", "'tis", '7']
    """
    bare = text.lstrip("'")
    return f"'{text}" if _is_formula(bare) or _CONVERTED.fullmatch(bare) else text


def unguarded(cell: Any) -> Any:
    """The text that `guarded` was given."""
    is_guarded = isinstance(cell, str) and cell.startswith("'") and guarded(cell[1:]) == cell
    return cell[1:] if is_guarded else cell


def _is_formula(text: str) -> bool:
    return text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))


def markdown_text(text: str) -> str:
    """One line of Markdown that shows the text as it is, in a paragraph or a table cell."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", terminal_text(text).strip())
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def latex_text(text: str) -> str:
    """One line of LaTeX that prints the text as it is."""
    return terminal_text(text).translate(_LATEX)
