"""Telling a cell that is written in HTML from one that speaks of it, or that only has a "<"."""

import re

from cflda.formats.whole.markup import html_text

_INLINE = "a|b|code|em|font|i|s|small|span|strong|sub|sup|u"
_BREAKING = "blockquote|br|div|h[1-6]|hr|li|ol|p|pre|ul"
_OTHERS = "article|body|center|figure|head|html|img|meta|section|style|table|tbody|td|th|thead|tr"
# An attribute must have a value, or "a<b and c>d" would hold a tag.
_ATTRIBUTES = r"""(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++))*+"""
_TAG = re.compile(rf"</?({_INLINE}|{_BREAKING}|{_OTHERS}|o:p){_ATTRIBUTES}\s*/?>", re.IGNORECASE)
_PAGE_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])", re.IGNORECASE)
_LEADING_COMMENT = re.compile(r"\A\s*<!--.*?-->", re.DOTALL)
_FENCE = re.compile("^ *```", re.MULTILINE)
_LAST_END = re.compile(r"(</[\w:-]+|--)>\s*$")
_LINE_END = r"\n\s*\n|(?<![>\r])\r?\n(?!\r?\n)"
_SIGNS = re.compile(rf"`<[^`\n]*`|(?P<tag>{_TAG.pattern})|<|(?P<line_end>{_LINE_END})", re.I)


def visible_text(cell: str) -> str:
    """The text that a cell of HTML would show. Any other cell stays as it is."""
    if "<" not in cell or (_FENCE.search(cell) and "<pre" not in cell):
        return cell
    tags = list(_TAG.finditer(cell))
    if not tags:
        return cell
    before, after = cell[: tags[0].start()], cell[tags[-1].end() :]
    opens_with_tag = not _LEADING_COMMENT.sub("", before).strip() or _PAGE_START.match(cell)
    if opens_with_tag and len(tags) > 1 and (not after.strip() or _LAST_END.search(after)):
        return html_text(cell)
    if opens_with_tag:  # cut short, or as in "<div> won't centre"
        is_markup = "?" not in after and (len(tags) > 1 or after[:1].isalnum())
    else:
        is_markup = _formats_prose(tags[0], cell)
    return html_text(_as_html(cell)) if is_markup else cell


def _formats_prose(tag: re.Match[str], cell: str) -> bool:
    """Whether the first tag within a text breaks its line or marks its words."""
    name, before, rest = tag[1].lower(), cell[tag.start() - 1], cell[tag.end() :]
    if before in "`'\"=":
        return False
    if re.fullmatch(_BREAKING, name):
        # A tag that is spoken of stands apart, as a word does.
        is_attached = before.isalnum() or before in ".,!?)。！？"
        return is_attached or (name == "br" and not re.match(r"[ ,.?]+(?!<br)", rest))
    is_closed = re.fullmatch(_INLINE, name) and f"</{name}>" in rest.lower()
    return bool(is_closed) and "?" not in _TAG.sub("", cell)


def _as_html(prose: str) -> str:
    """Prose with some tags, such that its lines, and each "<" that starts no tag, will show."""
    has_styles = "</style>" in prose.lower()  # An open one would hide all that follows.

    def shown(found: re.Match[str]) -> str:
        if found["line_end"]:
            return "<p>" if found[0].count("\n") > 1 else "<br>"
        is_tag = found["tag"] and (has_styles or not found[0].lower().startswith("<style"))
        return found[0] if is_tag else found[0].replace("<", "&lt;")

    return _SIGNS.sub(shown, prose)
