"""How every kernel is compiled and cached."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import extending, types

Function = TypeVar("Function", bound=Callable[..., Any])

# Lets sums be reordered, which they must be to vectorise, but keeps NaN and infinity meaningful.
REORDER_SUMS = {"reassoc", "contract", "nsz", "arcp"}

# An intrinsic is called without its first argument, which a type checker can't know.
intrinsic: Any = extending.intrinsic


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile with numba, without the GIL, and cache the result where a folder is writable."""
    options = {"nogil": True, "error_model": "numpy", **options}

    def compile_lazily(function: Function) -> Function:
        # numba names its cache files after the function and watches only the function's own
        # file. With this in the name, an edit to a callee in another file is noticed too.
        function.__qualname__ += "_" + _digest_of_imports(function.__module__)
        try:
            return cast(Function, numba.njit(cache=True, **options)(function))
        except RuntimeError:
            return cast(Function, numba.njit(**options)(function))

    return compile_lazily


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
    """Hash the source of the kernel modules that `module` imports from, directly or not."""
    homes = {str(getattr(value, "__module__", "")) for value in vars(sys.modules[module]).values()}
    digest = hashlib.sha256()
    for home in sorted(homes - {module}):
        if home.startswith("cflda.kernels."):
            digest.update(Path(str(sys.modules[home].__file__)).read_bytes())
            digest.update(_digest_of_imports(home).encode())
    return digest.hexdigest()[:8]
