"""The n-gram view's excerpt and tokens for an ASCII text, where Python would take most time."""

import numpy as np

from cflda.features.excerpts import LONGEST_WORD
from cflda.features.ngram_keys import GAP
from cflda.native.jit import inlined, kernel

_UNDERSCORE, _NEW_LINE = ord("_"), ord("\n")


@kernel()
def ascii_codes(settings: tuple[bool, int, int, int], text: bytes) -> np.ndarray:
    """The words and signs of the text's start and of its passages, as `find_keys` takes them."""
    lowercase, start, n_passages, length = settings
    size = len(text)
    codes = np.empty(2 * min(size, start + n_passages * (length + LONGEST_WORD)), np.uint32)
    n = _split(text, 0, min(start, size), lowercase, codes, 0)
    count = min(-(-size // length), n_passages + 1) if length and size > start else 0
    for passage in range(1, count):  # as in `evenly_spaced`
        first, limit = passage * size // count, (passage + 1) * size // count
        first, stop = _word_start(text, first), _word_start(text, min(first + length, limit))
        if first >= start:
            n = _split(text, first, stop, lowercase, codes, n)
    return codes[:n]


@inlined()
def _split(text: bytes, at: int, end: int, lowercase: bool, codes: np.ndarray, n: int) -> int:
    """Write from `n` on, and return the next place. A word has underscores only within it."""
    while at < end:
        stop = ahead = at
        while ahead < end and (
            _is_alnum(text[ahead]) or (stop > at and text[ahead] == _UNDERSCORE)
        ):
            ahead += 1
            stop = stop if text[ahead - 1] == _UNDERSCORE else ahead
        is_space = 9 <= text[at] <= 13 or 28 <= text[at] <= 32
        if stop == at and not is_space and text[at] != _UNDERSCORE:
            stop += 1  # a sign
        for place in range(at, stop):
            codes[n] = text[place] + 32 * (lowercase and 65 <= text[place] <= 90)
            n += 1
        if stop > at:
            codes[n], n = GAP, n + 1
        at = max(ahead, at + 1)
    return n


@inlined()
def _word_start(text: bytes, at: int) -> int:
    for place in range(at, max(at - LONGEST_WORD, 0) if at < len(text) else at, -1):
        if text[place - 1] == GAP or text[place - 1] == _NEW_LINE:
            return place
    return at


@inlined()
def _is_alnum(code: int) -> bool:
    return 97 <= code <= 122 or 65 <= code <= 90 or 48 <= code <= 57
