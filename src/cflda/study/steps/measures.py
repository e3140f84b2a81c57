"""What the study measures of one matrix of scores."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from cflda.errors import InputError
from cflda.metrics import cutoffs, f1
from cflda.metrics.ranking import Ranking
from cflda.study.plan.measures import F1_METRICS, METRICS, at_k, needs_cutoff
from cflda.study.plan.own_code import blamed_on, load
from cflda.study.steps.store import Split

Figures = dict[str, float]
Further = Mapping[str, str | None]  # measures by name: None for ours, or else `module:name`


class Truth(NamedTuple):
    """The labels of a split."""

    train: csr_matrix
    test: np.ndarray

    @classmethod
    def of(cls, Y: csr_matrix, split: Split) -> "Truth":
        return cls(Y[split[0]], Y[split[1]].toarray().astype(bool))

    def label_sets(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """What each cutoff makes of the scores."""
        k = max(int(self.train.nnz / self.train.shape[0] + 0.5), 1)
        return {
            "proportional": cutoffs.proportional(scores, self.train),
            "global": cutoffs.global_cut(scores, self.train),
            "top-k": cutoffs.top_k(scores, k),
            "true-count": cutoffs.true_count(scores, self.test),
        }

    def outcome(self, scores: np.ndarray, native: np.ndarray, cutoff: str) -> "Outcome":
        """Under one cutoff, where `native` has the model's own decisions."""
        given = native if cutoff == "native" else self.label_sets(scores)[cutoff]
        return Outcome(self, scores, given)

    def labels_of(self, metric: str) -> np.ndarray:
        """The labels that one of F1_METRICS is about."""
        order = np.argsort(self.train.getnnz(axis=0), kind="stable")
        half = len(order) // 2
        parts = {"rare_macro_f1": order[: max(half, 1)], "frequent_macro_f1": order[half:]}
        return parts.get(metric, np.arange(len(order)))

    def measure(
        self, scores: np.ndarray, native: np.ndarray | None = None, further: Further | None = None
    ) -> Iterator[tuple[str, Figures]]:
        """Yield each cutoff with its METRICS, the `further` ones and the ceiling."""
        wanted = dict.fromkeys(METRICS) | dict(further or {})
        ranked = Outcome(self, scores, self.test)
        uncut = {name: ranked.value(name) for name in wanted if not needs_cutoff(name)}
        uncut["ceiling"] = ranked.ranking.ceiling()
        label_sets = ({} if native is None else {"native": native}) | self.label_sets(scores)
        for cutoff, given in label_sets.items():
            outcome = Outcome(self, scores, given)
            cut = {name: outcome.value(name, wanted[name]) for name in filter(needs_cutoff, wanted)}
            yield cutoff, cut | uncut


@dataclass(frozen=True)
class Outcome:
    """A method's scores and label sets on a split's test documents."""

    truth: Truth
    scores: np.ndarray
    given: np.ndarray

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.truth.test, self.scores)

    @cached_property
    def _label_f1(self) -> np.ndarray:
        return f1.label_f1(self.truth.test, self.given)

    def of_documents(self, rows: np.ndarray) -> "Outcome":
        truth = self.truth._replace(test=self.truth.test[rows])
        return Outcome(truth, self.scores[rows], self.given[rows])

    def value(self, name: str, reference: str | None = None) -> float:
        """One of our measures, or the researcher's function at `reference`."""
        if reference:
            return self._theirs(reference)
        if name == "micro_f1":
            return f1.micro_f1(self.truth.test, self.given)
        if name == "macro_f1_mulan":
            return f1.macro_f1(self.truth.test, self.given, 1.0)
        if name in F1_METRICS:
            return self._label_f1[self.truth.labels_of(name)].mean()
        each = self.by_document(name)
        return self.ranking.macro_auc() if each is None else float(each.mean())

    def by_document(self, name: str) -> np.ndarray | None:
        """Each document's value, if the measure is the mean of those."""
        if cut := at_k(name):
            return (self.ranking.ndcgs if cut[0] == "ndcg" else self.ranking.precisions)(cut[1])
        ways = {
            "average_precision": lambda: self.ranking.average_precisions(),
            "ranking_loss": lambda: self.ranking.ranking_losses(),
            "hamming_loss": lambda: (self.truth.test != self.given).mean(axis=1),
            "subset_accuracy": lambda: 1.0 * (self.truth.test == self.given).all(axis=1),
        }
        return ways[name]() if name in ways else None

    def _theirs(self, reference: str) -> float:
        """It gets copies, in the types that scikit-learn's measures take."""
        function, (true, given) = load(reference), (self.truth.test, self.given)
        with blamed_on(reference):
            value = function(true.astype(int), self.scores.astype(float), given.astype(int))
            if not (isinstance(value, Real) and np.isfinite(float(value))):
                raise InputError(f"a measure must give a finite number, not {value!r:.60}.")
        return float(value)
