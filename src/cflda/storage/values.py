"""Parts and all that they hold, to and from JSON values and named arrays."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import MISSING, fields
from importlib import import_module
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from scipy.sparse import csr_matrix

from cflda.errors import InputError
from cflda.models.registry import NAMED_MODELS
from cflda.state import KINDS, Dormant, current
from cflda.storage.archive import ARRAY_KINDS

# Words in the state of NumPy's Mersenne Twister.
TWISTER_WORDS = 624
_ESTIMATORS = {model.estimator: model.module for model in NAMED_MODELS.values()}


class UnknownNameError(ValueError):
    """The file names a thing that this release lacks, as a file from a later one would."""


class ValueWriter:
    """Describes values in JSON's types, and gathers their arrays."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self._parts: dict[int, tuple[int, Any]] = {}  # by id: a shared part is written once

    def encode(self, value: Any) -> Any:
        match value:
            case np.generic() if value.dtype.kind in ARRAY_KINDS:
                return self.encode(value.item())
            case float() if not math.isfinite(value):
                return self._tagged("float", value=str(value))
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self.encode(item) for item in value]
            case tuple():
                return self._tagged("tuple", items=list(value))
            case dict() if all(isinstance(key, str) for key in value):
                return {"type": "dict", "items": self._each(value)}
            case csr_matrix():
                parts = {part: getattr(value, part) for part in ("data", "indices", "indptr")}
                return self._tagged("csr", shape=list(value.shape), **parts)
            case np.random.RandomState():
                state: Any = value.get_state(legacy=False)
                if state["bit_generator"] == "MT19937":
                    gauss = state["gauss"] if state["has_gauss"] else None
                    return self._tagged("random-state", **state["state"], gauss=gauss)
            case type() if value in KINDS.values():
                return {"type": "class", "kind": _kind_of(value)}
            case _ if type(value) in KINDS.values() or isinstance(value, Dormant):
                return self._part(current(value))
            case _ if hasattr(value, "__array__") and np.asarray(value).dtype.kind in ARRAY_KINDS:
                name = f"arrays/{len(self.arrays)}.npy"
                self.arrays[name] = np.asarray(value)
                return self._tagged("array", file=name)
        raise InputError(f"A model file can't hold this {type(value).__name__}.")

    def _part(self, part: Any) -> dict[str, Any]:
        if id(part) in self._parts:
            return {"type": "same", "as": self._parts[id(part)][0]}
        if isinstance(part, Dormant):
            kind, values = part.kind, self._each(vars(part.state()))
        else:
            kind, state = _kind_of(type(part)), part.state() if hasattr(part, "State") else part
            values = self._each({field.name: getattr(state, field.name) for field in fields(state)})
        number, _ = self._parts[id(part)] = len(self._parts), part
        return {"type": "part", "kind": kind, "number": number, "state": values}

    def _tagged(self, kind: str, **values: Any) -> dict[str, Any]:
        return {"type": kind} | self._each(values)

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.encode(item) for name, item in values.items()}


class ValueReader:
    """Undoes `ValueWriter`, and holds each field of a part to its type.

    With a `guard`, estimators stay `Dormant`, and are later built and checked within it.
    """

    def __init__(
        self,
        read_array: Callable[[str], np.ndarray],
        guard: Callable[[], AbstractContextManager[None]] | None = None,
    ) -> None:
        self._read_array, self._guard = read_array, guard
        self._parts: dict[int, Any] = {}

    def decode(self, value: Any) -> Any:
        match value:
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self.decode(item) for item in value]
            case {"type": "float", "value": "inf" | "-inf" | "nan" as text}:
                return float(text)
            case {"type": "tuple", "items": list(items)}:
                return tuple(self.decode(items))
            case {"type": "dict", "items": dict(items)}:
                return self.each(items)
            case {"type": "array", "file": str(name)}:
                return self._read_array(name)
            case {"type": "csr", "shape": [int(rows), int(columns)]}:
                parts = (self.decode(value.get(part)) for part in ("data", "indices", "indptr"))
                return _sparse((rows, columns), *parts)
            case {"type": "random-state", "pos": int(pos), "gauss": None | float() as gauss}:
                return _random_state(self.decode(value.get("key")), pos, gauss)
            case {"type": "part", "kind": str(kind), "number": int(number), "state": dict(state)}:
                self._parts[number] = self._part(kind, state)
                return self._parts[number]
            case {"type": "class", "kind": str(kind)}:
                return find_kind(kind)
            case {"type": "same", "as": int(number)} if number in self._parts:
                return self._parts[number]
        raise ValueError(f"its manifest holds {value!r:.60}")

    def each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(item) for name, item in values.items()}

    def _part(self, kind: str, stored: dict[str, Any]) -> Any:
        if (guard := self._guard) is None or kind not in _ESTIMATORS:
            return self.build(find_kind(kind), self.each(stored))
        values = self.each(stored)

        def build() -> Any:
            with guard():
                estimator = self.build(find_kind(kind), values)
                estimator.check_sizes(values["n_words"], len(values["classes"]))
                return estimator

        return Dormant(kind, values, build)

    def build(self, kind: Any, values: dict[str, Any]) -> Any:
        """A part from its decoded fields. One with a default may be newer than the file."""
        schema = getattr(kind, "State", kind)
        hints, known = get_type_hints(schema), {field.name: field for field in fields(schema)}
        for name in sorted(values.keys() - known.keys()):
            raise UnknownNameError(f"{kind.__name__}'s field {name!r:.60}")
        for name, field in known.items():
            is_needed = field.default is field.default_factory is MISSING
            if not conforms(values[name], hints[name]) if name in values else is_needed:
                raise ValueError(f"{kind.__name__} has no valid {name}")
        if schema is kind:
            return kind(**values)
        check_parameters(kind, values.get("params", {}))
        return kind.from_state(schema(**values))


def can_hold(value: Any) -> bool:
    """Whether a file would give this value back."""
    encoder = ValueWriter()
    try:
        ValueReader(encoder.arrays.pop).decode(encoder.encode(value))
    except (ValueError, TypeError, NameError):
        return False
    return True


def _kind_of(part: type) -> str:
    return next(kind for kind, known in KINDS.items() if known is part)


def find_kind(kind: str) -> type:
    """The class that is stored as `kind`. An estimator's module brings in those of its parts."""
    if kind in _ESTIMATORS:
        import_module(_ESTIMATORS[kind])
    if kind not in KINDS:
        raise UnknownNameError(f"the part {kind!r:.60}")
    return KINDS[kind]


def check_parameters(estimator: Any, params: dict[str, Any]) -> None:
    """Raise for a parameter that this release's estimator lacks."""
    for name in sorted(params.keys() - set(estimator._get_param_names())):
        raise UnknownNameError(f"{estimator.__name__}'s parameter {name!r:.60}")


def conforms(value: Any, hint: Any) -> bool:
    """Whether a value has the type of an annotation."""
    origin, inner = get_origin(hint), get_args(hint)
    if origin is UnionType:
        return any(conforms(value, choice) for choice in inner)
    if origin in (list, tuple):
        return isinstance(value, origin) and all(conforms(item, inner[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(conforms(item, inner[1]) for item in value.values())
    if hint in (int, float):
        return type(value) in (int, hint)
    return hint is Any or isinstance(value, hint)


def _sparse(shape: tuple[int, int], data: Any, indices: Any, indptr: Any) -> csr_matrix:
    if not all(isinstance(part, np.ndarray) for part in (data, indices, indptr)):
        raise ValueError("a sparse matrix lacks one of its arrays")
    if indices.dtype.kind != "i" or indptr.dtype.kind != "i" or (indptr[1:] < indptr[:-1]).any():
        raise ValueError("a sparse matrix has wrong indices")
    matrix = csr_matrix((data, indices, indptr), shape=shape)
    matrix.check_format(full_check=True)
    return matrix


def _random_state(key: Any, position: int, gauss: float | None) -> np.random.RandomState:
    # NumPy takes any position, and would then read outside the key.
    if np.shape(key) != (TWISTER_WORDS,) or not 0 <= position <= TWISTER_WORDS:
        raise ValueError("a random state is malformed")
    random = np.random.RandomState(0)
    random.set_state(("MT19937", key, position, int(gauss is not None), gauss or 0.0))
    return random
