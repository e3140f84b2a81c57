"""How a part tells the model file what it has learned.

A part is a frozen dataclass, whose typed fields are the file's keys. A class with other attributes,
such as an estimator, has a dataclass `State`, a method `state()` and a class method `from_state()`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

Part = TypeVar("Part", bound=type)

# The only classes that a file can ask for. No module's name ever comes from a file.
KINDS: dict[str, type] = {}


def stored(kind: str) -> Callable[[Part], Part]:
    """Let model files hold this class, under a name that must never change."""

    def register(part: Part) -> Part:
        if kind in KINDS and KINDS[kind].__qualname__ != part.__qualname__:
            raise ValueError(f"{KINDS[kind].__qualname__} is stored as {kind!r} already.")
        KINDS[kind] = part
        return part

    return register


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
