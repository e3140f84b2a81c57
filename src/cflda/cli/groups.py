"""Between dataclasses of options, which may hold others, and the flat list that typer takes."""

from collections.abc import Iterator
from dataclasses import MISSING, Field, fields, is_dataclass
from inspect import Parameter
from typing import Annotated, Any

import typer

from cflda.option import Option


def flat_parameters(group: Any) -> Iterator[Parameter]:
    """The group's options, and those of the groups within it."""
    for field in fields(group):
        if is_dataclass(field.type):
            yield from flat_parameters(field.type)
        else:
            annotation: Any = Annotated[Option.of(field).kind or field.type, _for_typer(field)]
            default = Parameter.empty if field.default is MISSING else field.default
            yield Parameter(
                field.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation
            )


def gathered(group: Any, values: dict[str, Any]) -> Any:
    """Make the group from the values of its `flat_parameters`."""
    given = {
        field.name: gathered(field.type, values) if is_dataclass(field.type) else values[field.name]
        for field in fields(group)
    }
    # typer has None for a list that wasn't given, whatever its default.
    return group(**{name: value for name, value in given.items() if value is not None})


def input_names(options: Any) -> Iterator[str]:
    """The files and folders in all the options that name inputs."""
    for field in fields(options):
        value = getattr(options, field.name)
        if is_dataclass(value):
            yield from input_names(value)
        elif value and Option.of(field).is_input:
            yield from [value] if isinstance(value, str) else value


def _for_typer(field: Field[Any]) -> Any:
    help, metavar, names, _, _, settings = Option.of(field)
    if settings.get("positional"):
        return typer.Argument(help=help, metavar=metavar)
    if field.type is bool:  # Only the flag that changes the default is offered.
        name = field.name.replace("_", "-")
        names = names or (f" /--no-{name}" if field.default else f"--{name}",)
        return typer.Option(*names, help=help, show_default=False)
    return typer.Option(*names, help=help, metavar=metavar, **settings)
