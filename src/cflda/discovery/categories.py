"""Proposing categories for a pile of texts, or those that a tagger lacks."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import heappush, heappushpop
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from cflda.checks import check_jobs, check_number
from cflda.core.model import Model
from cflda.discovery import layout
from cflda.discovery.clusters import Clusters, cluster, group_means
from cflda.discovery.gaps import fewest_clusters, gaps
from cflda.discovery.naming import name_of, telling_words
from cflda.discovery.space import learn_space
from cflda.display.pages import Shown
from cflda.errors import InputError
from cflda.features.boilerplate import Boilerplate
from cflda.features.copies import shuffling, text_keys
from cflda.features.sentences import SENTENCES, SentenceView, encoding, remembering
from cflda.formats.documents import Document
from cflda.formats.notes import LOG
from cflda.formats.source import Named
from cflda.formats.spool import read_ahead
from cflda.tagging.inputs import Texts, text_documents
from cflda.tagging.tagger import Tagger

MOST_CLUSTERED, MOST_CATEGORIES, FEWEST_TEXTS = 12_000, 1000, 4
EXAMPLES, TYPICAL, BATCH = 3, 20, 2000
NONE = -1


class Sample(NamedTuple):
    """The texts that were clustered, for the map."""

    texts: list[str]
    vectors: np.ndarray
    categories: np.ndarray
    seed: int


@dataclass(frozen=True, repr=False)
class Discovery(Shown):
    """Categories that some texts fall into. In a data frame, each has a row.

    Attributes
    ----------
    categories : list of dict
        Each one's `name`, its telling `words`, its `size` in texts, and its typical texts as
        `examples`. The largest come first or, beside a tagger, those that it knows least.
    assignments : list of int
        Each text's position in that list. It is -1 for a text with nothing to go by, and in a
        group that the tagger has labels for.
    descriptions : dict
        The names with their words, as a `Tagger` takes them.
    """

    categories: list[dict[str, Any]]
    assignments: list[int]
    _sample: Sample = field(compare=False)

    @property
    def descriptions(self) -> dict[str, str]:
        return {own["name"]: ", ".join(own["words"]) for own in self.categories}

    def _map(self) -> tuple[list[layout.Dot], list[layout.Caption]]:
        dots = layout.dots(*self._sample)
        return dots, layout.captions(dots, list(self.descriptions))

    def _rows(self) -> Iterator[dict[str, Any]]:
        return iter(self.categories)

    def __repr__(self) -> str:
        return f"Discovery({len(self.categories):,} categories, {len(self.assignments):,} texts)"


def discover(
    texts: Texts,
    n: int | None = None,
    encoder: str | os.PathLike[str] | None = None,
    tagger: Tagger | None = None,
    *,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Discovery:
    """Propose categories for unlabelled texts, by clustering them.

    Parameters
    ----------
    texts : list of str, frame, Corpus or DataFile
        Up to 12,000 distinct ones are clustered, and each other joins its nearest.
    n : int or None
        How many categories. None chooses. Beside a tagger, it is the most.
    encoder : str, path or None
        A sentence encoder, by default the tagger's. Without one, texts are compared by their words.
    tagger : Tagger or None
        List only what this one has no label for.
    random_state, n_jobs : int
        The seed, and the encoder's threads.
    """
    if n is not None:
        check_number("n", n, whole=True, least=1, most=MOST_CATEGORIES)
    check_number("random_state", random_state, whole=True, least=0, most=2**32 - 1)
    check_jobs(n_jobs)
    if not isinstance(tagger, Tagger | None):
        raise InputError(f"tagger must be a Tagger, as from Tagger.load, not {tagger!r:.60}.")
    model = None if tagger is None else tagger._model
    with (
        remembering(n_jobs),
        text_documents(texts, model.text_columns if model else None, "these documents") as opened,
    ):
        sentences: Any = model and model.predictor.views.get(SENTENCES)
        sentences = sentences if encoder is None else SentenceView.of(os.fspath(encoder))
        sample, every = _sampled(opened, random_state)
        clusterer = _Clusterer(sample, sentences, n, model, random_state)
        found = []
        with encoding(memory=None):  # so that it stays bounded
            while batch := list(islice(every, BATCH)):
                found.append(clusterer.assign(batch))
        clusters = np.concatenate(found)
        sizes = np.bincount(clusters[clusters != NONE])
        if model is None:
            listed = np.argsort(-sizes, kind="stable")[:, None].tolist()
        else:
            listed = gaps(model, clusterer.texts, clusterer.clusters)[:n]
    places = np.full(len(sizes) + 1, NONE)
    for place, own in enumerate(listed):
        places[own] = place
    of_sample = places[clusterer.clusters.of_vectors]
    described = clusterer.described(of_sample, set(model.labels if model else ()))
    categories = [
        {"name": name, "words": words, "size": int(sizes[own].sum()), "examples": examples}
        for own, (name, words, examples) in zip(listed, described, strict=True)
    ]
    shown = Sample(clusterer.texts, clusterer.clusters.smoothed.matrix, of_sample, random_state)
    return Discovery(categories, places[clusters].tolist(), shown)


def _sampled(documents: Iterable[Document], seed: int) -> tuple[list[str], Iterator[str]]:
    """A sample of the distinct texts, which doesn't depend on their order, and then all of them."""
    heap, held = list[tuple[int, str]](), set[int]()
    shuffled = shuffling(seed)

    def watched() -> Iterator[Document]:
        for document in documents:
            text = document.text or ""
            draw = shuffled(int(text_keys([text])[0]))
            if draw and draw not in held:
                held.add(draw)
                if len(heap) < MOST_CLUSTERED:
                    heappush(heap, (draw, text))
                else:
                    held.remove(heappushpop(heap, (draw, text))[0])
            yield Document(0, 0, None, text)

    waiting = read_ahead(watched(), Named("the texts"), is_small=False)
    first = list(islice(waiting, 1))  # which comes once all are read
    return [text for _, text in sorted(heap)], (each.text or "" for each in chain(first, waiting))


class _Clusterer:
    """The clusters of a sample."""

    def __init__(
        self,
        texts: list[str],
        sentences: SentenceView | None,
        n: int | None,
        model: Model | None,
        seed: int,
    ) -> None:
        _check_enough(len(texts), "distinct texts")
        self._boilerplate = Boilerplate.learn(texts)
        self._embed, vectors = learn_space(self._own_parts(texts), sentences, seed)
        rows = np.flatnonzero(vectors.any(axis=1))
        _check_enough(len(rows), "texts that share any words")
        self.texts, self._vectors = [texts[row] for row in rows], vectors[rows]
        fewest = 2
        if model:
            n, fewest = None, min(fewest_clusters(model, len(rows)), MOST_CATEGORIES)
        self.clusters: Clusters = cluster(self._vectors, n, seed, fewest=fewest)
        if (n_found := self.clusters.of_vectors.max() + 1) < (n or 0):
            LOG.warning(f"These texts fall into no more than {n_found:,} categories.")
        keys = text_keys(self.texts).tolist()
        self._by_key = dict(zip(keys, self.clusters.of_vectors.tolist(), strict=True))

    def assign(self, texts: list[str]) -> np.ndarray:
        """Any texts' clusters."""
        keys = text_keys(texts)
        found = np.array([self._by_key.get(key, NONE) for key in keys.tolist()])
        if len(rows := np.flatnonzero((found == NONE) & (keys != 0))):
            vectors = self._embed(self._own_parts([texts[row] for row in rows]))
            found[rows] = np.where(vectors.any(axis=1), self.clusters.nearest(vectors), NONE)
        return found

    def described(
        self, categories: np.ndarray, taken: set[str]
    ) -> Iterator[tuple[str, list[str], list[str]]]:
        """From each text's category: its name, which isn't `taken`, its words and its examples."""
        own_parts, n_categories = self._own_parts(self.texts), categories.max() + 1
        groups = np.where(categories == NONE, n_categories, categories)
        likeness = np.einsum("tc,tc->t", self._vectors, group_means(self._vectors, groups)[groups])
        for number, words in enumerate(telling_words(own_parts, groups)[:n_categories]):
            rows = np.flatnonzero(groups == number)
            rows = rows[np.argsort(-likeness[rows], kind="stable")[:TYPICAL]]
            taken.add(name := name_of(words, [own_parts[row] for row in rows], taken))
            yield name, list(words), [self.texts[row] for row in rows[:EXAMPLES]]

    def _own_parts(self, texts: list[str]) -> list[str]:
        return list(map(self._boilerplate.removed, texts)) if self._boilerplate else texts


def _check_enough(count: int, what: str) -> None:
    if count < FEWEST_TEXTS:
        raise InputError(f"Finding categories needs {FEWEST_TEXTS} or more {what}, not {count}.")
