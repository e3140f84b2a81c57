"""Filling in the templates. All that comes from users is escaped."""

from collections.abc import Iterator
from functools import cache
from os import SEEK_END
from pathlib import Path
from typing import Any, TextIO

from markupsafe import Markup

from cflda.display import look
from cflda.errors import input_error
from cflda.escaping import terminal_text
from cflda.formats.notes import counted


class Shown:
    """A result that shows in a notebook, by the macro of its class's name in `cell.html`."""

    def to_frame(self) -> Any:
        """The result as a pandas data frame."""
        try:
            import pandas as pd
        except ImportError:
            raise input_error(ImportError, "A data frame needs: pip install pandas") from None
        return pd.DataFrame(self._rows())

    def _rows(self) -> Iterator[dict[str, Any]]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        kind = next(each for each in type(self).__mro__ if Shown in each.__bases__).__name__
        return (
            _environment()
            .get_template("cell.html")
            .render(kind=kind, result=self, palette=look.Palette())
        )


def write_page(stream: TextIO, name: str, data: list[str], **contents: object) -> None:
    """Write a page that needs no other file, one document at a time."""
    source = ", ".join("standard input" if name == "-" else Path(name).name for name in data)
    template = _environment().get_template(name)
    stream.writelines(template.generate(contents, source=source, palette=look.Palette()))


def is_page(path: Path, title: str) -> bool:
    """Whether `write_page` wrote this file, with a title that starts so."""
    with path.open("rb") as file:
        start = file.read(2**16).decode(errors="replace")
        file.seek(0, SEEK_END)
        file.seek(max(file.tell() - 100, 0))
        is_whole = file.read().endswith(b"</main>\n</body>\n</html>\n")
    heading = f'<body class="cflda">\n<header>\n<h1>{title}'
    return is_whole and start.lstrip().startswith("<!doctype html>\n") and heading in start


@cache
def _environment() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined  # tagging needn't wait for it

    environment = Environment(
        loader=PackageLoader("cflda.display", "templates"),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"counted": counted, "colour": look.colour}
    environment.filters |= {"direction": look.direction, "excerpt": look.excerpt}
    environment.filters["isolated"] = lambda line: look.isolated(str(_visible(line)))
    return environment


def _visible(value: object) -> object:
    """Spell out the control characters that a browser would hide, but keep the layout."""
    if not isinstance(value, str) or isinstance(value, Markup) or value.isprintable():
        return value
    lines = value.replace("\r\n", "\n").replace("\t", "    ").split("\n")
    return "\n".join(map(terminal_text, lines))
