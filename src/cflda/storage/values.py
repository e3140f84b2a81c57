"""Estimators and all that they hold, to and from JSON values and named arrays."""

import math
import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator

from cflda.errors import InputError
from cflda.models.registry import RECIPES
from cflda.storage.archive import ARRAY_KINDS

# Estimators that occur only inside others, and their modules.
PARTS = {"DecisionStage": "cflda.models.decision_stage"}
FITTED_NAME = re.compile(r"[A-Za-z]\w*_", re.ASCII)
# Words in the state of NumPy's Mersenne Twister.
TWISTER_WORDS = 624


class UnknownNameError(ValueError):
    """The file names a thing that this release lacks, as a file from a later one would."""


def _homes() -> dict[str, str]:
    """The only classes that a file can ask for. No module's name ever comes from a file."""
    return {recipe.estimator: recipe.module for recipe in RECIPES.values()} | PARTS


def encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Describe `value` in JSON's types, and add its arrays to `arrays`."""

    def tagged(kind: str, **fields: Any) -> dict[str, Any]:
        return {"type": kind} | {name: encode(field, arrays) for name, field in fields.items()}

    def each(values: dict[str, Any]) -> dict[str, Any]:
        return {name: encode(item, arrays) for name, item in values.items()}

    match value:
        case np.generic() if value.dtype.kind in ARRAY_KINDS:
            return encode(value.item(), arrays)
        case float() if not math.isfinite(value):
            return tagged("float", value=str(value))
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [encode(item, arrays) for item in value]
        case tuple():
            return tagged("tuple", items=list(value))
        case dict() if all(isinstance(key, str) for key in value):
            return {"type": "dict", "items": each(value)}
        case csr_matrix():
            parts = {part: getattr(value, part) for part in ("data", "indices", "indptr")}
            return tagged("csr", shape=list(value.shape), **parts)
        case np.random.RandomState():
            state: Any = value.get_state(legacy=False)
            if state["bit_generator"] == "MT19937":
                gauss = state["gauss"] if state["has_gauss"] else None
                return tagged("random-state", **state["state"], gauss=gauss)
        case BaseEstimator() if _homes().get(type(value).__name__) == type(value).__module__:
            params = value.get_params(deep=False)
            params.pop("n_jobs", None)  # It belongs to the machine, and changes no result.
            fitted = {k: v for k, v in sorted(vars(value).items()) if FITTED_NAME.fullmatch(k)}
            return {
                "type": "estimator",
                "class": type(value).__name__,
                "params": each(params),
                "fitted": each(fitted),
            }
        case _ if hasattr(value, "__array__") and np.asarray(value).dtype.kind in ARRAY_KINDS:
            name = f"arrays/{len(arrays)}.npy"
            arrays[name] = np.asarray(value)
            return tagged("array", file=name)
    raise InputError(f"A model file can't hold this {type(value).__name__}.")


def decode(value: Any, read_array: Callable[[str], np.ndarray], n_jobs: int | None) -> Any:
    """Undo `encode`. Every estimator that takes `n_jobs` gets this one."""

    def inner(item: Any) -> Any:
        return decode(item, read_array, n_jobs)

    def each(values: dict[str, Any]) -> dict[str, Any]:
        return {name: inner(item) for name, item in values.items()}

    match value:
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [inner(item) for item in value]
        case {"type": "float", "value": "inf" | "-inf" | "nan" as text}:
            return float(text)
        case {"type": "tuple", "items": list(items)}:
            return tuple(inner(items))
        case {"type": "dict", "items": dict(items)}:
            return each(items)
        case {"type": "array", "file": str(name)}:
            return read_array(name)
        case {"type": "csr", "shape": [int(rows), int(columns)]}:
            parts = (inner(value.get(part)) for part in ("data", "indices", "indptr"))
            return _sparse((rows, columns), *parts)
        case {
            "type": "random-state",
            "key": key,
            "pos": int(pos),
            "gauss": None | float() as gauss,
        }:
            return _random_state(inner(key), pos, gauss)
        case {"type": "estimator", "class": str(name), "params": dict(), "fitted": dict()}:
            return _estimator(name, each(value["params"]), each(value["fitted"]), n_jobs)
    raise ValueError(f"its manifest holds {value!r:.60}")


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


def _estimator(
    name: str, params: dict[str, Any], fitted: dict[str, Any], n_jobs: int | None
) -> BaseEstimator:
    if name not in _homes():
        raise UnknownNameError(f"the estimator {name!r:.60}")
    # Starting from the defaults gives them to any parameter that is newer than the file.
    estimator = getattr(import_module(_homes()[name]), name)()
    known = estimator.get_params(deep=False)
    for param in sorted(params.keys() - known.keys()):
        raise UnknownNameError(f"{name}'s parameter {param!r:.60}")
    estimator.set_params(**params | ({"n_jobs": n_jobs} if "n_jobs" in known else {}))
    for attribute, value in fitted.items():
        if not FITTED_NAME.fullmatch(attribute) or hasattr(type(estimator), attribute):
            raise ValueError(f"{name} can't have the attribute {attribute!r:.60}")
        setattr(estimator, attribute, value)
    return estimator
