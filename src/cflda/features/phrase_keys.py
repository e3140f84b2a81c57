"""Kernels that turn texts into the keys of their words and of their runs of words.

Models keep some of these keys, so the arithmetic must never change.
"""

import numpy as np

from cflda.native.jit import inlined, kernel

END = 255  # follows each text, and is in no UTF-8
PRIME = np.uint64(0x9E3779B97F4A7C15)
DIGITS_OF_A_NUMBER = 4  # if they are half of a word, it numbers a ticket or an order, or is a year
_SHIFT = np.uint64(32)


@kernel()
def split_words(codes: np.ndarray, n_texts: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's key, where each text's start, and a key of each text's letters and digits.

    `codes` is lower-case UTF-8. Long numbers are no words, unless they are most of a text.
    """
    words, starts = np.empty(len(codes) // 2 + 1, np.uint64), np.zeros(n_texts + 1, np.int64)
    letters, n, begin = np.zeros(n_texts, np.uint64), 0, 0
    for text in range(n_texts):
        for keeps_numbers in (False, True):
            n, n_numbers, at = starts[text], 0, begin
            word, all_letters = np.uint64(0), np.uint64(0)
            digits, length = 0, 0
            while at == begin or codes[at - 1] != END:
                code = codes[at]
                is_digit = 48 <= code <= 57
                if is_digit or 97 <= code <= 122 or 128 <= code < END:
                    word = _with(word, code)
                    all_letters = _with(all_letters, code)
                    digits, length = digits + is_digit, length + 1
                elif word:
                    is_number = digits >= DIGITS_OF_A_NUMBER and 2 * digits >= length
                    if is_number and not keeps_numbers:
                        n_numbers += 1
                    else:
                        words[n], n = word, n + 1
                    word, digits, length = np.uint64(0), 0, 0
                at += 1
            if n_numbers <= n - starts[text]:
                break
        starts[text + 1], letters[text], begin = n, all_letters, at
    return words[:n].copy(), starts, letters


@kernel()
def run_keys(words: np.ndarray, starts: np.ndarray, length: int) -> tuple[np.ndarray, ...]:
    """For each run of so many words: its key, its first word's place, and its text."""
    keys = np.empty(len(words), np.uint64)
    places, texts, n = np.empty(len(words), np.int64), np.empty(len(words), np.int32), 0
    leaving = np.uint64(1)
    for _ in range(length):
        leaving *= PRIME
    for text in range(len(starts) - 1):
        key = np.uint64(0)
        for at in range(starts[text], starts[text + 1]):
            key = key * PRIME + words[at]
            if at - length >= starts[text]:
                key -= leaving * words[at - length]
            if at - length + 1 >= starts[text]:
                keys[n], places[n], texts[n] = key, at - length + 1, text
                n += 1
    return keys[:n], places[:n], texts[:n]


@kernel()
def whole_keys(words: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each text's key as one run. An empty text has 0."""
    keys = np.zeros(len(starts) - 1, np.uint64)
    for text in range(len(keys)):
        for word in words[starts[text] : starts[text + 1]]:
            keys[text] = keys[text] * PRIME + word
    return keys


@kernel()
def first_places(keys: np.ndarray) -> np.ndarray:
    """For each key, the place where it first occurs."""
    size = 4
    while size < 2 * len(keys):
        size *= 2
    table, first = np.full(size, -1, np.int32), np.empty(len(keys), np.int32)
    for place, key in enumerate(keys):
        slot = np.int64(key & np.uint64(size - 1))
        while table[slot] >= 0 and keys[table[slot]] != key:
            slot = (slot + 1) & (size - 1)
        if table[slot] < 0:
            table[slot] = place
        first[place] = table[slot]
    return first


@inlined()
def _with(key: np.uint64, code: np.uint8) -> np.uint64:
    key = (key + np.uint64(code)) * PRIME
    return key ^ (key >> _SHIFT)
