import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cflda.escaping import latex_text, markdown_text, spreadsheet_text, terminal_text

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("a1é _*`[]()<>|&#~$!-+=.:\\", min_size=1, max_size=12).map(str.strip).filter(bool))
def test_markdown_shows_the_text_as_it_is(text):
    shown = html.escape(text, quote=False)
    assert MARKDOWN.render(markdown_text(text)) == f"<p>{shown}</p>\n"
    assert f"<td>{shown}</td>" in MARKDOWN.render(f"| h |\n|---|\n| {markdown_text(text)} |")


@pytest.mark.parametrize("escape", [latex_text, markdown_text, spreadsheet_text, terminal_text])
def test_ordinary_text_is_left_alone(escape):
    for text in ("yahoo-arts", "café 0.5", "日本語", "می\u200cرود"):
        assert escape(text) == text


def test_figures_stay_readable_in_the_markdown_source():
    for text in ("+0.012", "978 (978)", "Mulan scores it 1. We score it 0."):
        assert markdown_text(text) == text


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", " =1", "\tx"])
def test_a_formula_becomes_text(text):
    assert spreadsheet_text(text) == f"'{text}"


def test_latex_commands_become_text():
    assert latex_text(r"\input{a_b} 5% & $") == r"\textbackslash{}input\{a\_b\} 5\% \& \$"


def test_control_characters_are_spelled_out():
    assert terminal_text("a\x1b[2J\r\n\x9b\u202e\udc80") == r"a\x1b[2J\r\n\x9b\u202e\udc80"
