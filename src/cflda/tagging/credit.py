"""What each word of a document adds to some labels."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.core.model import Model
from cflda.models.credit import SpanCredit
from cflda.tagging.batches import Batch

Token = tuple[str, int, int]  # a word, its start and its end


class NamedCredit(NamedTuple):
    """One document's words, with their credit and their places in its text."""

    words: list[str]
    amounts: np.ndarray  # words × the labels asked for
    tokens: list[Token]


def named_credits(
    model: Model, batch: Batch, labels: Sequence[np.ndarray]
) -> Iterator[NamedCredit]:
    """For each document, all that the model's parts say of its `labels`, added up by word."""
    whole_texts = [text or "" for text in batch.texts]
    texts = model.own_parts(whole_texts)
    found = model.predictor.credits(texts, batch.views, _sources(model, batch, labels))
    for whole, text, wanted, credits in zip(whole_texts, texts, labels, found, strict=True):
        tokens = model.words.spans(text) if text and len(wanted) else []
        names: list[str] = []
        amounts = [np.zeros((0, len(wanted)))]
        for credit in credits:
            if isinstance(credit, SpanCredit):
                tokens, shares = _shares_of_tokens(credit, text, tokens)
                names += [word for word, _, _ in tokens]
                amounts.append(shares @ credit.credit)
            else:
                names += [model.words.vocabulary[column] for column in credit.words]
                amounts.append(credit.credit)
        places = {name: place for place, name in enumerate(dict.fromkeys(names))}
        totals = np.zeros((len(places), len(wanted)))
        np.add.at(totals, np.array([places[name] for name in names], int), np.vstack(amounts))
        if model.boilerplate and tokens:
            at = model.boilerplate.places(whole).tolist()
            tokens = [(word, at[start], at[end - 1] + 1) for word, start, end in tokens]
        yield NamedCredit(list(places), totals, tokens)


def _sources(model: Model, batch: Batch, labels: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
    """A parent that has its score from a descendant has that one's words too."""
    if not model.label_set.parents:
        return labels
    scored = model.predictor.decide(batch.views, model.n_jobs)
    scores = scored.candidates.dense(scored.scores)
    return list(map(model.hierarchy.sources, scores, labels))


def _shares_of_tokens(
    credit: SpanCredit, text: str, tokens: list[Token]
) -> tuple[list[Token], csr_matrix]:
    """Tokens × stretches: a stretch is shared among the whole words that it touches.

    An emoji becomes a token of its own, and the credit of mere punctuation is left out.
    """
    starts, ends = np.asarray(credit.starts, int), np.asarray(credit.ends, int)
    first, stop = _touched(tokens, starts, ends)
    edge, signs = 0, []
    for start, end in sorted(set(zip(starts[first >= stop], ends[first >= stop], strict=True))):
        if start >= edge and any(unicodedata.category(sign) == "So" for sign in text[start:end]):
            signs.append((text[start:end].strip(), int(start), edge := int(end)))
    tokens = sorted(tokens + signs, key=lambda token: token[1:])
    first, stop = _touched(tokens, starts, ends)
    sizes = (stop - first).clip(0)
    touched = np.repeat(first - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
    shares, stretches = np.repeat(1 / sizes.clip(1), sizes), np.repeat(np.arange(len(sizes)), sizes)
    return tokens, csr_matrix((shares, (touched, stretches)), (len(tokens), len(sizes)))


def _touched(tokens: list[Token], starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each stretch of the text, the range of tokens that overlap it."""
    token_starts, token_ends = np.array([token[1:] for token in tokens], int).reshape(-1, 2).T
    first = np.maximum.accumulate(token_ends).searchsorted(starts, "right")
    return first, token_starts.searchsorted(ends)
