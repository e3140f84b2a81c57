"""What each word of a document adds to some labels."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.features.view import WORDS, View
from cflda.models.base import WordCredit
from cflda.models.stacking.stack import Stack
from cflda.storage.model_file import TrainedModel
from cflda.tagging.batches import Batch
from cflda.tagging.words import WordRanker

Token = tuple[str, int, int]  # a word, its start and its end


class Credit(NamedTuple):
    """One document's words, with their credit and their places in its text."""

    words: list[str]
    amounts: np.ndarray  # words × the labels asked for
    tokens: list[Token]


def estimator_credit(
    model: TrainedModel, ranker: WordRanker, batch: Batch, labels: Sequence[list[int]]
) -> Iterator[Credit]:
    """From the estimator's `word_credit`, scaled so that telling words come first."""
    found = model.estimator.word_credit(batch.views[WORDS])
    for document, (words, credit), wanted in zip(batch.documents, found, labels, strict=True):
        amounts = ranker.contrasts(words, credit)[:, wanted]
        tokens = model.words.spans(document.text) if document.text and wanted else []
        yield Credit([model.words.vocabulary[word] for word in words], amounts, tokens)


def stack_credit(
    model: TrainedModel, stack: Stack, batch: Batch, labels: Sequence[list[int]]
) -> Iterator[Credit]:
    """From all scorers that can say why, each by its share in the decision, in log-odds."""
    panel = stack.panel
    slopes = stack.stage.slopes(panel.n_scores).clip(0)
    slopes = slopes if slopes.any() else np.ones(len(slopes))
    for row, (document, wanted) in enumerate(zip(batch.documents, labels, strict=True)):
        text = document.text or ""
        tokens = model.words.spans(text) if text and wanted else []
        names: list[str] = []
        amounts = [np.zeros((0, len(wanted)))]
        credits = panel.credits(batch.views, row, np.array(wanted)) if wanted else []
        for (view, found), slope in zip(credits, slopes, strict=False):
            if slope and found is not None:
                if view == WORDS:
                    names += [model.words.vocabulary[column] for column in found.words]
                    amounts.append(slope * found.credit)
                else:
                    tokens, shares = _shares_of_tokens(model.views[view], found, text, tokens)
                    names += [word for word, _, _ in tokens]
                    amounts.append(slope * (shares @ found.credit))
        places = {name: place for place, name in enumerate(dict.fromkeys(names))}
        totals = np.zeros((len(places), len(wanted)))
        np.add.at(totals, np.array([places[name] for name in names], int), np.vstack(amounts))
        yield Credit(list(places), totals, tokens)


def _shares_of_tokens(
    view: View, found: WordCredit, text: str, tokens: list[Token]
) -> tuple[list[Token], csr_matrix]:
    """Tokens × credited columns: a column is shared among the whole words that it touches.

    An emoji becomes a token of its own, and the credit of mere punctuation is left out.
    """
    position = {column: place for place, column in enumerate(found.words.tolist())}
    places = [(position[c], *at) for c, *at in view.locate(text) if c in position]
    columns, starts, ends = np.array(places, int).reshape(-1, 3).T
    first, stop = _touched(tokens, starts, ends)
    edge, signs = 0, []
    for start, end in sorted(set(zip(starts[first >= stop], ends[first >= stop], strict=True))):
        if start >= edge and any(unicodedata.category(sign) == "So" for sign in text[start:end]):
            signs.append((text[start:end].strip(), int(start), edge := int(end)))
    tokens = sorted(tokens + signs, key=lambda token: token[1:])
    first, stop = _touched(tokens, starts, ends)
    sizes = (stop - first).clip(0)
    touched = np.repeat(first - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
    shares = np.repeat(1 / (sizes.clip(1) * np.bincount(columns)[columns]), sizes)
    shape = (len(tokens), len(position))
    return tokens, csr_matrix((shares, (touched, np.repeat(columns, sizes))), shape)


def _touched(tokens: list[Token], starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each stretch of the text, the range of tokens that overlap it."""
    token_starts, token_ends = np.array([token[1:] for token in tokens], int).reshape(-1, 2).T
    first = np.maximum.accumulate(token_ends).searchsorted(starts, "right")
    return first, token_starts.searchsorted(ends)
