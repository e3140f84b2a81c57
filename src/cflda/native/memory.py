"""Arrays laid out for vectors."""

import numpy as np

from cflda.native.jit import kernel

CACHE_LINE = 64


@kernel()
def aligned_zeros(n_rows: int, n_columns: int) -> np.ndarray:
    """A float32 matrix that starts on a cache line, so that no vector straddles two."""
    size = n_rows * n_columns
    buffer = np.zeros(size + CACHE_LINE // 4, np.float32)
    skip = (-np.int64(buffer.ctypes.data) % CACHE_LINE) // 4
    return buffer[skip : skip + size].reshape(n_rows, n_columns)
