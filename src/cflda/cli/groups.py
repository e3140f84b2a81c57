"""Between dataclasses of options, which may hold others, and the flat list that typer takes."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from inspect import Parameter, signature
from typing import Any, get_args

from cflda.cli.options import READ


def flat_parameters(group: Any) -> list[Parameter]:
    """The group's options, and those of the groups within it."""
    found = []
    for parameter in signature(group).parameters.values():
        if is_dataclass(parameter.annotation):
            found += flat_parameters(parameter.annotation)
        else:
            found.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))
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
        elif value and READ in get_args(field.type):
            yield from [value] if isinstance(value, str) else value
