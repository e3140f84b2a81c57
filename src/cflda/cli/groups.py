"""Between dataclasses of options, which may hold others, and the flat list that typer takes."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from inspect import Parameter, signature
from typing import Annotated, Any, get_args

from cflda.cli.options import READ, option
from cflda.formats.options import Flag


def flat_parameters(group: Any) -> list[Parameter]:
    """The group's options, and those of the groups within it."""
    found = []
    for parameter in signature(group).parameters.values():
        if is_dataclass(parameter.annotation):
            found += flat_parameters(parameter.annotation)
        else:
            default = None if parameter.default == () else parameter.default
            annotation = _for_typer(parameter.annotation)
            found.append(
                Parameter(
                    parameter.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation
                )
            )
    return found


def gathered(group: Any, values: dict[str, Any]) -> Any:
    """Make the group from the values of its `flat_parameters`."""
    return group(
        **{
            field.name: gathered(field.type, values)
            if is_dataclass(field.type)
            else values[field.name]
            for field in fields(group)
        }
    )


def input_names(options: Any) -> Iterator[str]:
    """The files and folders in all the options that are marked `READ`."""
    for field in fields(options):
        value = getattr(options, field.name)
        if is_dataclass(value):
            yield from input_names(value)
        elif value and READ in get_args(_for_typer(field.type)):
            yield from [value] if isinstance(value, str) else value


def _for_typer(annotation: Any) -> Any:
    """The library declares its options with `Flag`, as it doesn't import typer."""
    match get_args(annotation):
        case (kind, Flag(help, metavar, name, takes)):
            names = [name] if name else []
            declared = option(help, *names, metavar=metavar, show_default=False)
            return Annotated[takes or kind, declared, READ if metavar == "FILE" else None]
    return annotation
