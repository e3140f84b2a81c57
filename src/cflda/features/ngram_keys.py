"""Words and n-grams as 64-bit keys, and the table that gives each key its column."""

import numpy as np

from cflda.native.jit import inlined, kernel
from cflda.native.lanes import prefetch

GAP = 32  # follows each token
EMPTY = -1
NgramTables = tuple[int, int, np.ndarray, np.ndarray, np.ndarray, int]
_PRIME, _MIX = np.uint64(0x100000001B3), np.uint64(0x9E3779B97F4A7C15)
# The highest bit tells the two kinds apart, so that sorted keys have the words' first.
_OF_CHARACTERS, _SHIFT = np.uint64(1 << 63), np.uint64(32)


@kernel()
def find_keys(
    codes: np.ndarray, ends: np.ndarray, shortest: int, longest: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The keys of each token, each pair of tokens, and each run of characters within a token.

    `codes` holds code points, and document d ends at `ends[d]`. Returns the keys, the positions in
    `codes` of each one's first and last token, and where each document's keys start.
    """
    most = (longest - shortest + 2) * len(codes)
    keys, places = np.empty(most, np.uint64), np.empty((most, 2), np.int32)
    starts, n, at = np.zeros(len(ends) + 1, np.int64), 0, 0
    for d in range(len(ends)):
        previous, previous_at = np.uint64(0), -1
        while at < ends[d]:
            stop, word = at, np.uint64(1)
            while codes[stop] != GAP:
                word = (word ^ np.uint64(codes[stop])) * _PRIME
                stop += 1
            keys[n], places[n, 0], places[n, 1] = _mixed(word) & ~_OF_CHARACTERS, at, at
            n += 1
            if previous_at >= 0:
                keys[n] = _mixed(_mixed(previous) + word) & ~_OF_CHARACTERS
                places[n, 0], places[n, 1] = previous_at, at
                n += 1
            # A run may include the gap on either side, and so knows a word's start and end.
            for first in range(at - 1, stop + 2 - shortest if stop - at > 1 else at - 1):
                run = np.uint64(2)
                for last in range(first, min(first + longest, stop + 1)):
                    run = (run ^ np.uint64(codes[last] if last >= at else GAP)) * _PRIME
                    if last - first + 1 >= shortest:
                        keys[n], places[n, 0], places[n, 1] = _mixed(run) | _OF_CHARACTERS, at, at
                        n += 1
            previous, previous_at, at = word, at, stop + 1
        starts[d + 1] = n
    return keys[:n], places[:n], starts


@kernel()
def make_table(keys: np.ndarray) -> np.ndarray:
    """An open-addressed table of positions in `keys`, at most half full."""
    size = 4
    while size < 2 * len(keys):
        size *= 2
    table = np.full(size, EMPTY, np.int32)
    for column in range(len(keys)):
        table[_slot(table, keys, keys[column])] = column
    return table


@kernel()
def count_keys(
    found: np.ndarray, starts: np.ndarray, table: np.ndarray, keys: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The CSR arrays of the known keys' counts. A row's columns are in the order of the text."""
    counts, columns = np.empty(len(found)), np.empty(len(found), np.int32)
    ends, n = np.zeros(len(starts), np.int32), 0
    for d in range(len(starts) - 1):
        size = 4
        while size < 2 * (starts[d + 1] - starts[d]):
            size *= 2
        entries = np.full(size, EMPTY, np.int32)
        for key in found[starts[d] : starts[d + 1]]:  # so that the cache misses overlap
            prefetch(table, key & np.uint64(len(table) - 1))
        for key in found[starts[d] : starts[d + 1]]:
            prefetch(keys, table[key & np.uint64(len(table) - 1)])
        for key in found[starts[d] : starts[d + 1]]:
            column = table[_slot(table, keys, key)]
            if column != EMPTY:
                slot = np.int64(key & np.uint64(size - 1))
                while entries[slot] != EMPTY and columns[entries[slot]] != column:
                    slot = (slot + 1) & (size - 1)
                if entries[slot] == EMPTY:
                    entries[slot], columns[n], counts[n] = n, column, 0
                    n += 1
                counts[entries[slot]] += 1
        ends[d + 1] = n
    return counts[:n], columns[:n], ends


@kernel()
def word_keys(codes: np.ndarray, n_documents: int) -> tuple[np.ndarray, np.ndarray]:
    """Each token's key, and where each document's start.

    A 0 ends a token, 254 ends one if it has begun, and 255 ends a document.
    """
    keys, starts = np.empty(len(codes), np.uint64), np.zeros(n_documents + 1, np.int64)
    n, d, word, is_begun = 0, 0, np.uint64(1), False
    for code in codes:
        if code == 255:
            d += 1
            starts[d] = n
        elif code == 0 or (code == 254 and is_begun):
            keys[n], n, word, is_begun = _mixed(word), n + 1, np.uint64(1), False
        elif code != 254:
            word, is_begun = _mixed(word + np.uint64(code)), True
    return keys[:n].copy(), starts


@kernel()
def count_words(
    table: np.ndarray, keys: np.ndarray, codes: np.ndarray, n_documents: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The CSR arrays of the known words' counts, sorted, and each document's number of tokens."""
    found, starts = word_keys(codes, n_documents)
    counts, columns, ends = count_keys(found, starts, table, keys)
    for d in range(n_documents):
        own = slice(ends[d], ends[d + 1])
        both = np.sort((columns[own].astype(np.int64) << 32) + counts[own].astype(np.int64))
        for place, pair in enumerate(both):
            columns[ends[d] + place], counts[ends[d] + place] = pair >> 32, pair % 2**32
    return counts, columns, ends, (starts[1:] - starts[:-1]).astype(np.float64)


@kernel()
def scale_rows(
    counts: np.ndarray, columns: np.ndarray, ends: np.ndarray, rarity: np.ndarray, n_first: int
) -> None:
    """Turn counts into damped TF-IDF, of unit length before column `n_first` and from it."""
    for d in range(len(ends) - 1):
        first = rest = 0.0
        for entry in range(ends[d], ends[d + 1]):
            count = counts[entry]
            counts[entry] = value = (1 + np.log(count) if count > 1 else 1.0) * rarity[
                columns[entry]
            ]
            first += value * value * (columns[entry] < n_first)
            rest += value * value * (columns[entry] >= n_first)
        first, rest = 1 / np.sqrt(first), 1 / np.sqrt(rest)
        for entry in range(ends[d], ends[d + 1]):
            counts[entry] *= first if columns[entry] < n_first else rest


@kernel()
def ngram_row(codes: np.ndarray, tables: NgramTables) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One text's row of an n-gram view: its values, their columns, and where it ends."""
    shortest, longest, table, keys, rarity, n_of_words = tables
    found, _, starts = find_keys(codes, np.full(1, len(codes)), shortest, longest)
    values, columns, ends = count_keys(found, starts, table, keys)
    scale_rows(values, columns, ends, rarity, n_of_words)
    return values, columns, ends


@inlined()
def _mixed(key: np.uint64) -> np.uint64:
    key = (key ^ (key >> _SHIFT)) * _MIX
    return key ^ (key >> _SHIFT)


@inlined()
def _slot(table: np.ndarray, keys: np.ndarray, key: np.uint64) -> int:
    """Where the key is, or would go."""
    slot = int(np.int64(key & np.uint64(len(table) - 1)))
    while table[slot] != EMPTY and keys[table[slot]] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot
