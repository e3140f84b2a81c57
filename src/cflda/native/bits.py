"""Sets of positions, as bits in an array of uint64."""

from typing import Any

import numpy as np
from numba import types

from cflda.native.jit import inlined, intrinsic

# Unsigned indices spare numba's test for negative ones; mixed with signed, they'd become floats.
ONE, SHIFT, WITHIN_WORD = np.uint64(1), np.uint64(6), np.uint64(63)


@intrinsic
def count_ones(typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.uint64(types.uint64), generate


@intrinsic
def lowest_one(typing: Any, word: Any) -> Any:
    """The place of the lowest set bit, or 64 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.uint64(types.uint64), generate


@inlined()
def toggle(bits: np.ndarray, position: np.uint32) -> None:
    bits[np.uint64(position) >> SHIFT] ^= ONE << (position & WITHIN_WORD)


@inlined()
def contains(bits: np.ndarray, position: np.uint32) -> np.uint64:
    """1 or 0."""
    return (bits[np.uint64(position) >> SHIFT] >> (position & WITHIN_WORD)) & ONE


@inlined()
def rank(bits: np.ndarray, ones_before: np.ndarray, position: np.uint32) -> np.uint64:
    """How many members are below `position`, given how many are in the words before each word."""
    word = np.uint64(position) >> SHIFT
    return ones_before[word] + count_ones(bits[word] & ((ONE << (position & WITHIN_WORD)) - ONE))
