"""How a part tells the model file what it has learned, and how its fields are checked.

A part is a frozen dataclass, whose typed fields are the file's keys.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields
from functools import cached_property
from importlib import import_module
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

__getattr__ = import_module("cflda.legacy.modules").old_names_of(__name__)

Part = TypeVar("Part", bound=type)

# The only classes that a file can ask for. No module's name ever comes from a file.
KINDS: dict[str, type] = {}
# Raise this when an older release would misread a new file, and go on reading every older one.
FORMAT_VERSION = 4
PICKLE_FORMAT = "_cflda_pickle"  # the attribute in which a pickle says its format


class UnknownNameError(ValueError):
    """The file names a thing that this release lacks, as a file from a later one would."""


def stored(kind: str) -> Callable[[Part], Part]:
    """A decorator that lets model files hold a frozen dataclass, under a name that never changes.

    Its typed fields are what a file keeps: numbers, strings, arrays, sparse matrices, other such
    parts, and lists and dicts of them. Import the class's module before loading such a file.
    """

    def register(part: Part) -> Part:
        if kind in KINDS and KINDS[kind].__qualname__ != part.__qualname__:
            raise ValueError(f"{KINDS[kind].__qualname__} is stored as {kind!r} already.")
        KINDS[kind] = part
        return part

    return register


class Uncached:
    """A pickle leaves out what cached properties have set up."""

    def __getstate__(self) -> Any:
        kind, state = type(self), super().__getstate__()
        if not isinstance(state, dict):
            return state
        return {
            n: v for n, v in state.items() if not isinstance(getattr(kind, n, 0), cached_property)
        }


class Upgradable(Uncached):
    """A pickle says its format, and `legacy/` converts that of an earlier release."""

    def __getstate__(self) -> Any:
        return (super().__getstate__() or {}) | {PICKLE_FORMAT: FORMAT_VERSION}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        if (version := attributes.pop(PICKLE_FORMAT, None)) != FORMAT_VERSION:
            upgraded = import_module("cflda.legacy.pickles").upgraded
            attributes = upgraded(type(self), attributes, version)
        vars(self).update(attributes)


def checked_fields(schema: Any, values: dict[str, Any]) -> dict[str, Any]:
    """The values, if they fit a dataclass. A field with a default may be newer than the file."""
    hints, known = get_type_hints(schema), {field.name: field for field in fields(schema)}
    for name in sorted(values.keys() - known.keys()):
        raise UnknownNameError(f"{schema.__name__}'s field {name!r:.60}")
    for name, field in known.items():
        is_needed = field.default is field.default_factory is MISSING
        if not conforms(values[name], hints[name]) if name in values else is_needed:
            raise ValueError(f"{schema.__name__} has no valid {name}")
    return values


def conforms(value: Any, hint: Any) -> bool:
    """Whether a value has the type of an annotation."""
    origin, inner = get_origin(hint), get_args(hint)
    if origin is UnionType:
        return any(conforms(value, choice) for choice in inner)
    if origin in (list, tuple):
        if isinstance(value, origin) and set(map(type, value)) == {inner[0]}:
            return True  # quickly, for a vocabulary
        return isinstance(value, origin) and all(conforms(item, inner[0]) for item in value)
    if origin in (dict, Mapping):
        return isinstance(value, dict) and all(conforms(item, inner[1]) for item in value.values())
    if hint in (int, float):
        return type(value) in (int, hint)
    return hint is Any or isinstance(value, hint)


def check_names(name: str, names: Sequence[str]) -> None:
    """Raise `ValueError` unless there are some, and they are distinct."""
    if not names or len(set(names)) < len(names):
        raise ValueError(f"its {name} must be distinct names")


def check_array(
    name: str,
    array: Any,
    shape: tuple[int, ...],
    dtype: type,
    within: tuple[float, float] = (-np.inf, np.inf),
) -> None:
    """Raise `ValueError` unless a stored array is finite, and has this shape, type and range."""
    if not isinstance(array, np.ndarray) or array.shape != shape or array.dtype != dtype:
        raise ValueError(f"{name} is not an array of {np.dtype(dtype)} with shape {shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} is not finite")
    if array.size and not within[0] <= array.min() <= array.max() <= within[1]:
        raise ValueError(f"{name} is out of range")


def check_sparse(
    name: str, matrix: Any, shape: tuple[int, int], within: tuple[float, float] = (-1e30, 1e30)
) -> None:
    """Raise `ValueError` unless a stored CSR matrix has this shape, and finite float32 values."""
    if matrix.shape != shape:
        raise ValueError(f"{name} is not a sparse matrix with shape {shape}")
    check_array(name, matrix.data, (matrix.nnz,), np.float32, within)
