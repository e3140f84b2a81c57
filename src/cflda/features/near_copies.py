"""Finding texts that repeat or quote each other, in time that grows with the number of words.

Short texts are sought whole within slightly longer ones. Longer texts are linked by the runs of
eight words that they share. What many texts have, such as a footer, is taken out first.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, triu

from cflda.features.phrase_keys import first_places
from cflda.features.phrases import Wording, is_among, read_wording

RUN = 8  # words
MOST_SHARING = 20  # a run that more texts have is a formula, and links none of them
LEAST_SHARE, FEWEST_RUNS = 0.1, 5  # of the shorter text's runs, for a link
COPY_SHARE = 0.9  # of the shorter text's runs, for a copy
MOST_ADDED = 25  # words that a copy may add, as a one-line reply does
LONGEST_SOUGHT = 32  # words, of a text that is sought whole
# A text of fewer words is within others by chance, unless they quote it or add a number to it.
FEWEST_UNMISTAKABLE, MOST_BESIDE_A_NUMBER = 8, 5
SKETCHED_RUNS, FEWEST_SKETCH_HITS = 4, 2  # of each longer text

_TEXTS_AT_ONCE, _WORDS_FOR_FORMULAS = 10_000, 2_000_000
_LARGEST_KEY = np.iinfo(np.uint64).max
_WORDS_IN_FULL = 20_000_000  # beyond so many, a fixed share of the runs stands for all
_REPLY, _LONGEST_SUBJECT = re.compile(r"^(?:(?:re|fwd?|aw|wg|sv|vs|tr): *)+", re.IGNORECASE), 300
_DIGIT = re.compile(r"\d")


class Links(NamedTuple):
    """Pairs of texts, by their positions."""

    first: np.ndarray
    second: np.ndarray
    share: np.ndarray  # of the shorter that is in the longer
    is_copy: np.ndarray  # whether the longer says next to nothing more

    @classmethod
    def whole(cls, first: np.ndarray, second: np.ndarray) -> "Links":
        return cls(first, second, np.ones(len(first)), np.ones(len(first), bool))

    @classmethod
    def join(cls, parts: Sequence["Links"]) -> "Links":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, is_kept: np.ndarray) -> "Links":
        return Links(*(values[is_kept] for values in self))

    def shorter_first(self, lengths: np.ndarray) -> "Links":
        """Without any from a text to itself, and each from the shorter, or else the earlier."""
        earlier, later = np.minimum(self.first, self.second), np.maximum(self.first, self.second)
        first = np.where(lengths[earlier] <= lengths[later], earlier, later)
        return self._replace(first=first, second=earlier + later - first).where(earlier != later)


class Likeness(NamedTuple):
    """What `compare_texts` finds."""

    same_as: np.ndarray  # by text: the first one with the same letters
    links: Links  # among those first ones
    sketch: np.ndarray  # sorted keys, by which `resembles` knows these texts' near-copies


def compare_texts(texts: Sequence[str]) -> Likeness:
    """Find all that repeat or quote each other."""
    starts = range(0, max(len(texts), 1), _TEXTS_AT_ONCE)
    read = [read_wording(texts[start : start + _TEXTS_AT_ONCE]) for start in starts]
    letters = np.concatenate([keys for _, keys in read])
    same_as = _first_with_each(letters)
    is_first = np.split(same_as == np.arange(len(texts)), starts[1:])
    blocks = [wording.of_texts(kept) for (wording, _), kept in zip(read, is_first, strict=True)]
    del read
    lengths = np.concatenate([block.lengths for block in blocks])

    links, short_keys = _holding_whole(blocks, texts)
    if len(formulas := _formulas(blocks, len(np.unique(same_as)))):
        blocks = [_without(formulas, block) for block in blocks]
        more_links, more_keys = _holding_whole(blocks, texts)
        links, short_keys = links + more_links, np.r_[short_keys, more_keys]
    stride = 1 + int(lengths.sum()) // _WORDS_IN_FULL
    run_keys, run_texts = _sampled_runs(blocks, stride)
    own_lengths = np.concatenate([block.lengths for block in blocks])
    links += [_sharing_runs(run_keys, run_texts, own_lengths, stride), _replies(texts, same_as)]

    sketched = _sketched_runs(run_keys, run_texts, own_lengths)
    sketch = np.unique(np.concatenate([letters[letters > 0], short_keys, sketched]))
    return Likeness(same_as, Links.join(links).shorter_first(lengths), sketch)


def resembles(sketch: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """Which texts repeat one of those that gave the sketch, or quote a good part of it."""
    wording, letters = read_wording(texts)
    found = is_among(letters, sketch)
    for _, holders in _held_whole(wording, texts, sketch):
        found[holders] = True
    runs = wording.runs(RUN)
    hits = np.bincount(runs.texts[is_among(runs.keys, sketch)], minlength=len(texts))
    return found | (hits >= FEWEST_SKETCH_HITS)


def _first_with_each(keys: np.ndarray) -> np.ndarray:
    """For each text, the first with its key. Empty texts are no copies."""
    return np.where(keys > 0, first_places(keys), np.arange(len(keys)))


def _sampled_runs(blocks: list[Wording], stride: int) -> tuple[np.ndarray, np.ndarray]:
    """The keys of one in so many runs, chosen alike in every text, and their texts."""
    keys, texts = [], []
    for number, block in enumerate(blocks):
        runs = block.runs(RUN)
        runs = runs.where(runs.keys <= _LARGEST_KEY // stride) if stride > 1 else runs
        keys.append(runs.keys)
        texts.append(number * _TEXTS_AT_ONCE + runs.texts)
    return np.concatenate(keys), np.concatenate(texts)


def _repeated_runs(keys: np.ndarray, texts: np.ndarray, n_texts: int) -> tuple[Any, np.ndarray]:
    """Texts × the runs that occur more than once, as 0 and 1, and those runs' keys."""
    first = first_places(keys)
    is_repeated = np.bincount(first, minlength=len(keys)) > 1
    places = np.flatnonzero(is_repeated[first])
    columns = (is_repeated.cumsum() - 1)[first[places]]
    entries = np.ones(len(places), np.int32), (texts[places], columns)
    return csr_matrix(entries, (n_texts, is_repeated.sum())).sign(), keys[is_repeated]


def _formulas(blocks: list[Wording], n_distinct: int) -> np.ndarray:
    """The sorted keys of the runs that many texts have, or most of a few."""
    every = 1 + sum(len(block.words) for block in blocks) // _WORDS_FOR_FORMULAS
    sample = [block.of_texts(np.arange(len(block.lengths)) % every == 0) for block in blocks]
    runs, keys = _repeated_runs(*_sampled_runs(sample, 1), len(blocks) * _TEXTS_AT_ONCE)
    return np.sort(keys[runs.getnnz(axis=0) > min(MOST_SHARING, max(n_distinct // 2, 3))])


def _without(formulas: np.ndarray, wording: Wording) -> Wording:
    keys, places, _ = wording.runs(RUN)
    is_own = np.ones(len(wording.words), bool)
    is_own[places[is_among(keys, formulas), None] + np.arange(RUN)] = False
    # A text that is all formula is what the others quote.
    is_own |= np.repeat(wording.keeping(is_own).lengths == 0, wording.lengths)
    return wording.keeping(is_own)


def _holding_whole(blocks: list[Wording], texts: Sequence[str]) -> tuple[list[Links], np.ndarray]:
    """Links to the texts that hold another whole, and the keys of the short texts."""
    keys = np.concatenate([block.whole_keys() for block in blocks])
    lengths = np.concatenate([block.lengths for block in blocks])
    rows, alike = np.arange(len(keys)), _first_with_each(keys)
    sought = rows[(alike == rows) & (lengths > 0) & (lengths <= LONGEST_SOUGHT)]
    sought, links = sought[np.argsort(keys[sought])], [Links.whole(alike, rows)]
    for start, block in zip(range(0, len(texts), _TEXTS_AT_ONCE), blocks, strict=False):
        short = block.of_texts(block.lengths <= LONGEST_SOUGHT + MOST_ADDED)
        found = _held_whole(short, texts[start : start + _TEXTS_AT_ONCE], keys[sought])
        links += [Links.whole(sought[places], start + holders) for places, holders in found]
    return links, keys[sought]


def _held_whole(
    wording: Wording, texts: Sequence[str], sought: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Where texts hold a sought one and little else: its places in `sought`, and theirs."""
    lengths = wording.lengths
    # Nearly all runs are none of them, which a table of their keys' last bits shows at a glance.
    may_be_sought = np.zeros(2 ** (len(sought).bit_length() + 4), bool)
    last_bits = np.uint64(len(may_be_sought) - 1)
    may_be_sought[sought & last_bits] = True
    has_lines, has_digit = np.zeros(len(texts), bool), np.zeros(len(texts), bool)
    is_short = (lengths > 0) & (lengths < FEWEST_UNMISTAKABLE + MOST_ADDED)
    for row in np.flatnonzero(is_short).tolist():
        has_lines[row], has_digit[row] = "\n" in texts[row].strip(), bool(_DIGIT.search(texts[row]))
    for length in range(2, min(LONGEST_SOUGHT, lengths.max(initial=0)) + 1):
        is_near = lengths <= length + MOST_ADDED
        keys, _, holders = (wording if is_near.all() else wording.of_texts(is_near)).runs(length)
        if length < FEWEST_UNMISTAKABLE:
            is_last = np.diff(holders, append=-1) != 0
            is_numbered = has_digit[holders] & (lengths[holders] - length <= MOST_BESIDE_A_NUMBER)
            may_copy = is_numbered | has_lines[holders] & is_last
            keys, holders = keys[may_copy], holders[may_copy]
        is_likely = may_be_sought[keys & last_bits]
        keys, holders = keys[is_likely], holders[is_likely]
        is_found = is_among(keys, sought)
        yield sought.searchsorted(keys[is_found]), holders[is_found]


def _sharing_runs(keys: np.ndarray, owners: np.ndarray, lengths: np.ndarray, stride: int) -> Links:
    runs, _ = _repeated_runs(keys, owners, len(lengths))
    runs = runs[:, runs.getnnz(axis=0) <= MOST_SHARING]
    shared = triu(runs @ runs.T, 1, "coo")
    is_ordered = lengths[shared.row] <= lengths[shared.col]
    first = np.where(is_ordered, shared.row, shared.col)
    second = shared.row + shared.col - first
    share = shared.data / np.bincount(owners, minlength=len(lengths))[first]
    most_added = np.maximum(MOST_ADDED, (1 - COPY_SHARE) * lengths[first])
    is_copy = (share >= COPY_SHARE) & (lengths[second] - lengths[first] <= most_added)
    is_linked = (share >= 0.5) | (share >= LEAST_SHARE) & (stride * shared.data >= FEWEST_RUNS)
    is_copy &= lengths[first] > LONGEST_SOUGHT  # A shorter one's copies hold it whole.
    return Links(first, second, share, is_copy).where(is_linked)


def _replies(texts: Sequence[str], same_as: np.ndarray) -> Links:
    """A first line such as "Re: Late parcel" links to the few others with that subject."""
    rows = np.unique(same_as)
    is_reply = np.array([_REPLY.match(texts[row]) is not None for row in rows], bool)
    rows = rows if is_reply.any() else rows[:0]
    subjects = [_REPLY.sub("", texts[row][:_LONGEST_SUBJECT].partition("\n")[0]) for row in rows]
    first = _first_with_each(read_wording(subjects)[1])
    has_reply = np.bincount(first, is_reply[: len(rows)]) > 0
    is_linked = (has_reply & (np.bincount(first) <= MOST_SHARING))[first]
    weakest = np.full(len(rows), LEAST_SHARE)
    return Links(rows[first], rows, weakest, np.zeros(len(rows), bool)).where(is_linked)


def _sketched_runs(keys: np.ndarray, owners: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each longer text's lowest keys: too few, and too far apart, to put it together again."""
    # Sorting all would be slow, and a text has enough among the lowest three times as many.
    shares = np.where(lengths > LONGEST_SOUGHT, 3 * SKETCHED_RUNS / lengths.clip(1), 0)
    is_low = keys < (shares * _LARGEST_KEY)[owners]
    order = np.lexsort((keys[is_low], owners[is_low]))
    keys, owners = keys[is_low][order], owners[is_low][order]
    return keys[np.arange(len(owners)) - owners.searchsorted(owners) < SKETCHED_RUNS]
