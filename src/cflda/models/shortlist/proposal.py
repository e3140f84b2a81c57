"""Proposing labels from sparse tables. A document costs what its words' rows hold."""

import numpy as np

from cflda.native.jit import inlined, kernel

Table = tuple[np.ndarray, np.ndarray, np.ndarray]  # a CSR matrix's indptr, indices and data
TOPIC, NAME, COMPANY, PROPOSED = range(4)


@kernel()
def propose(
    documents: Table,
    start: int,
    stop: int,
    tables: tuple[Table, Table, Table],
    mix: np.ndarray,
    n_leaders: int,
    commonest: np.ndarray,
    further: np.ndarray,
    labels: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Write each document's best `labels`, and their three `scores`.

    A label's TOPIC score is the mean over the words of its share of each, its NAME score how much
    of its name the words cover, and its COMPANY score how often it goes with the `n_leaders` best.
    Its row of `further` labels is on the list in any case, and the `commonest` fill a short list.
    """
    starts, words, counts = documents
    n_labels, size = len(tables[COMPANY][0]) - 1, labels.shape[1]
    sums, is_met = np.zeros((n_labels, 4), np.float32), np.zeros(n_labels, np.bool_)
    met, merits = np.empty(n_labels + 1, np.int32), np.empty(n_labels, np.float32)
    best, heap = np.empty(size, np.int32), np.empty(size, np.float32)
    for d in range(start, stop):
        n_met, length = 0, counts[starts[d] : starts[d + 1]].sum()
        for entry in range(starts[d], starts[d + 1]):
            amount = counts[entry] / np.sqrt(length)
            n_met = _add(tables[TOPIC], words[entry], amount, sums, TOPIC, is_met, met, n_met)
            n_met = _add(tables[NAME], words[entry], 1.0, sums, NAME, is_met, met, n_met)
        n_best = _select(sums, mix, met, n_met, merits, best[:n_leaders], heap)
        for leader in range(n_best):
            n_met = _add(
                tables[COMPANY], best[leader], heap[leader], sums, COMPANY, is_met, met, n_met
            )
        for label in further[d]:
            sums[label, PROPOSED], met[n_met] = 1e30, label
            n_met += not is_met[label]
            is_met[label] = True
        filler = 0
        while n_met < size:
            label = commonest[filler] if filler < len(commonest) else filler - len(commonest)
            met[n_met], filler = label, filler + 1
            n_met += not is_met[label]
            is_met[label] = True
        _select(sums, mix, met, n_met, merits, best, heap)
        labels[d] = np.sort(best)
        for place in range(size):
            for kind in range(3):
                scores[kind, d, place] = sums[labels[d, place], kind]
        for label in met[:n_met]:
            is_met[label] = False
            for kind in range(4):
                sums[label, kind] = 0


@kernel()
def largest_in_rows(table: Table, most: int) -> np.ndarray:
    """Mark the `most` largest entries of each row. Of equal ones, the earlier."""
    starts, _, values = table
    kept = np.ones(len(values), np.bool_)
    for row in range(len(starts) - 1):
        if starts[row + 1] - starts[row] > most:
            order = np.argsort(-values[starts[row] : starts[row + 1]], kind="mergesort")
            kept[starts[row] + order[most:]] = False
    return kept


@inlined()
def _add(
    table: Table,
    row: int,
    amount: float,
    sums: np.ndarray,
    kind: int,
    is_met: np.ndarray,
    met: np.ndarray,
    n_met: int,
) -> int:
    starts, labels, values = table
    for cell in range(np.uintp(starts[row]), np.uintp(starts[row + 1])):
        label = np.uintp(labels[cell])
        sums[label, kind] += np.float32(amount) * values[cell]
        met[n_met] = label  # and stays only if it is new: a branch here would often be missed
        n_met += not is_met[label]
        is_met[label] = True
    return n_met


@inlined(always=False)
def _select(
    sums: np.ndarray,
    mix: np.ndarray,
    met: np.ndarray,
    n_met: int,
    merits: np.ndarray,
    best: np.ndarray,
    heap: np.ndarray,
) -> int:
    """Put the labels of most merit in `best`, as a heap whose merits are in `heap`."""
    for i in range(n_met):
        label = np.uintp(met[i])
        name = min(sums[label, NAME], np.float32(1))
        merits[i] = mix[TOPIC] * sums[label, TOPIC] + mix[NAME] * name * name * name
        merits[i] += mix[COMPANY] * sums[label, COMPANY] + sums[label, PROPOSED]
    size = min(len(best), n_met)
    for at in range(size):
        heap[at] = -np.inf
    for i in range(n_met):
        merit = merits[i] if merits[i] > 0 else np.float32(0)  # also where it is no number
        if merit <= heap[0]:
            continue
        parent, child = 0, 1
        while child < size:
            if child + 1 < size and heap[child + 1] < heap[child]:
                child += 1
            if heap[child] >= merit:
                break
            heap[parent], best[parent] = heap[child], best[child]
            parent, child = child, 2 * child + 1
        heap[parent], best[parent] = merit, met[i]
    return size
