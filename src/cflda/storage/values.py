"""Parts and all that they hold, to and from JSON values and named arrays."""

import math
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from cflda.errors import InputError
from cflda.features.tokenizer import Tokenizer
from cflda.state import KINDS, UnknownNameError, checked_fields
from cflda.storage.archive import ARRAY_KINDS

# Words in the state of NumPy's Mersenne Twister.
TWISTER_WORDS = 624


class ValueWriter:
    """Describes values in JSON's types, and gathers their arrays.

    For a pickle, it is given a list in which to leave the user's code.
    """

    def __init__(self, code: list[Any] | None = None) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self._code = code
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
                return value if _is_strings(value) else [self.encode(item) for item in value]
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
            case type() if self._stores(value):
                return {"type": "class", "kind": _kind_of(value)}
            case _ if self._stores(type(value)):
                return self._part(value)
            case Tokenizer() if self._code is None:
                return self._part(_plain_tokenizer(value))
            case _ if hasattr(value, "__array__") and np.asarray(value).dtype.kind in ARRAY_KINDS:
                name = f"arrays/{len(self.arrays)}.npy"
                self.arrays[name] = np.asarray(value)
                return self._tagged("array", file=name)
        if self._code is None:
            raise InputError(f"A model file can't hold this {type(value).__name__}.")
        self._code.append(value)
        return {"type": "code", "number": len(self._code) - 1}

    def _stores(self, part: type) -> bool:
        """A pickle keeps a user's parts as they are, since that imports their modules."""
        is_ours = part.__module__.startswith("cflda.")
        return part in KINDS.values() and (is_ours or self._code is None)

    def _part(self, part: Any) -> dict[str, Any]:
        if id(part) in self._parts:
            return {"type": "same", "as": self._parts[id(part)][0]}
        kind = _kind_of(type(part))
        values = self._each({field.name: getattr(part, field.name) for field in fields(part)})
        number, _ = self._parts[id(part)] = len(self._parts), part
        return {"type": "part", "kind": kind, "number": number, "state": values}

    def _tagged(self, kind: str, **values: Any) -> dict[str, Any]:
        return {"type": kind} | self._each(values)

    def _each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.encode(item) for name, item in values.items()}


class ValueReader:
    """Undoes `ValueWriter`, and holds each field of a part to its type."""

    def __init__(self, read_array: Callable[[str], np.ndarray], code: Sequence[Any] = ()) -> None:
        self._read_array, self._code = read_array, code
        self.parts: dict[int, Any] = {}  # by number: all that were read

    def decode(self, value: Any) -> Any:
        match value:
            case None | bool() | int() | float() | str():
                return value
            case list():
                return value if _is_strings(value) else [self.decode(item) for item in value]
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
                self.parts[number] = self.build(kind, self.each(state))
                return self.parts[number]
            case {"type": "class", "kind": str(kind)}:
                return find_kind(kind)
            case {"type": "code", "number": int(number)} if number in range(len(self._code)):
                return self._code[number]
            case {"type": "same", "as": int(number)} if number in self.parts:
                return self.parts[number]
        raise ValueError(f"its manifest holds {value!r:.60}")

    def each(self, values: dict[str, Any]) -> dict[str, Any]:
        return {name: self.decode(item) for name, item in values.items()}

    def build(self, kind: str, values: dict[str, Any]) -> Any:
        """A part from its decoded fields."""
        part = find_kind(kind)
        return part(**checked_fields(part, values))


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
    """The class that is stored as `kind`."""
    if kind not in KINDS:
        raise UnknownNameError(f"the part {kind!r:.60}")
    return KINDS[kind]


def _is_strings(values: list[Any]) -> bool:
    """A vocabulary is too long to be taken a word at a time."""
    return set(map(type, values)) == {str}


def _plain_tokenizer(tokenizer: Tokenizer) -> Tokenizer:
    if not Tokenizer.is_plain(tokenizer):
        raise InputError(
            f"A model file holds no code, so it can't keep how {type(tokenizer).__name__} splits "
            "text. Pickle the tagger, or change the texts before they reach it."
        )
    return tokenizer.without_code()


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
