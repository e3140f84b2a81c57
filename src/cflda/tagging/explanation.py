"""Crediting a document's words to the labels that it was given."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cflda.tagging.batches import Batch
from cflda.tagging.credit import Credit, Token
from cflda.tagging.words import best_named


class Span(NamedTuple):
    """A stretch of a text, `text[start:end]`, and the tag that it speaks for most."""

    start: int
    end: int
    label: str
    strength: float  # above 0, and 1 for the label's strongest word in this document


@dataclass(frozen=True)
class Explanation:
    """Why one document got its tags.

    Attributes
    ----------
    text : str or None
        None for a document that came as word counts.
    tags : dict
        From each label to its score, as from `tag`.
    words : dict
        For each tag, the words that speak for it and their credit, best first.
    spans : list
        Highlights that never overlap: `start` and `end` in the text, the `label` that the word
        gives most credit, and a `strength` that is 1 for that label's best word.
    """

    text: str | None
    tags: dict[str, float]
    words: dict[str, dict[str, float]]
    spans: list[Span]


def explain_batch(
    batch: Batch, tags: list[dict[str, float]], credits: Iterator[Credit]
) -> Iterator[Explanation]:
    """Explain each document, given its tags and its words' credit for them."""
    for document, given, credit in zip(batch.documents, tags, credits, strict=True):
        columns = zip(given, credit.amounts.T, strict=True)
        words = {label: best_named(amounts, credit.words) for label, amounts in columns}
        yield Explanation(document.text, given, words, _spans(credit.tokens, words))


def _spans(tokens: list[Token], words: dict[str, dict[str, float]]) -> list[Span]:
    # Weakest first, so that each word ends with the label that it gives the most credit.
    claims = sorted(
        (credit, word, label) for label in words for word, credit in words[label].items()
    )
    rank = {word: position for position, (_, word, _) in enumerate(claims)}
    # In scripts without spaces tokens overlap, and a character goes to its strongest token.
    owners = np.full(max((end for _, _, end in tokens), default=0), -1)
    for token, start, end in tokens:
        if token in rank:
            owners[start:end] = np.maximum(owners[start:end], rank[token])
    spans, end = [], 0
    for owner, run in groupby(owners.tolist()):
        start, end = end, end + len(list(run))
        if owner >= 0:
            credit, _, label = claims[owner]
            spans.append(Span(start, end, label, credit / next(iter(words[label].values()))))
    return spans
