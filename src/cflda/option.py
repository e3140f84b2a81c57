"""Declaring an option once, as a dataclass's field, for the library, the command and the service.

The command's help reads these, so a module that declares options imports no NumPy.
"""

from dataclasses import Field, field
from typing import Any, NamedTuple


class Option(NamedTuple):
    """What a field says beyond its name, its type and its default."""

    help: str
    metavar: str | None  # what stands for its value in the help
    names: tuple[str, ...]  # on the command line, if the field's own won't do
    kind: Any  # its type there, if the library takes more than can be typed
    is_input: bool  # whether it names files or folders to read, which no output may replace
    settings: dict[str, Any]  # typer's, such as `min` and `max`

    @classmethod
    def of(cls, declared: Field[Any]) -> "Option":
        return declared.metadata["option"]


def option(
    help: str,
    metavar: str | None = None,
    *names: str,
    default: Any = None,
    kind: Any = None,
    is_input: bool = False,
    **settings: Any,
) -> Any:
    """A field that is an option. With `default=MISSING` it must be given."""
    declared = Option(help, metavar, names, kind, is_input, settings)
    return field(default=default, metadata={"option": declared})


def flag(help: str, *names: str, default: bool | None = False) -> Any:
    """An option with no value: --name, or --no-name if it is on by default, or both for None."""
    return option(help, None, *names, default=default)


def input_file(help: str, metavar: str = "FILE", **settings: Any) -> Any:
    """An option that names something to read."""
    return option(help, metavar, is_input=True, **settings)
