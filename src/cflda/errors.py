"""The errors that a user can cause. Each has a message that is fit to print alone."""


class CfldaError(Exception):
    """Base of all of them."""


class InputError(CfldaError, ValueError):
    """An array or a parameter that a model can't take."""


class DataError(CfldaError, ValueError):
    """A data file that is broken, ambiguous or past a limit."""

    def __init__(self, source: object, cause: str, line: int | None = None) -> None:
        super().__init__(str(source), cause, line)
        self.source, self.cause, self.line = str(source), cause, line

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}, line {self.line}"
        return f"{place}: {self.cause}"


class ModelFileError(CfldaError, ValueError):
    """A model file that is damaged, foreign or from a newer release."""
