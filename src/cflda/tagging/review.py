"""Where a model and the labels disagree most: the model's mistakes, or the labels'."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.stats import rankdata

from cflda.display.pages import Shown
from cflda.formats.documents import Document
from cflda.formats.notes import counted, listed
from cflda.tagging.explanation import Explanation

LEAST_CHANCE = 1e-9


@dataclass(frozen=True)
class Disagreement:
    """A document whose tags differ from its labels.

    Attributes
    ----------
    id : str or int
        The document's.
    labels, suggested : list of str
        Its labels in the data, and the model's.
    doubted, lacking : dict
        With their scores: the labels that only the data has, and those that only the model gives.
    surprise : float
        How unlikely the worst of each kind is, in nats. The lists are in this order.
    explanation : Explanation
        The words for and against the labels in question, with the text.
    """

    id: str | int
    labels: list[str]
    suggested: list[str]
    doubted: dict[str, float]
    lacking: dict[str, float]
    surprise: float
    explanation: Explanation | None = None

    def _item(self, heading: str) -> "Item":
        assert self.explanation
        remarks = dict.fromkeys(self.doubted, "only in the data")
        remarks |= dict.fromkeys(self.lacking, "only from the model")
        labelled = f"labelled {', '.join(self.labels)}" if self.labels else "with no label"
        return Item(f"{heading} ({labelled})", self.explanation.shortened(), remarks)


class Item(NamedTuple):
    """One document of a review, as it is shown."""

    heading: str
    explanation: Explanation
    remarks: dict[str, str]  # on each label in question


class Confusion(NamedTuple):
    """Documents with one label that were given another in its place."""

    label: str
    given: str
    documents: int
    example: Disagreement


@dataclass(frozen=True, repr=False)
class Review(Shown):
    """What to look at after a poor score. A data frame has its suspects and its mistakes.

    Attributes
    ----------
    mistakes : list of Disagreement
        The surest, among the documents that the model wasn't trained on.
    suspects : list of Disagreement
        Training documents whose labels are likely to be wrong, by models that never saw them.
    confusions : list
        The commonest: each `label`, the one `given` in its place, the number of `documents`, and
        the surest `example`.
    new_documents, training_documents : int
        How many of each kind were looked at.
    unjudged_labels : list of str
        Those that are never doubted: they have too few documents, or the model seldom finds them.
    """

    mistakes: list[Disagreement]
    suspects: list[Disagreement]
    confusions: list[Confusion]
    new_documents: int
    training_documents: int
    unjudged_labels: Sequence[str] = ()

    def sections(self) -> Iterator[tuple[str, str, list[Item]]]:
        if self.new_documents:
            among = f"Among {counted(self.new_documents, 'document')} that the model hasn't seen."
            yield "The surest mistakes", among, [each._item(str(each.id)) for each in self.mistakes]
        pairs = [
            case._item(f"{label} taken for {given}: {counted(n, 'document')}, such as {case.id}")
            for label, given, n, case in self.confusions
        ]
        yield "Labels that are confused", "The commonest pairs, each with its surest case.", pairs
        if self.training_documents:
            documents = counted(self.training_documents, "training document")
            items = [each._item(str(each.id)) for each in self.suspects]
            title = "Labels that look wrong or missing"
            remark = f"{len(items):,} among {documents}, by models that never saw them."
            if unjudged := self.unjudged_labels:
                remark += (
                    f" There are too few examples to judge {counted(len(unjudged), 'label')}, or "
                    f"the model seldom finds them: {listed(unjudged, 5)}."
                )
            yield title, remark, items

    def _rows(self) -> Iterator[dict[str, Any]]:
        for kind, found in (("suspect", self.suspects), ("mistake", self.mistakes)):
            for each in found:
                row: dict[str, Any] = {
                    "id": each.id,
                    "text": getattr(each.explanation, "text", None),
                }
                row |= {"labels": each.labels, "suggested": each.suggested}
                yield row | {"kind": kind, "surprise": each.surprise}

    def __repr__(self) -> str:
        sizes = (f"{len(getattr(self, n)):,} {n}" for n in ("mistakes", "suspects", "confusions"))
        return f"Review({', '.join(sizes)})"


class Finding(NamedTuple):
    """A disagreement with its document, before any explanation."""

    document: Document
    disagreement: Disagreement


def disagreements(
    documents: Sequence[Document],
    labels: list[str],
    scores: csr_matrix,
    given: csr_matrix,
    chances: csr_matrix,
    judged: Container[str] | None = None,
) -> Iterator[Finding]:
    """Compare each document's labels with its row of decisions. A score not stored is 0.

    If only some labels can be `judged`, no other one surprises.
    """
    for row, document in enumerate(documents):
        suggested = [
            labels[column] for column in given.indices[slice(*given.indptr[row : row + 2])]
        ]
        own = list(document.labels or ())
        if set(own) != set(suggested):
            score, chance = (_named(matrix, row, labels) for matrix in (scores, chances))
            doubted = {label: score.get(label, 0.0) for label in own if label not in suggested}
            lacking = {label: score.get(label, 0.0) for label in suggested if label not in own}
            counts = [label for label in doubted | lacking if judged is None or label in judged]
            worst = min((chance.get(n, 0.0) for n in counts if n in doubted), default=1.0)
            # A label that the model knows little of may be why the text looks like another's.
            if len(counts) == len(doubted | lacking):
                worst *= min((1 - chance.get(label, 0.0) for label in lacking), default=1.0)
            surprise = -float(np.log(max(worst, LEAST_CHANCE**2)))
            suggested.sort(key=(dict.fromkeys(suggested, 0.0) | score).__getitem__, reverse=True)
            yield Finding(
                document, Disagreement(document.id, own, suggested, doubted, lacking, surprise)
            )


def as_chances(scores: np.ndarray) -> np.ndarray:
    """Scores that aren't probabilities, as their ranks among all of them, near 0 and near 1."""
    ranks = rankdata(scores, axis=None).reshape(scores.shape) / (scores.size + 1)
    return ranks ** scores.shape[1]


def surest(findings: list[Finding], most: int) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.disagreement.surprise)[:most]


def confusions(findings: list[Finding], most: int) -> list[tuple[str, str, int, Finding]]:
    """The commonest pairs of a label that was missed and one that was given instead."""
    counts: Counter[tuple[str, str]] = Counter()
    examples: dict[tuple[str, str], Finding] = {}
    for finding in surest(findings, len(findings)):
        for label in finding.disagreement.doubted:
            for given in finding.disagreement.lacking:
                counts[label, given] += 1
                examples.setdefault((label, given), finding)
    return [(*pair, count, examples[pair]) for pair, count in counts.most_common(most)]


def _named(matrix: csr_matrix, row: int, labels: list[str]) -> dict[str, float]:
    entries = slice(*matrix.indptr[row : row + 2])
    names = map(labels.__getitem__, matrix.indices[entries].tolist())
    return dict(zip(names, matrix.data[entries].tolist(), strict=True))
