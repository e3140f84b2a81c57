"""Checks on the arguments and parameters that users give."""

import difflib
import math
import os
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

from cflda.errors import InputError, input_error

# What scikit-learn and pandas call the same things.
_OUR_NAMES = {
    "C": "cost",
    "max_features": "max_words",
    "min_df": "min_documents",
    "seed": "random_state",
    "sep": "delimiter",
    **dict.fromkeys(("lowercase", "stop_words", "strip_accents"), "tokenizer"),
}


def check_number(
    name: str,
    value: Any,
    *,
    whole: bool = False,
    above: float | None = None,
    least: float | None = None,
    most: float | None = None,
    nonzero: bool = False,
) -> None:
    """Raise `InputError` unless a parameter is a finite number within the given bounds."""
    kind = "a whole number" if whole else "a number"
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not is_number or not (whole or math.isfinite(value)):
        wanted = kind
    elif above is not None and value <= above:
        wanted = f"{kind} above {above}"
    elif least is not None and value < least:
        wanted = f"{kind} of at least {least}"
    elif most is not None and value > most:
        wanted = f"{kind} of at most {most}"
    elif nonzero and value == 0:
        wanted = f"{kind} other than 0"
    else:
        return
    raise InputError(f"{name} must be {wanted}, not {value!r}.")


def check_choice(name: str, value: Any, choices: Collection[str | None]) -> None:
    """Raise `InputError` unless a parameter is one of `choices`."""
    if not isinstance(value, str | None) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_flag(name: str, value: Any) -> None:
    """Raise `InputError` unless a parameter is True or False."""
    import numpy as np  # The command's help imports this module, and needn't wait for it.

    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")


def check_jobs(n_jobs: Any) -> None:
    """Raise `InputError` unless this is a number of threads, as scikit-learn counts them."""
    if n_jobs is not None:
        check_number("n_jobs", n_jobs, whole=True, nonzero=True)


def check_path(name: str, value: Any) -> None:
    """Raise `InputError` unless an argument can name a file."""
    if not isinstance(value, str | os.PathLike):
        raise input_error(TypeError, f"{name} must be a file's path, not {value!r:.60}.")


def check_keywords(owner: str, kind: str, given: Iterable[str], known: Collection[str]) -> None:
    """Raise `InputError` for the first name that `owner` doesn't take, with the nearest one."""
    for name in given:
        if name not in known:
            message = f"{owner} has no {kind} {name!r}. {suggestion(name, known)}"
            raise input_error(TypeError, message)


def suggestion(name: str, known: Collection[str]) -> str:
    """A sentence with the nearest of the `known` names, or else with all of them."""
    close = difflib.get_close_matches(_OUR_NAMES.get(name, name), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from {', '.join(known)}."
