"""Crediting a document's words to the labels that it was given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.corpus.tokenizer import Tokenizer
from cflda.storage.model_file import TrainedModel
from cflda.tagging.words import WordRanker, best_named


class Span(NamedTuple):
    """A stretch of a text, `text[start:end]`, and the tag that it speaks for most."""

    start: int
    end: int
    label: str
    strength: float  # above 0, and 1 for the label's strongest word in this document


@dataclass(frozen=True)
class Explanation:
    """Why one document got its tags."""

    text: str | None  # None for a document that came as word counts
    tags: dict[str, float]  # label -> score, best first
    words: dict[str, dict[str, float]]  # label -> the words that speak for it -> their credit
    spans: list[Span]  # in the text's order, and never overlapping


def explain_rows(
    model: TrainedModel,
    ranker: WordRanker,
    X: csr_matrix,
    texts: Sequence[str | None],
    tags: list[dict[str, float]],
) -> Iterator[Explanation]:
    """Explain each row of `X`, given its text and its tags."""
    column_of = {label: column for column, label in enumerate(model.labels)}
    vocabulary, tokenizer = model.vectorizer.vocabulary, model.vectorizer.tokenizer or Tokenizer()
    for text, given, found in zip(texts, tags, model.estimator.word_credit(X), strict=True):
        names = [vocabulary[word] for word in found.words]
        words = {}
        for label in given:
            column = column_of[label]
            credit = found.credit[:, column] * ranker.specificity(column, found.words)
            words[label] = best_named(credit, names)
        spans = _spans(tokenizer.spans(text), words) if text and given else []
        yield Explanation(text, given, words, spans)


def _spans(tokens: list[tuple[str, int, int]], words: dict[str, dict[str, float]]) -> list[Span]:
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
