"""Counter-based random numbers: a draw is a hash of a key and of its position.

With no state to share, a draw can't depend on threads or on the order of documents.
"""

from typing import Any

import numpy as np

from cflda.native.jit import inlined, kernel
from cflda.native.lanes import lane_numbers, to_float


@kernel()
def derive_key(key: Any, value: Any) -> Any:
    """A new 63-bit key from a key and an integer, by SplitMix64's finaliser."""
    mixed = np.uint64(key) + (np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(1))


@inlined()
def uniform(key: int, position: int, like: Any) -> Any:
    """Floats in (0, 1), as many as `like` has lanes, for `position` and the positions after it."""
    bits = (lane_numbers(like) + position) * 0x9E3779B9 + key
    bits = (bits ^ (bits >> 16) ^ (key >> 32)) * 0x7FEB352D
    bits = (bits ^ (bits >> 15)) * 0x846CA68B
    return (to_float(bits >> 9) + 0.5) * 2.0**-23
