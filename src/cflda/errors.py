"""The errors that a user can cause. Each has a message that is fit to print alone."""

from functools import cache
from typing import Any


class CfldaError(Exception):
    """The base of all errors here. Each has a message that is fit to print alone."""


class InputError(CfldaError, ValueError):
    """An argument or a parameter is wrong."""


class DataError(CfldaError, ValueError):
    """A data file is broken, ambiguous or past a limit. It has `source`, `line` and `cause`."""

    def __init__(self, source: object, cause: str, line: int | None = None) -> None:
        super().__init__(str(source), cause, line)
        self.source, self.cause, self.line = str(source), cause, line

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.cause}"


class ModelFileError(CfldaError, ValueError):
    """A model file is missing, damaged, foreign or from a newer release."""


class DataWarning(UserWarning):
    """Data was read, but looks misread: say, its labels seem to be several joined together."""


def input_error(builtin: type, message: str) -> InputError:
    """An `InputError` that can also be caught as `builtin`, such as `TypeError` or `OSError`."""
    return _input_error_that_is(builtin)(message)


@cache
def _input_error_that_is(builtin: type) -> type[InputError]:
    def reduce(error: InputError) -> tuple[Any, ...]:
        return input_error, (builtin, str(error)), vars(error)

    members = {"__reduce__": reduce, "__str__": BaseException.__str__, "__module__": __name__}
    return type("InputError", (InputError, builtin), members)
