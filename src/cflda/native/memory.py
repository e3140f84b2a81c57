"""Arrays laid out for vectors."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from cflda.native.jit import kernel
from cflda.native.lanes import Call, operation

CACHE_LINE = 64


@kernel()
def aligned_zeros(n_rows: int, n_columns: int) -> np.ndarray:
    """A float32 matrix that starts on a cache line, so that no vector straddles two."""
    size = n_rows * n_columns
    buffer = np.zeros(size + CACHE_LINE // 4, np.float32)
    skip = (-np.int64(buffer.ctypes.data) % CACHE_LINE) // 4
    return buffer[skip : skip + size].reshape(n_rows, n_columns)


@operation(lambda size: types.float32[::1], prefer_literal=True)
def on_stack(call: Call, size: Any) -> Any:
    """A constant number of floats, unset. Where each index is a constant, they become registers."""
    context, builder, kind = call.context, call.builder, call.signature.return_type
    n_floats = call.signature.args[0].literal_value
    data = cgutils.alloca_once(builder, ir.ArrayType(ir.FloatType(), n_floats))
    array, width = context.make_array(kind)(context, builder), context.get_constant(types.intp, 4)
    first = builder.bitcast(data, array.data.type)
    context.populate_array(
        array, data=first, shape=[size], strides=[width], itemsize=width, meminfo=None
    )
    return array._getvalue()
