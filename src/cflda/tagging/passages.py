"""Tagging each passage of a document."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from cflda.core.model import Model
from cflda.errors import InputError
from cflda.features.segments import passages
from cflda.formats.documents import Document
from cflda.models.stacking.decision_rule import Scored
from cflda.tagging.batches import Batch, batch_size
from cflda.tagging.cutoff import Cutoff
from cflda.tagging.tags import name_tags

# Each passage is one more chance of a wrong tag, so the odds that a tag needs grow with their
# number, to this power. Chosen once, on generated documents from Reuters' training part.
CAUTION = 0.7
ONE_LABEL_FROM = 0.2  # stands for the threshold of a model that gives a text its best label


class Passage(NamedTuple):
    """`text[start:end]` of the document with this position in its batch."""

    document: int
    start: int
    end: int
    n_in_document: int


class TaggedPassages(NamedTuple):
    """Some passages, as documents of their own."""

    places: list[Passage]
    batch: Batch
    scored: Scored
    tags: list[dict[str, float]]


def tag_passages(
    model: Model, texts: Sequence[str | None], cutoff: Cutoff
) -> Iterator[TaggedPassages]:
    """The passages of all texts in their order, a batch at a time."""
    places = _places(model, texts)
    while some := list(islice(places, batch_size(model))):
        parts = [(texts[each.document] or "")[each.start : each.end] for each in some]
        batch = Batch(
            [Document(n, n, None, part) for n, part in enumerate(parts)], model.read(parts)
        )
        scored = model.decide(batch.views)
        if model.predictor.has_probabilities:
            scored = _cautious(model, scored, np.array([each.n_in_document for each in some]))
        yield TaggedPassages(some, batch, scored, name_tags(model.labels, scored, cutoff))


def _places(model: Model, texts: Sequence[str | None]) -> Iterator[Passage]:
    for document, text in enumerate(texts):
        if text is None:
            raise InputError("Passages need texts, and these documents are word counts.")
        own = model.boilerplate.kept(text) if model.boilerplate else [(0, len(text))]
        found = [
            (at + start, at + end) for at, stop in own for start, end in passages(text[at:stop])
        ]
        yield from (Passage(document, start, end, len(found)) for start, end in found)


def _cautious(model: Model, scored: Scored, n_passages: np.ndarray) -> Scored:
    """With higher thresholds. A document of one passage keeps the tags that it has as a whole."""
    scores, margins, given, candidates = scored
    usual = np.full(scores.shape, ONE_LABEL_FROM) if margins is None else scores - margins
    needed = expit(logit(usual.clip(0, 1)) + CAUTION * np.log(n_passages)[:, None])
    given = given & ((scores > needed) | (n_passages == 1)[:, None])
    return Scored(
        scores, scores - needed, model.hierarchy.with_parents(given, candidates), candidates
    )
