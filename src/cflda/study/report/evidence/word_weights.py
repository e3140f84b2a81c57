"""What the class-frequency weight does to one data set, and which part of it moves the scores."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cflda.features.corpus import Corpus
from cflda.features.weights import class_frequency, class_frequency_weight, shared_documents
from cflda.metrics.cutoffs import proportional
from cflda.metrics.f1 import macro_f1, micro_f1
from cflda.models.topics.labeled_lda import LabeledLDA
from cflda.study.report.csv_files import Record
from cflda.study.report.evidence.definitions import (
    AS_PUBLISHED,
    ETA,
    FREQUENCY_BINS,
    GAMMA,
    PLAIN,
    PROBE_SPLITS,
    RARE_WORD_DOCUMENTS,
)
from cflda.study.steps.rows import write_part
from cflda.study.steps.store import Data, Split, as_tokens


class Words:
    """Each word's counts in the labelled training documents of a split."""

    def __init__(self, corpus: Corpus, train: np.ndarray) -> None:
        rows = train[corpus.Y[train].getnnz(axis=1) > 0]
        self.X, self.Y = corpus.X[rows], corpus.Y[rows]
        self.documents = self.X.getnnz(axis=0)
        self.tokens = np.asarray(self.X.sum(axis=0)).ravel()
        self.class_frequency = class_frequency(self.X, self.Y)
        self.weights = class_frequency_weight(self.class_frequency, self.Y.shape[1], ETA, GAMMA)


def by_frequency(corpus: Corpus, splits: list[Split]) -> Iterator[Record]:
    """Weight, mass and reliability of the words in each frequency bin, pooled over the splits.

    A word's label is the one that it shares most training documents with. Its reliability is the
    share of the documents with the word that have this label.
    """
    edges = list(FREQUENCY_BINS.values())
    totals: dict[str, np.ndarray] = {}
    for train, test in splits:
        words = Words(corpus, train)
        shared = shared_documents(words.X, words.Y).toarray()
        held_out = shared_documents(corpus.X[test], corpus.Y[test]).toarray()
        # A tie goes to the commoner label, which is the better guess.
        order = np.argsort(-words.Y.getnnz(axis=0), kind="stable")
        label = order[shared[:, order].argmax(axis=1)]
        amounts = {
            "words": np.ones(len(label)),
            "class_frequency": words.class_frequency,
            "weight": words.weights,
            "tokens": words.tokens,
            "mass": words.tokens * words.weights,
            "seen": words.documents,
            "right": shared.max(axis=1),
            "seen_later": corpus.X[test].getnnz(axis=0),
            "right_later": held_out[np.arange(len(label)), label],
            "guessed_later": held_out[:, order[0]],
        }
        bins = np.digitize(words.documents, edges)  # 0 holds the unseen words
        for name, amount in amounts.items():
            totals[name] = totals.get(name, 0) + np.bincount(bins, amount, len(edges) + 1)[1:]

    for index in np.flatnonzero(totals["words"]):
        total = {name: float(values[index]) for name, values in totals.items()}
        later = total["seen_later"]
        yield {
            "least_documents": edges[index],
            "words": total["words"] / len(splits),
            "class_frequency": total["class_frequency"] / total["words"],
            "weight": total["weight"] / total["words"],
            "token_share": total["tokens"] / totals["tokens"].sum(),
            "weighted_share": total["mass"] / totals["mass"].sum(),
            "training_reliability": total["right"] / total["seen"],
            "held_out_reliability": total["right_later"] / later if later else None,
            "commonest_label_reliability": total["guessed_later"] / later if later else None,
        }


def probe_weights(words: Words) -> dict[str, np.ndarray | None]:
    """Eq. (2), and three changes that each undo one thing that it does."""
    weights = words.weights
    mean = np.average(weights, weights=words.tokens)
    capped = np.where(words.documents <= RARE_WORD_DOCUMENTS, np.minimum(weights, mean), weights)
    raised = np.where(weights > 0, np.maximum(weights, mean), 0.0)
    # The first two changes keep the mean token's weight, so that only the third tests its size.
    return {
        PLAIN: None,
        AS_PUBLISHED: weights,
        "rare-capped": capped * mean / np.average(capped, weights=words.tokens),
        "low-raised": raised * mean / np.average(raised, weights=words.tokens),
        "rescaled": weights / mean,
    }


def probes(corpus: Corpus, splits: list[Split], seed: int) -> Iterator[Record]:
    """L-LDA's scores under each of `probe_weights`, with the study's seeds and cutoff."""
    for index, (train, test) in enumerate(splits[:PROBE_SPLITS]):
        for name, weights in probe_weights(Words(corpus, train)).items():
            model = LabeledLDA(weighting=weights, threshold=0.5, random_state=seed + index)
            theta = model.fit(corpus.X[train], corpus.Y[train]).transform(corpus.X[test])
            predicted = proportional(theta, corpus.Y[train])
            yield {
                "probe": name,
                "split": index,
                "micro_f1": micro_f1(corpus.Y[test], predicted),
                "macro_f1": macro_f1(corpus.Y[test], predicted),
            }


def as_counts(data: Data) -> Corpus:
    """The corpus as a topic model sees it."""
    corpus = data.corpus
    if data.values == "tfidf":
        return Corpus(as_tokens(corpus.X), corpus.Y, corpus.vocabulary, corpus.labels)
    return corpus


def measure(data: Data, output: Path) -> None:
    """Write both measurements of one data set, for `gather`."""
    corpus, splits = as_counts(data), list(data.splits)
    words, probed = by_frequency(corpus, splits), probes(corpus, splits, data.seed)
    write_part(output, data.name, {"word-weights": words, "weight-probes": probed})
