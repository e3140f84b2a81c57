"""How a part tells the model file what it has learned.

A part is a frozen dataclass, whose typed fields are the file's keys. A class with other attributes,
such as an estimator, has a dataclass `State`, a method `state()` and a class method `from_state()`.
"""

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

Part = TypeVar("Part", bound=type)

# The only classes that a file can ask for. No module's name ever comes from a file.
KINDS: dict[str, type] = {}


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


class Dormant:
    """An estimator from a file. It is built when more than its state is asked of it.

    Building it imports scikit-learn, which takes longer than all else before the first answer.
    """

    def __init__(self, kind: str, fields: dict[str, Any], build: Callable[[], Any]) -> None:
        self.kind, self._fields, self._build = kind, fields, build
        self.n_jobs: int | None = None

    def state(self) -> Any:
        return SimpleNamespace(**self._fields)

    @cached_property
    def built(self) -> Any:
        return self._build().set_params(n_jobs=self.n_jobs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "built":
            raise AttributeError(name)
        return getattr(self.built, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return awake, (self.built,)


def awake(estimator: Any) -> Any:
    """The real estimator."""
    return estimator.built if isinstance(estimator, Dormant) else estimator


def current(estimator: Any) -> Any:
    """The real estimator if it has been built, for it may have been changed since."""
    return vars(estimator).get("built", estimator) if isinstance(estimator, Dormant) else estimator


def state_of(estimator: Any, kind: str | None, n_words: int, n_labels: int) -> Any:
    """An estimator's state. Raises `ValueError` unless it has these sizes, and any given kind."""
    is_dormant = isinstance(estimator, Dormant)
    found = estimator.kind if is_dormant else type(estimator).__name__
    if kind not in (None, found) or not (is_dormant or hasattr(estimator, "check_sizes")):
        raise ValueError(f"its {kind or 'model'} is missing")
    if not is_dormant:
        estimator.check_sizes(n_words, n_labels)
    state = estimator.state()
    if state.n_words != n_words:
        raise ValueError("its vocabulary doesn't fit its model")
    if len(state.classes) != n_labels:
        raise ValueError("its labels don't fit its model")
    return state


def upgrade(kind: type, attributes: dict[str, Any]) -> dict[str, Any]:
    """Today's attributes, for those of an earlier release's pickle."""
    return import_module("cflda.legacy.pickles").upgraded(kind, attributes)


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
