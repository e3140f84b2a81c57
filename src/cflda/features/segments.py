"""Cutting a document into passages: at its paragraphs, and in a long one where the words change.

The second is Utiyama and Isahara's (2001) idea: a passage is likelier the more it repeats itself.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from cflda.features.excerpts import Stretch
from cflda.features.phrases import WORD
from cflda.native.jit import kernel

# In words. Chosen once, on generated documents from Reuters' training part.
LONGEST_HEADING, LONGEST_WHOLE, LONGEST, CUT_ANYWHERE = 8, 250, 400, 50
# A passage's own words count as much as the paragraph's when it has so many.
BACKGROUND_WORDS = 200.0
# What a cut must gain in log-likelihood: before an indented line, after a sentence, and elsewhere.
INDENT_COST, SENTENCE_COST, ELSEWHERE_COST = 15.0, 20.0, 50.0

BLANK_LINE = re.compile(r"\n[^\S\n]*\n|[\f\u2029]")
_SENTENCE_END = re.compile(r"[.!?।][\"'”’)\]]*\s|[。！？]")
_INDENT = re.compile(r"\n[ \t]")


def passages(text: str) -> list[Stretch]:
    """In their order, with no overlap and no space at either end. A blank text has none.

    >>> text = "Invoices\\n\\nWe were billed twice.\\n\\nThe parcel came late."
    >>> [text[start:end] for start, end in passages(text)]
    ['Invoices\\n\\nWe were billed twice.', 'The parcel came late.']
    """
    starts = [start + at for start, end in _paragraphs(text) for at in _cuts(text[start:end])]
    pieces = [(start, text[start:end]) for start, end in pairwise([*starts, len(text)])]
    return [
        (start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip()))
        for start, piece in pieces
        if piece.strip()
    ]


def _paragraphs(text: str) -> Iterator[Stretch]:
    """A heading goes with what follows it, and a last short line with what is before it."""
    edges = [0, *(gap.end() for gap in BLANK_LINE.finditer(text)), len(text)]
    ends = [end for start, end in pairwise(edges) if not _is_heading(text[start:end])]
    return pairwise([0, *ends[:-1], len(text)])


def _is_heading(block: str) -> bool:
    is_sentence = _SENTENCE_END.search(f"{block.rstrip()[-3:]} ")
    return not is_sentence and len(WORD.findall(block[:200])) <= LONGEST_HEADING


def _cuts(paragraph: str) -> list[int]:
    """Where its passages start."""
    words = list(WORD.finditer(paragraph))
    if len(words) <= LONGEST_WHOLE:
        return [0]
    costs = np.full(len(words), np.inf)
    costs[::CUT_ANYWHERE] = ELSEWHERE_COST
    places = np.array([word.start() for word in words])
    for pattern, cost in ((_SENTENCE_END, SENTENCE_COST), (_INDENT, INDENT_COST)):
        before = places.searchsorted([gap.end() for gap in pattern.finditer(paragraph)])
        costs[before[before < len(words)]] = cost
    costs[0] = 0
    numbers: dict[str, int] = {}
    ids = np.array([numbers.setdefault(word[0].lower(), len(numbers)) for word in words])
    previous = _best_starts(ids, BACKGROUND_WORDS * np.bincount(ids) / len(ids), costs)
    cuts, first = [], previous[-1]
    while first:
        # An opening quote or bracket goes with its word.
        gap = paragraph[words[first - 1].end() : places[first]]
        cuts.append(int(places[first]) - (len(gap) - len(gap.rstrip("\"'“‘([«<"))))
        first = previous[first]
    return [0, *reversed(cuts)]


@kernel()
def _best_starts(words: np.ndarray, priors: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """For each number of words from the start: where the last passage of their best cutting starts.

    A passage's likelihood is the Dirichlet-multinomial's, with these `priors` for the words.
    """
    least, previous = np.full(len(words) + 1, np.inf), np.zeros(len(words) + 1, np.int64)
    least[0], counts = 0.0, np.zeros(len(priors))
    for start in range(len(costs)):
        if not np.isfinite(costs[start]):
            continue
        cost, stop = least[start] + costs[start], min(start + LONGEST, len(words))
        for at in range(start, stop):
            word = words[at]
            cost -= np.log((counts[word] + priors[word]) / (at - start + BACKGROUND_WORDS))
            counts[word] += 1
            if cost < least[at + 1]:
                least[at + 1], previous[at + 1] = cost, start
        counts[words[start:stop]] = 0
    return previous
