"""A cluster's telling words, and a name made of them."""

import re
from collections import Counter
from itertools import count
from unicodedata import east_asian_width

import numpy as np
from scipy.special import xlogy
from sklearn.preprocessing import normalize

from cflda.discovery.clusters import membership
from cflda.features.counting import Counting
from cflda.features.idle_words import FUNCTION_WORDS
from cflda.features.private import without_private
from cflda.features.tokenizer import Tokenizer
from cflda.features.words import WordView

LISTED, IN_A_NAME = 10, 3
LEAST_OF_THE_BEST = 0.35  # a name's further words score at least this share of its first
MOST_WORDS, SAME_START, LONGEST_WORD = 50_000, 5, 40
MOST_CHARACTERS, LOOKED_AT = 4, 50_000  # in a Chinese word, and of the texts that show it
# What is left of a contraction such as "hasn't" is no word.
_CUT_WORDS = (
    *("isn", "aren", "wasn", "weren", "hasn", "haven", "hadn", "don", "doesn", "didn"),
    *("couldn", "wouldn", "shouldn", "ll"),
)
_TOKENIZER = Tokenizer(keep_numbers=False, stop_words=(*FUNCTION_WORDS, *_CUT_WORDS))


def telling_words(texts: list[str], clusters: np.ndarray) -> list[dict[str, float]]:
    """For each cluster, the words that many of its texts have and few others do, best first."""
    texts = without_private(texts)  # The words become descriptions, which a model keeps.
    view, counts = WordView.learn(texts, Counting(max_words=MOST_WORDS, tokenizer=_TOKENIZER))
    if not view.vocabulary:
        return [{} for _ in range(clusters.max() + 1)]
    # In a short text every word counts fully. In a long one, those that it mentions once hardly do.
    weights = normalize(counts, "max")
    totals, found = weights.sum(axis=0).A1, []
    rarity = np.log1p(len(texts) / totals)  # Everyday words make poor names.
    for members in membership(clusters):
        inside, size = (members @ weights).toarray()[0], members.nnz
        elsewhere = (totals - inside + 1) / (len(texts) - size + 2)
        scores = xlogy(inside / size, inside / size / elsewhere) * rarity
        # The word of a single text may be a person's name.
        scores[counts[members.indices].getnnz(axis=0) < min(size, 2)] = 0
        best = [
            word for word in np.argsort(-scores, kind="stable")[: 2 * LISTED] if scores[word] > 0
        ]
        context = "\n".join(texts[row] for row in members.indices)[:LOOKED_AT]
        named: dict[str, float] = {}
        for column in best:
            word = _whole(view.vocabulary[column], context)
            if 1 < _width(word) <= LONGEST_WORD and len(named) < LISTED:
                named.setdefault(word, float(scores[column]))
        found.append(named)
    return found


def name_of(words: dict[str, float], typical: list[str], taken: set[str]) -> str:
    """The best few words, in the order in which the typical texts have them. No two are alike."""
    distinct: list[str] = []
    for word in words:
        if not any(_are_alike(word, earlier) for earlier in distinct):
            distinct.append(word)
    least = LEAST_OF_THE_BEST * max(words.values(), default=0)
    n_strong = sum(words[word] >= least for word in distinct[:IN_A_NAME])
    tokens = [_TOKENIZER.tokens(text) for text in typical]

    def place(word: str) -> float:
        places = [own.index(word) / len(own) for own in tokens if word in own]
        return sum(places) / len(places) if places else 1.0

    lengths = range(n_strong, len(distinct) + 1) if distinct else ()
    names = [" ".join(sorted(distinct[:length], key=place)) for length in lengths]
    numbered = (f"{names[0] if names else 'category'} {number}" for number in count(2))
    return next(name for source in (names, numbered) for name in source if name not in taken)


def _whole(word: str, context: str) -> str:
    """Chinese is counted by the character. One takes the neighbours that it mostly has."""
    is_character = len(word) == 1 and east_asian_width(word) == "W"
    while is_character and len(word) < MOST_CHARACTERS:
        runs = re.findall(rf"(?=(\w{re.escape(word)}))", context)
        runs += re.findall(rf"(?=({re.escape(word)}\w))", context)
        longer, n_times = max(Counter(runs).items(), key=lambda pair: pair[1], default=("", 0))
        if n_times < 2 or 3 * n_times < 2 * context.count(word):
            break
        word = longer
    return word


def _are_alike(word: str, other: str) -> bool:
    """As are "fee" and "fees", or "arrived" and "arrival"."""
    return word.startswith(other[:SAME_START]) or other.startswith(word[:SAME_START])


def _width(word: str) -> int:
    """One letter says nothing, but one character of Chinese may."""
    return len(word) if word.isascii() else len(word) + 1
