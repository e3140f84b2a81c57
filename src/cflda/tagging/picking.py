"""Choosing the texts that are most worth labelling: doubtful, and unlike each other."""

import warnings
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from cflda.checks import check_number
from cflda.core.model import Model
from cflda.errors import InputError
from cflda.features.copies import text_keys
from cflda.features.counting import Counting
from cflda.features.ngram_cosines import CosineNgramView
from cflda.features.sentences import SENTENCES, encoding
from cflda.features.view import WORDS
from cflda.formats.documents import Document
from cflda.formats.notes import LOG
from cflda.models.stacking.decision_rule import Scored
from cflda.tagging.batches import Batch
from cflda.tagging.cutoff import Cutoff
from cflda.tagging.inputs import Texts, text_batches
from cflda.tagging.tags import name_tags

CANDIDATES_A_PICK, MOST_CANDIDATES = 15, 20_000
CLEAR_LEAD = 0.8  # of the best label's probability over the next
# Without an encoder, texts are compared by the n-grams of their start, in so many dimensions.
COMPARED_CHARACTERS, DIMENSIONS = 1000, 128


class Pick(NamedTuple):
    """A text of the pool. Picks sort by their doubt, and the earlier wins a tie."""

    doubt: float
    earliness: int  # minus its position
    key: int  # the same for all its copies
    document: Document
    suggested: dict[str, float]
    vector: np.ndarray | None

    @property
    def position(self) -> int:
        return -self.earliness


def pick(model: Model, texts: Texts, n: int) -> list[Pick]:
    """Group the most doubtful texts into `n` clusters, and take one of each."""
    check_number("n", n, whole=True, least=1)
    if model.word_keys is None:
        LOG.warning("This model is too old to know its training texts, so they may be picked.")
    with encoding(cached=True):  # a pool is read again in every round
        batches = ((batch, model.decide(batch.views)) for batch in text_batches(model, texts))
        return pick_among(model, batches, n)


def pick_among(model: Model, batches: Iterable[tuple[Batch, Scored]], n: int) -> list[Pick]:
    """The same, for texts that the model has scored."""
    room = max(n, min(CANDIDATES_A_PICK * n, MOST_CANDIDATES))
    candidates = _most_doubtful(_new_texts(model, batches), room)
    if len(candidates) < n:
        LOG.warning(f"Only {len(candidates):,} texts are distinct and new to the model.")
    # On training parts, a cluster's most typical text taught more where each has one label, and
    # its most doubtful one where they have many.
    is_typical = model.predictor.gives_one_label
    if is_typical:  # In a small pool, clear texts are among the most doubtful too.
        candidates = candidates[: max(n, sum(each.doubt > -CLEAR_LEAD for each in candidates))]
    if len(candidates) <= n:
        return candidates
    return [candidates[place] for place in _one_a_cluster(_vectors(candidates), n, is_typical)]


def doubts(scored: Scored) -> np.ndarray:
    """By document: higher where a decision on it is closer."""
    if scored.margins is not None:
        return -np.abs(scored.margins).min(axis=1)
    second, best = np.sort(np.pad(scored.scores, [(0, 0), (1, 0)]), axis=1)[:, -2:].T
    # Off its topic a model's scores are all 0, which is a tie that no label would settle.
    return np.where(best > 0, second - best, -1)


def _new_texts(model: Model, batches: Iterable[tuple[Batch, Scored]]) -> Iterator[Pick]:
    start = 0
    for batch, scored in batches:
        if None in batch.texts:
            raise InputError("Only texts can be picked, and these documents are word counts.")
        vectors = batch.views.get(SENTENCES)
        keys = text_keys(text or "" for text in batch.texts)
        is_new = (keys != 0) & ~model.recognises(batch.views[WORDS], batch.texts)
        tags, doubt = name_tags(model.labels, scored, Cutoff()), doubts(scored).tolist()
        for row in np.flatnonzero(is_new).tolist():
            vector = None if vectors is None else vectors[row].copy()  # to let the batch go
            document = batch.documents[row]
            yield Pick(doubt[row], -start - row, int(keys[row]), document, tags[row], vector)
        start += len(batch.documents)


def _most_doubtful(picks: Iterable[Pick], room: int) -> list[Pick]:
    """In that order, with no copies. Only these are ever held."""
    heap, keys = list[Pick](), set[int]()
    for each in picks:
        if each.key not in keys and (len(heap) < room or each > heap[0]):
            keys.add(each.key)
            heappush(heap, each)
            if len(heap) > room:
                keys.remove(heappop(heap).key)
    return sorted(heap, reverse=True)


def _vectors(candidates: list[Pick]) -> np.ndarray:
    if candidates[0].vector is not None:
        return np.array([each.vector for each in candidates])
    starts = [(each.document.text or "")[:COMPARED_CHARACTERS] for each in candidates]
    X = CosineNgramView.learn(starts, Counting())[1].astype(np.float32)
    X = X[:, X.getnnz(axis=0) > 1]
    if not X.shape[1]:
        return np.zeros((len(starts), 1))
    axes, sizes, _ = randomized_svd(X, min(DIMENSIONS, *X.shape), n_iter=2, random_state=0)
    return normalize(axes * sizes)


def _one_a_cluster(vectors: np.ndarray, n: int, is_typical: bool) -> list[int]:
    """Each cluster's first or most typical row, and the next best rows for any empty clusters."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # which is what it says of those
        means = KMeans(n, n_init=1, max_iter=20, random_state=0).fit(vectors)
    distances = np.linalg.norm(vectors - means.cluster_centers_[means.labels_], axis=1)
    order = np.argsort(distances * is_typical, kind="stable")
    is_first = np.zeros(len(vectors), bool)
    is_first[np.unique(means.labels_[order], return_index=True)[1]] = True
    return sorted(order[np.argsort(~is_first, kind="stable")[:n]].tolist())
