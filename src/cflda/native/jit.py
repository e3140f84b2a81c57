"""How every kernel is compiled and cached."""

import hashlib
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from functools import cache, partial
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import extending, types
from numba.core.caching import CompileResultCacheImpl, FunctionCache, IndexDataCacheFile

Function = TypeVar("Function", bound=Callable[..., Any])

# Lets sums be reordered, which they must be to vectorise, but keeps NaN and infinity meaningful.
REORDER_SUMS = {"reassoc", "contract", "nsz", "arcp"}

# An intrinsic is called without its first argument, which a type checker can't know.
intrinsic: Any = extending.intrinsic

# Parsing every kernel's source would add a twentieth of a second to each start.
_IMPORT = re.compile(r"^(?:from (\S+) )?import (\([^)]*\)|.*)", re.MULTILINE)

# NUMBA_CACHE_DIR, the source's `__pycache__` and the user's cache folder, in numba's order.
_FOLDERS: Any = CompileResultCacheImpl._locator_classes[:3]
_NAMED, _IN_TREE, _ = _FOLDERS


class _Unwritable(_IN_TREE):  # type: ignore[misc, valid-type]
    """The last resort, without which numba would read no cache where it can write none."""

    def ensure_cache_path(self) -> None:
        pass


class _Places(CompileResultCacheImpl):
    _locator_classes = [*_FOLDERS, _Unwritable]  # noqa: RUF012


class _ForgivingCache(FunctionCache):
    """Also reads the folders that can't be written. A damaged or full one only costs compiling."""

    _impl_class = _Places

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for reader in (*self._read_only(), self):
            try:
                if found := FunctionCache.load_overload(reader, sig, target_context):
                    return found
            except Exception:  # unpickling damaged bytes can raise anything
                with suppress(OSError):
                    reader.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            try:
                super().save_overload(sig, data)
            except OSError:
                _say_unsaved()

    def _read_only(self) -> Iterator[FunctionCache]:
        """This cache in each folder that numba passed over for one that it can write."""
        own, function = self._impl.locator, self._py_func
        for kind in _FOLDERS:
            if kind is type(own):
                return
            if kind is not _NAMED or os.environ.get("NUMBA_CACHE_DIR"):
                folder = kind(function, function.__code__.co_filename).get_cache_path()
                reader, name = copy(self), self._impl.filename_base
                reader._cache_file = IndexDataCacheFile(folder, name, own.get_source_stamp())
                yield reader


@cache
def _say_unsaved() -> None:
    logging.getLogger("cflda").warning(
        "Compiled code can't be saved, so every run compiles it again. Set NUMBA_CACHE_DIR to a "
        "folder that can be written, or that an earlier run on this kind of processor has filled."
    )


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, without the GIL, and cache the result."""
    options = {"nogil": True, "error_model": "numpy", **options}

    def compile_lazily(function: Function) -> Function:
        # numba names its cache files after the function and watches only the function's own
        # file. With this in the name, an edit to a callee or a constant elsewhere is noticed too.
        function.__qualname__ += "_" + _digest_of_imports(function.__module__)
        dispatcher = numba.njit(**options)(function)
        with suppress(RuntimeError):  # the source is in no file
            dispatcher._cache = _ForgivingCache(function)
        return cast(Function, dispatcher)

    return compile_lazily


def bound(function: Callable[..., Any], tables: Any, example: tuple[Any, ...]) -> Any:
    """A kernel with its first argument fixed, for others of exactly the `example`'s types.

    It skips numba's search for the compiled version, which takes longer than tagging a short text.
    """
    signature = tuple(map(numba.typeof, (tables, *example)))
    return partial(function.compile(signature), tables)  # type: ignore[attr-defined]


def inlined(*, always: bool = True) -> Callable[[Function], Function]:
    """Compile a step of other kernels into each of them. Python can't call it.

    It neither allocates nor counts references, which would cost more than a draw does. A long
    step isn't `always` inlined: it keeps the registers to itself.
    """
    options: Any = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(forceinline=always, error_model="numpy", **options)


@intrinsic
def keep_loops_rolled(_: Any) -> Any:
    """Don't unroll the calling function's loops. Short ones lose more by it than they gain.

    A step is optimised by itself and again in its kernel, so both must ask.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.function.attributes.add("optsize")

    return types.void(), emit


@cache
def _digest_of_imports(module: str) -> str:
    """Hash the source of the package's modules that `module` imports, directly or not."""
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _imports(name)
    return hashlib.sha256("".join(map(_source, sorted(found))).encode()).hexdigest()[:8]


def _imports(module: str) -> Iterator[str]:
    package = module.partition(".")[0]
    for home, members in _IMPORT.findall(_source(module)):
        home = home and resolve_name(home, sys.modules[module].__package__)
        for member in re.findall(r"[\w.]+", members):
            name = f"{home}.{member}" if home else member
            name = name if name in sys.modules else home
            if name.partition(".")[0] == package:
                yield name


@cache
def _source(module: str) -> str:
    return Path(str(sys.modules[module].__file__)).read_text("utf-8")
